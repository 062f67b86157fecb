"""A throw-away HOME with one project and its memories, connected to one agent."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

PINNED, PLAIN, FILLER = "zebra-pinned", "apple-plain", "filler-"
BODY = "Deploys wait for the quince train."


class Fixture:
    def __init__(self, folder: Path, agent: str) -> None:
        # Spaces and a quote, which a hook's command line must survive.
        self.home, self._data = folder / "my home", folder / "it's data"
        self.project = self.home / "shop"
        subprocess.run(["git", "init", "-q", self.project], check=True, env={"HOME": str(folder)})
        self._scope = self._make_project()
        self._store = Path(self.add(PINNED, pinned=True)).parent
        self.add(PLAIN)
        self._connect(agent)

    def close(self) -> None:
        """Nothing of it runs."""

    def _make_project(self) -> str:
        self.recollate("add", str(self.project), "--as", "project")
        return str(self.project)

    def _connect(self, agent: str) -> None:
        self.recollate("connect", agent, "--yes")

    def recollate(self, *arguments: str, text: str = "") -> Any:
        command = [sys.executable, "-m", "recollate", *arguments, "--json"]
        variables = {"HOME": str(self.home), "RECOLLATE_HOME": str(self._data)}
        output = subprocess.check_output(
            command, cwd=self.project, env=variables, input=text.encode()
        )
        return json.loads(output)

    def add(self, name: str, *, pinned: bool = False) -> str:
        place = ("--scope", self._scope, "--source", "Shared store")
        fields = ("--description", f"About {name}", "--text-file", "-")
        memory = self.recollate("new", name, *place, *fields, text=f"{name}: {BODY}\n")
        if pinned:
            self.recollate("pin", name)
        return str(memory["path"])

    def overfill(self) -> None:
        """More than any hook's limit, and than the index's own budget."""
        for number in range(400):
            head = f"name: {FILLER}{number}\ndescription: Fact {number}, {'größer 项目 ' * 8}"
            text = f"---\n{head}\ntype: project\n---\n\nText {number}.\n"
            (self._store / f"{FILLER}{number}.md").write_text(text, encoding="utf-8")
        self.recollate("list", "--limit", "1")
