"""The index that agents get from `memory_index` and from a start hook.

Whatever a memory's author wrote is either quoted or last on its line, so it can pass for no
line, heading or status of ours.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from recollate import limits
from recollate.files.visible import reveal
from recollate.store.headlines import Listable
from recollate.store.reasons import doubt_in_words, is_name_only
from recollate.store.tables import Json

Mask = Callable[[str], str]

_BARE_WORD = re.compile(r"[\w.+/@-]+")
_USUAL_TYPES = ("user", "feedback", "project", "reference")
_LAST_DATE = 32_000_000_000
_LONGEST_FINDING = 240


def word(text: str) -> str:
    """A name, type or author: bare if it is one plain word, else in quotes."""
    if text.isascii() and len(text) <= limits.DESCRIPTION_CHARACTERS and _BARE_WORD.fullmatch(text):
        return text
    quoted = _quoted(text)
    return quoted[1:-1] if _BARE_WORD.fullmatch(quoted[1:-1]) else quoted


def _quoted(text: str) -> str:
    return json.dumps(reveal(text[: limits.DESCRIPTION_CHARACTERS]), ensure_ascii=False)


def _type(text: str) -> str:
    """It stands beside our marks, so a type called "pinned" must not look like one."""
    return text if text in _USUAL_TYPES else f"type {_quoted(text)}"


def rest_of_line(text: str) -> str:
    return " ".join(reveal(text[: limits.DESCRIPTION_CHARACTERS]).split())


def day(seconds: float) -> str:
    return datetime.fromtimestamp(min(max(seconds, 0), _LAST_DATE), UTC).date().isoformat()


def date_of(memory: Listable) -> str:
    return day(memory.valid_from or memory.updated)


def reason_in_words(reason: Json, mask: Mask, *, names_newer: bool = True) -> str:
    note = f": {json.dumps(rest_of_line(mask(reason['note'])), ensure_ascii=False)}"
    newer = f" in favour of id {reason['newer']}" if reason["newer"] and names_newer else ""
    said = f"{doubt_in_words(reason['doubt'])} by {word(reason['author'])} on {day(reason['time'])}"
    return said + newer + (note if reason["note"] else "")


# These rules' messages hold words of the memories that they quote, and of no others. A model is
# told of any other by its name alone: a correction, say, can hold anybody's words.
TOLD_IN_FULL = (
    *("expired", "unconfirmed", "retired-term", "missing-path", "missing-symbol"),
    *("stale-summary", "buried-correction", "outdated", "summary-behind-log", "conflict"),
)


@dataclass(frozen=True)
class Finding:
    """What a rule holds against a memory, as far as one reader may be told."""

    rule: str
    message: str
    other_id: str | None  # of the memory that it rests on

    def in_words(self, mask: Mask) -> str:
        message = rest_of_line(mask(self.message))
        if len(message) > _LONGEST_FINDING:
            message = f"{message[:_LONGEST_FINDING]}…"
        said = f"flagged as {self.rule}"
        if self.other_id:
            said += f" beside id {self.other_id}"
        return f"{said}: {_quoted(message)}" if message else said


@dataclass(frozen=True)
class Entry:
    memory: Listable
    scope: str
    mask: Mask = str
    needs_id: bool = False  # another memory in reach has its name
    can_read: Callable[[str], bool] = bool  # whether the reader reaches the memory with an id
    findings: Sequence[Finding] = ()

    @property
    def reasons(self) -> list[str]:
        return [
            reason_in_words(
                r, self.mask, names_newer=bool(r["newer"]) and self.can_read(r["newer"])
            )
            for r in self.memory.reasons
        ] + [finding.in_words(self.mask) for finding in self.findings]

    @property
    def described(self) -> str:
        memory = self.memory
        kind = [_type(memory.type)] if memory.type else []
        line = f"{self._lead} ({', '.join([*kind, date_of(memory), *self._marks])})"
        description = rest_of_line(memory.description)
        return f"{line}: {description}" if description else line

    @property
    def named(self) -> str:
        return f"{self._lead} ({', '.join(self._marks)})" if self._marks else self._lead

    @property
    def _lead(self) -> str:
        return f"- [{word(self.scope)}] {word(self.memory.name)}"

    @property
    def _marks(self) -> list[str]:
        memory = self.memory
        marks = [f"id {memory.id}"] if self.needs_id else []
        if memory.pinned:
            marks.append("pinned")
        if memory.reasons or self.findings:
            marks.append(f"suspect: {'; '.join(self.reasons)}")
        return marks


@dataclass(frozen=True)
class Filled:
    described: list[Entry]
    named: list[Entry]
    left_out: int
    described_bytes: int

    @property
    def overflowing_pins(self) -> int:
        return sum(e.memory.pinned and not is_name_only(e.memory) for e in self.named)


def size(line: str) -> int:
    return len(line.encode()) + 1


def fill(entries: Sequence[Entry], budget: int, names_budget: int, total: int) -> Filled:
    """`entries` are in order, and may be just the first of `total`."""
    described: list[Entry] = []
    rest: list[Entry] = []
    used, is_full = 0, False
    for entry in entries:
        if not is_name_only(entry.memory) and not is_full:
            is_full = used + (needed := size(entry.described)) > budget
            if not is_full:
                described.append(entry)
                used += needed
                continue
        rest.append(entry)
    named: list[Entry] = []
    for entry in rest:
        names_budget -= size(entry.named)
        if names_budget < 0:
            break
        named.append(entry)
    return Filled(described, named, total - len(described) - len(named), used)
