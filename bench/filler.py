"""Seeded filler, laid out as Claude Code's memory.

It has the shape of real memory but no meaning: it measures speed, never relevance.
"""

import itertools
import json
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

from recollate.agents.claude import slug

TYPES = ("project", "feedback", "reference", "user")
JAPANESE = ("認証はトークンで行う。", "設定ファイルは共有しない。", "移行は手動で確認する。")
PER_PROJECT = 100


@dataclass(frozen=True)
class Filler:
    home: Path
    texts: list[str]

    @property
    def folder(self) -> Path:
        """It holds the memories and their index files, and nothing else."""
        return self.home / ".claude" / "projects"


def vocabulary() -> list[str]:
    """20,000 made-up words; the first are drawn most often, as in real text."""
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    words = ["".join(parts) for parts in itertools.product(syllables, repeat=3)]
    return random.Random(0).sample(words, 20_000)


class _Writer:
    def __init__(self) -> None:
        self._random, self._words = random.Random(1), vocabulary()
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


def generate(home: Path, count: int) -> Filler:
    filler, writer = Filler(home, []), _Writer()
    projects: dict[str, object] = {}
    for first in range(0, count, PER_PROJECT):
        project = home / "code" / f"project{first // PER_PROJECT}"
        subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
        projects[str(project)] = {}
        folder = filler.folder / slug(str(project)) / "memory"
        folder.mkdir(parents=True)
        names: list[str] = []
        pointers = []
        for number in range(first, min(first + PER_PROJECT, count)):
            name, summary = f"{writer.word()}-{writer.word()}-{number}", writer.sentence()
            filler.texts.append(writer.memory(number, name, summary, names))
            (folder / f"{name}.md").write_bytes(filler.texts[-1].encode())
            names.append(name)
            pointers.append(f"- [{name}]({name}.md) — {summary}\n")
        (folder / "MEMORY.md").write_bytes("".join(pointers).encode())
    (home / ".claude.json").write_text(json.dumps({"projects": projects}), encoding="utf-8")
    return filler
