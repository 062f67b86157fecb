"""Command lines that start this install of Recollate from any folder, whatever PATH holds."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from recollate.curate.workspace import DEFAULT, Workspace

Event = Literal["start", "compact"]

# Codex hands a server almost none of its environment, and ours reads every agent's folder.
AGENTS_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "QWEN_HOME", "COPILOT_HOME")
# Neither a project's PYTHONPATH nor a module in its folder may stand in for one of ours.
MODULE = ("-E", "-P", "-m", "recollate")


@dataclass(frozen=True)
class Launch:
    kind: str
    python: str
    data_folder: str
    agents_homes: Mapping[str, str] = field(default_factory=dict)
    is_windows: bool = os.name == "nt"
    workspace: str = DEFAULT
    server_url: str | None = None  # of a team's server, which then has the memory

    @classmethod
    def of(cls, workspace: Workspace, kind: str, server_url: str | None = None) -> "Launch":
        variables = workspace.own_machine.variables
        homes = {name: whole(variables[name]) for name in AGENTS_HOMES if variables.get(name)}
        return cls(
            kind,
            interpreter(),
            str(workspace.folder.parents[1]),
            homes,
            workspace=workspace.name,
            server_url=server_url,
        )

    @property
    def _caller(self) -> list[str]:
        if self.server_url:
            return ["--agent", self.kind, "--server", self.server_url]
        named = [] if self.workspace == DEFAULT else ["--workspace", self.workspace]
        return ["--agent", self.kind, *named]

    @property
    def server_arguments(self) -> list[str]:
        return [*MODULE, "mcp", *self._caller]

    @property
    def variables(self) -> dict[str, str]:
        return {"RECOLLATE_HOME": self.data_folder, **self.agents_homes}

    @property
    def server(self) -> dict[str, object]:
        """In the shape that most agents share."""
        return {"command": self.python, "args": self.server_arguments, "env": self.variables}

    def hook_arguments(self, event: Event) -> list[str]:
        return [*MODULE, "hook", event, *self._caller, "--data", self.data_folder]

    def hook_line(self, event: Event) -> str:
        """For a POSIX shell, or on Windows for PowerShell."""
        words = [self.python, *self.hook_arguments(event)]
        return "& " + " ".join(map(_powershell, words)) if self.is_windows else shlex.join(words)


def whole(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _powershell(word: str) -> str:
    """PowerShell takes curly quotes for straight ones."""
    if re.fullmatch(r"[A-Za-z-]+", word):
        return word
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def interpreter() -> str:
    """One name for it, whichever started us. Following its link would leave the environment."""
    plain = os.path.join(os.path.dirname(sys.executable), "python")
    is_same = os.path.exists(plain) and os.path.samefile(plain, sys.executable)
    return plain if is_same else sys.executable
