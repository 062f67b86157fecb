"""Seeded filler, laid out as Claude Code's memory.

It has the shape of real memory but no meaning: it measures speed, never relevance.
"""

import itertools
import json
import random
import subprocess
from pathlib import Path

from bench.processes import environment
from recollate.agents.slugs import slug

TYPES = ("project", "feedback", "reference", "user")
JAPANESE = ("認証はトークンで行う。", "設定ファイルは共有しない。", "移行は手動で確認する。")
PER_PROJECT = 100
INDEX = "MEMORY.md"


def vocabulary() -> list[str]:
    """20,000 made-up words; the first are drawn most often, as in real text."""
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    words = ["".join(parts) for parts in itertools.product(syllables, repeat=3)]
    return random.Random(0).sample(words, 20_000)


class Writer:
    def __init__(self, seed: int = 1) -> None:
        self._random, self._words = random.Random(seed), vocabulary()
        ranks = range(len(self._words))
        self._weights = list(itertools.accumulate(1 / (rank + 3) for rank in ranks))

    def word(self) -> str:
        return self._random.choice(self._words)

    def sentence(self) -> str:
        length = self._random.randint(8, 18)
        picked = self._random.choices(self._words, cum_weights=self._weights, k=length)
        return " ".join(picked).capitalize() + "."

    def memory(self, number: int, name: str, summary: str, neighbours: list[str]) -> str:
        rng = self._random
        body = [
            " ".join(self.sentence() for _ in range(rng.randint(6, 14))),
            f"**Why:** {self.sentence()} The `{self.word()}_key` token is set per host.",
            f"**How to apply:** {self.sentence()} See `src/{self.word()}.py`.",
            f"Fixed in {rng.getrandbits(28):07x}: https://example.com/pull/{number}",
        ]
        if neighbours and rng.random() < 0.4:
            body.append(f"Related: [[{rng.choice(neighbours)}]]")
        if number % 20 == 7:
            body.append(rng.choice(JAPANESE))
        head = f"name: {name}\ndescription: {summary}\nmetadata:\n  type: {rng.choice(TYPES)}"
        return f"---\n{head}\n---\n\n" + "\n\n".join(body) + "\n"


def add_projects(home: Path, count: int) -> list[Path]:
    projects = [home / "code" / f"project{number}" for number in range(count)]
    for project in projects:
        project.mkdir(parents=True)
        git(home, project, "init", "-q", "-b", "main")
    registry: dict[str, object] = {str(project): {} for project in projects}
    (home / ".claude.json").write_text(json.dumps({"projects": registry}), encoding="utf-8")
    return projects


def git(home: Path, project: Path, *arguments: str) -> None:
    who = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
    subprocess.run(["git", *who, *arguments], cwd=project, env=environment(home), check=True)


def memory_folder(home: Path, project: Path) -> Path:
    return home / ".claude" / "projects" / slug(str(project)) / "memory"


def fill(folder: Path, numbers: range, writer: Writer) -> None:
    folder.mkdir(parents=True)
    names: list[str] = []
    pointers = []
    for number in numbers:
        name, summary = f"{writer.word()}-{writer.word()}-{number}", writer.sentence()
        (folder / f"{name}.md").write_bytes(writer.memory(number, name, summary, names).encode())
        names.append(name)
        pointers.append(f"- [{name}]({name}.md) — {summary}\n")
    (folder / INDEX).write_bytes("".join(pointers).encode())


def generate(home: Path, count: int, per_project: int = PER_PROJECT) -> None:
    writer, firsts = Writer(), range(0, count, per_project)
    for first, project in zip(firsts, add_projects(home, len(firsts)), strict=True):
        fill(memory_folder(home, project), range(first, min(first + per_project, count)), writer)
