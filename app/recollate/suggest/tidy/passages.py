"""Memories as a model reads them: whole or, if they are long, in passages.

Whatever a memory's author wrote is quoted or last on its line, so it can pass for no line of ours.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlmodel import Session, col, select

from recollate.agents.registry import DIALECTS
from recollate.agents.tool_index import date_of, reason_in_words, rest_of_line, word
from recollate.files.lines import bare_lines
from recollate.files.paths import stem_of
from recollate.files.visible import reveal
from recollate.store.memories import IS_MEMORY, PRESENT, WITHHELD
from recollate.store.tables import Memory, Source
from recollate.suggest.note import Note, read_notes

# With its heading, a passage fits one page of `memory_topics`.
_PASSAGE_BYTES = 7_400
_LINE_CHARACTERS = 560  # always fit a passage, even if each is invisible and has to be spelled out
_NAME_BYTES, _DESCRIPTION_BYTES, _REPORT_BYTES, _MOST_REPORTS = 160, 600, 240, 3


@dataclass(frozen=True, eq=False)
class Passage:
    note: Note
    text: str  # quoted
    number: int  # from 1
    count: int

    @cached_property
    def key(self) -> str:
        """The same for as long as there is nothing new to read in it."""
        memory = self.note.memory
        reports = [reason["id"] for reason in memory.reasons]
        seen = json.dumps([memory.id, memory.description, reports, self.text])
        return hashlib.sha256(seen.encode()).hexdigest()[:12]

    @cached_property
    def size(self) -> int:
        return len(self.shown(str).encode()) + 1

    def shown(self, mask: Callable[[str], str]) -> str:
        note, memory = self.note, self.note.memory
        dated = f"{'dated' if note.is_dated else 'file time'} {date_of(memory)}"
        marks = {
            "pinned": memory.pinned,
            "log": note.is_log,
            "cannot be retired": not note.can_retire,
            f"part {self.number} of {self.count}": self.count > 1,
        }
        facts = [f"revision {memory.revision}", dated, *(mark for mark in marks if marks[mark])]
        place = os.path.join(*memory.path.split(os.sep)[-2:])
        lines = [f"memory {memory.id} ({', '.join(facts)}) {clip(word(mask(place)), _NAME_BYTES)}"]
        if memory.name != stem_of(memory.path):
            lines.append(f"name: {clip(rest_of_line(memory.name), _NAME_BYTES)}")
        if memory.description:
            lines.append(
                f"description: {clip(rest_of_line(memory.description), _DESCRIPTION_BYTES)}"
            )
        for reason in memory.reasons[-_MOST_REPORTS:]:
            report = reason_in_words(reason, mask, names_newer=False)
            lines.append(f"report: {clip(report, _REPORT_BYTES)}")
        return "\n".join([*lines, mask(self.text)])


def load_notes(session: Session, *conditions: Any) -> list[Note]:
    """By path. Never a withheld one, an instruction file, or one that no fix could change."""
    query = select(Memory, Source.dialect).join(Source).order_by(col(Memory.path))
    query = query.where(PRESENT, IS_MEMORY, ~WITHHELD, col(Memory.problem).is_(None), *conditions)
    found = [(memory, DIALECTS[dialect]) for memory, dialect in session.exec(query)]
    fixable = [(m, d) for m, d in found if not (d.is_instructions or d.read_only)]
    return list(read_notes(session, fixable))


def passages_of(notes: Sequence[Note]) -> dict[str, Passage]:
    """By key."""
    found = {}
    for note in notes:
        texts = list(_split(note.document.body))
        for number, text in enumerate(texts, 1):
            passage = Passage(note, text, number, len(texts))
            found[passage.key] = passage
    return found


def clip(text: str, most_bytes: int) -> str:
    data = text.encode()
    return text if len(data) <= most_bytes else data[: most_bytes - 3].decode(errors="ignore") + "…"


def _split(body: str) -> Iterator[str]:
    """At a heading where there is one, so that an edit moves few of the later cuts."""
    lines = [piece for line in bare_lines(body.rstrip()) for piece in _quoted(line)]
    sizes = [len(line.encode()) + 1 for line in lines]
    left, start, size = sum(sizes), 0, 0
    for at, line in enumerate(lines):
        is_good_place = line.startswith("> #") and size > _PASSAGE_BYTES * 0.6
        if size + sizes[at] > _PASSAGE_BYTES or (is_good_place and left > _PASSAGE_BYTES):
            yield "\n".join(lines[start:at])
            left, start, size = left - size, at, 0
        size += sizes[at]
    yield "\n".join(lines[start:])


def _quoted(line: str) -> Iterator[str]:
    """A line that no passage can hold is broken, at spaces if it has any."""
    if len((whole := f"> {reveal(line)}".rstrip()).encode()) < _PASSAGE_BYTES:
        yield whole
        return
    start = 0
    while start < len(line):
        end = start + _LINE_CHARACTERS
        end = line.rfind(" ", start + _LINE_CHARACTERS // 2, end) + 1 or end
        yield f"> {reveal(line[start:end])}"
        start = end
