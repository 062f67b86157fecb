"""Pairs of notes with their relation. A model wrote and labelled them all."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from recollate.suggest.pairs.statement import Statement

DATA = Path(__file__).with_name("data")
_CONFLICTS = ("changed", "contradiction")


@dataclass(frozen=True)
class LabelledPair:
    label: str
    notes: tuple[dict[str, str], dict[str, str]]

    @property
    def relation(self) -> str:
        return "conflict" if self.label in _CONFLICTS else self.label

    @property
    def statements(self) -> tuple[Statement, Statement]:
        a, b = (Statement(n["name"], n["description"], n["body"]) for n in self.notes)
        return a, b


def split(path: Path) -> dict[str, list[LabelledPair]]:
    """In the order of their ids, every second pair of each label is held out."""
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    parts: dict[str, list[LabelledPair]] = {"tuning": [], "held-out": []}
    seen: Counter[str] = Counter()
    for row in sorted(rows, key=lambda row: row["id"]):
        seen[row["label"]] += 1
        part = "tuning" if seen[row["label"]] % 2 else "held-out"
        parts[part].append(LabelledPair(row["label"], (row["a"], row["b"])))
    return parts


def for_fitting() -> list[LabelledPair]:
    pairs = split(DATA / "pairs.jsonl")["tuning"]
    for line in (DATA / "fitting_pairs.tsv").read_text("utf-8").splitlines()[1:]:
        label, *cells = (cell.replace("\\n", "\n") for cell in line.split("\t"))
        a, b = (
            dict(zip(("name", "description", "body"), some, strict=True))
            for some in (cells[:3], cells[3:])
        )
        pairs.append(LabelledPair(label, (a, b)))
    return pairs
