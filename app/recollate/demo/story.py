"""The demo's content, read from the TOML files beside this one."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from typing import Any

from recollate.files.document import Fields

# In two parts, so that no scanner finds a token in this package.
MADE_UP_TOKEN = "ghp" + "_MadeUp4TheRecollateDemo0pensNothing1"


@dataclass(frozen=True)
class Note:
    folder: str
    name: str
    fields: Fields
    age: int | None  # in days, for one that is there from the start


@dataclass(frozen=True)
class Event:
    action: str
    note: Note
    swaps: Sequence[Sequence[str]]

    def applied_to(self, text: str) -> str:
        for old, new in self.swaps:
            if old not in text:
                raise ValueError(f"{self.note.name} does not hold {old!r}")
            text = text.replace(old, new)
        return text


@dataclass(frozen=True)
class Day:
    ago: int
    events: list[Event]


@dataclass(frozen=True)
class Story:
    notes: list[Note]
    days: list[Day]


def read_story() -> Story:
    notes = {
        f"{folder}.{name}": _note(folder, name, entry)
        for folder, entries in _read("memories.toml").items()
        for name, entry in entries.items()
    }
    days = [
        Day(
            day["ago"],
            [Event(e["do"], notes[e["memory"]], e.get("swap", ())) for e in day["events"]],
        )
        for day in _read("history.toml")["day"]
    ]
    return Story(list(notes.values()), days)


def _note(folder: str, name: str, entry: dict[str, Any]) -> Note:
    text = entry["text"].replace("{made_up_token}", MADE_UP_TOKEN)
    text = text.replace("{recently}", f"{datetime.now(UTC) - timedelta(days=12):%Y-%m-%d}")
    fields = Fields(name, entry.get("description"), entry.get("type"), text)
    return Note(folder, name, fields, entry.get("age"))


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files("recollate.demo").joinpath(name).read_text(encoding="utf-8"))
