"""Every copy of a claim among the recorded files, each with the edit that corrects it."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sqlmodel import Session, col, select

from recollate import limits
from recollate.agents import codex
from recollate.agents.dialect import Dialect
from recollate.agents.registry import DIALECTS
from recollate.curate.correct.blocks import block_text
from recollate.curate.correct.copies import copies_in, may_concern, says_wrong
from recollate.curate.correct.edits import Edit, Part, Unreached
from recollate.curate.correct.fact import Fact
from recollate.curate.correct.file_edits import FileEdits
from recollate.curate.correct.record import Correcting, Made
from recollate.curate.guard import Guard
from recollate.curate.notes_folder import asks_to_forget
from recollate.errors import TooLarge
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.lines import plain
from recollate.files.paths import stem_of
from recollate.files.phrases import comparable
from recollate.store.database import chunks
from recollate.store.memories import PRESENT
from recollate.store.tables import Memory, Source
from recollate.store.versions import versions_data

ELSEWHERE = "It belongs to another project."
WITHHELD = "It is withheld, since it looks secret. Redact it, then correct again."

_MOST_OFFERED = 200
_AROUND_A_COPY = 200


@dataclass(frozen=True)
class File:
    memory: Memory
    dialect: Dialect
    text: str  # masked, if it is withheld

    @cached_property
    def lower(self) -> str:
        return comparable(f"{os.path.basename(self.memory.path)}\n{self.text}")


@dataclass
class Found:
    edits: list[Edit] = field(default_factory=list)
    unreached: list[Unreached] = field(default_factory=list)


def recorded_files(session: Session, guard: Guard, *conditions: Any) -> Iterator[File]:
    """By path. Only masked text is searched, so that no answer confirms a guess at a secret."""
    query = select(Memory, Source.dialect).join(Source).where(PRESENT, *conditions)
    rows = session.exec(query.where(col(Memory.problem).is_(None)).order_by(Memory.path)).all()
    for some in chunks(rows):
        data = versions_data(session, [memory.version_id for memory, _ in some])
        for memory, dialect in some:
            text = text_of(data.get(memory.version_id))
            yield File(memory, DIALECTS[dialect], guard.masked(text) if memory.withheld else text)


def find_copies(wanted: Correcting, files: Iterable[File], earlier: Made | None = None) -> Found:
    """`earlier` corrected the same claim. What it wrote is corrected too, if that differs."""
    found, seen, offered = Found(), Counter[str](), 0
    renewing = replace(wanted.fact, outdated=_written_by(earlier, wanted.fact))
    for file in files:
        fact = renewing if earlier and file.memory.id in earlier.touched else wanted.fact
        if not may_concern(fact, file.lower):
            continue
        for edit in _edits_of(wanted, fact, file, found.unreached):
            doubt = edit.doubt or ("" if wanted.coverage.covers(file.memory) else ELSEWHERE)
            offered += bool(edit.doubt)
            if not edit.doubt or offered <= _MOST_OFFERED:
                number = seen[edit.mark]
                found.edits.append(replace(edit, doubt=doubt, is_ticked=not doubt, number=number))
                seen[edit.mark] += 1
        if len(found.edits) > limits.CORRECTION_EDITS:
            raise TooLarge(
                f"That claim stands in more than {limits.CORRECTION_EDITS:,} places, the limit "
                "for one correction. Give more of its words."
            )
    return found


def _written_by(earlier: Made | None, fact: Fact) -> tuple[str, ...]:
    if earlier is None or earlier.fact.right == fact.right:
        return ()
    return tuple(filter(None, (earlier.fact.right, earlier.fact.summary)))


def _edits_of(wanted: Correcting, fact: Fact, file: File, unreached: list[Unreached]) -> list[Edit]:
    memory, dialect = file.memory, file.dialect
    if is_a_request_to_forget(file):
        return []
    if memory.withheld or (dialect.read_only and not dialect.notes_folder):
        if says_wrong(fact, file.text):
            unreached.append(Unreached(memory, dialect.read_only or WITHHELD))
        return []
    if dialect.notes_folder:
        return _note(wanted, file)
    document = Document(file.text, stem_of(memory.path))
    editor = FileEdits(fact, wanted.who, memory, dialect, document)
    edits = editor.edits(wanted.mode)
    if editor.lists:
        cause = f"It stands in the frontmatter's list “{editor.lists[0]}”. Edit the file by hand."
        unreached.append(Unreached(memory, cause))
    return edits


def is_a_request_to_forget(file: File) -> bool:
    """Such a note quotes the claim only to have it deleted."""
    return file.dialect is codex.NOTES and asks_to_forget(file.text)


def _note(wanted: Correcting, file: File) -> list[Edit]:
    """Its mark goes by the file's text, so that a consolidation which keeps the claim is seen."""
    fact, memory = wanted.fact, file.memory
    copies = copies_in(fact, file.text, rewordings=True)
    if not copies:
        return []
    copy = min(copies, key=lambda each: each.doubt)
    start, stop = copy.span
    above = plain(file.text[max(start - _AROUND_A_COPY, 0) : start]).rpartition("\n")[2]
    below = plain(file.text[stop : stop + _AROUND_A_COPY]).partition("\n")[0]
    where = f" It concerns {wanted.coverage.folder}." if wanted.coverage.project_id else ""
    text = (
        f"{block_text(wanted.who, fact.right, fact.source, [fact.wrong])}\n\n"
        f"Correct this in the summary and in every other memory file.{where}"
    )
    before, line = above + plain(file.text[start:stop]) + below, file.text.count("\n", 0, start) + 1
    key = memory.digest or ""
    return [Edit(Part.NOTE, memory.path, memory, before, text, (0, 0), line, key, copy.doubt)]
