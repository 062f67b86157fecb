"""Marking one line of a current-state file as still true. That changes no file."""

import hashlib
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from recollate.agents.dialect import Dialect
from recollate.agents.registry import DIALECTS
from recollate.curate.authors import Author
from recollate.curate.reading import masked_document
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Invalid, NotFound
from recollate.files.document import Document
from recollate.store.memories import get_memory
from recollate.store.reasons import is_log
from recollate.store.scopes import mark_edited
from recollate.store.settings import announce
from recollate.store.suggestion_tables import LineCheck
from recollate.store.tables import Memory, Source, Status

STATE = "state"
LONG_DAYS = 90  # after which a word on how things stand wants confirming
_STATE_NAMES = ("keyfacts", "activecontext", "techcontext")
_MARKER = re.compile(r"\A[\s\ufeff]*+(?:[-*+]\s)?")
_SAYS_NOTHING = re.compile(r"\s*+(?:#{1,6}\s|```|~~~|[\W_]*+\Z)")


@dataclass(frozen=True)
class Line:
    number: int  # in the file, from 1
    text: str

    @property
    def digest(self) -> str:
        return line_digest(self.text)

    @property
    def is_claim(self) -> bool:
        """A heading, a fence or a rule can be neither true nor false."""
        return not _SAYS_NOTHING.match(self.text)


def line_digest(text: str) -> str:
    """Of its words, so that it outlasts a move, another indent and another line end."""
    words = " ".join(_MARKER.sub("", text).split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def lines_of(document: Document) -> Iterator[Line]:
    """Those of its body that are not blank."""
    for number, text in enumerate(document.body.split("\n"), document.body_line):
        if text.strip():
            yield Line(number, text)


def tells_of_today(memory: Memory) -> bool:
    """By its own word, or by a name that stands for that."""
    is_named_so = memory.stem_key.replace("-", "") in _STATE_NAMES
    return (memory.kind == STATE or is_named_so) and not is_log(memory)


def has_line_ages(memory: Memory, dialect: Dialect) -> bool:
    """Whether each of its lines is meant to hold today."""
    is_kept_current = tells_of_today(memory) or dialect.holds_many_facts or dialect.is_instructions
    is_readable = memory.status == Status.NORMAL and not (memory.problem or dialect.read_only)
    return is_kept_current and is_readable and not (is_log(memory) or memory.is_index)


def line_checks(session: Session, *conditions: Any) -> dict[tuple[int, str], LineCheck]:
    """By memory key and digest, for the memories that meet the conditions."""
    query = select(LineCheck).join(Memory, col(Memory.key) == LineCheck.memory_key)
    return {(c.memory_key, c.digest): c for c in session.exec(query.where(*conditions))}


def check_line(workspace: Workspace, author: Author, memory_id: str, digest: str) -> None:
    workspace.require_writable()
    with workspace.writing() as session:
        memory = get_memory(session, memory_id)
        if not has_line_ages(memory, DIALECTS[session.get_one(Source, memory.source_id).dialect]):
            raise Invalid(f"“{memory.name}” is no current-state file, so its lines have no age.")
        document = masked_document(session, workspace.guard(session), memory)
        if not any(line.digest == digest for line in lines_of(document)):
            raise Conflict("That line has changed since it was shown. Look at it again.")
        now = time.time()
        session.merge(LineCheck(memory_key=memory.key, digest=digest, author=author.name, time=now))
        mark_edited(session, [memory.scope_id])
        announce(session)


def uncheck_line(workspace: Workspace, memory_id: str, digest: str) -> None:
    workspace.require_writable()
    with workspace.writing() as session:
        memory = get_memory(session, memory_id)
        check = session.get(LineCheck, (memory.key, digest))
        if check is None:
            raise NotFound("That line is not marked as still true.")
        session.delete(check)
        mark_edited(session, [memory.scope_id])
        announce(session)
