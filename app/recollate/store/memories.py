"""Finding and listing memories."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import bindparam, func, or_
from sqlmodel import Session, col, select

from recollate.errors import Ambiguous, NotFound
from recollate.files.links import loose_key
from recollate.files.paths import is_storable, stem_of
from recollate.standing import Standing
from recollate.store.database import chunks, only_a_filter
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.tables import RETIRED, Memory, SecondPath, Source, Status, Tally

PRESENT = col(Memory.status) == Status.NORMAL
IS_MEMORY = col(Memory.is_index).is_(False)
WITHHELD = col(Memory.withheld).is_(True)
IS_RETIRED = col(Memory.status).in_(RETIRED)
HAS_REASONS = func.json_array_length(Memory.reasons) > 0
_MOST_CHOICES = 10
_BY_KEYS = select(Memory).where(col(Memory.key).in_(bindparam("keys")))
_COPIES = KeptQuery(select(Memory).where(col(Memory.key).in_(listed("keys"))))

_Table = type[Memory] | type[Tally]


class Shelf(StrEnum):
    ALL = "all"
    PINNED = "pinned"
    FORGOTTEN = "forgotten"  # missing ones too


class Order(StrEnum):
    UPDATED = "updated"
    OLDEST = "oldest"
    NAME = "name"
    USES = "uses"


@dataclass(frozen=True)
class MemoryFilter:
    shelf: Shelf = Shelf.ALL
    scope_id: str | None = None
    type: str | None = None
    source_label: str | None = None
    status: Standing | None = None
    also: tuple[Any, ...] = ()  # further conditions
    within: tuple[str, ...] = ()  # scopes, if it is held to several

    def conditions(self, table: _Table = Memory) -> list[Any]:
        conditions: list[Any] = [IS_MEMORY, *self.also] if table is Memory else []
        status, withheld = col(table.status), col(table.withheld)
        if self.shelf == Shelf.FORGOTTEN:
            is_gone = status.in_([Status.FORGOTTEN, Status.MISSING])
            # The first only leads SQLite to its index.
            conditions += [status != Status.NORMAL, is_gone | (status.in_(RETIRED) & withheld)]
        else:
            conditions += [status.in_([Status.NORMAL, *RETIRED]), withheld.is_(False)]
        if self.status is not None:
            conditions.append(_has_status(table, self.status))
        if self.shelf == Shelf.PINNED:
            conditions.append(col(table.pinned).is_(True))
        if self.scope_id is not None:
            conditions.append(table.scope_id == self.scope_id)
        if self.within:
            conditions.append(col(table.scope_id).in_(self.within))
        if self.type is not None:
            conditions.append(table.type == self.type)
        if self.source_label is not None:
            sources = select(Source.id).where(Source.label == self.source_label)
            conditions.append(col(table.source_id).in_(sources))
        return conditions


def _has_status(table: _Table, wanted: Standing) -> Any:
    status, quiet = col(table.status), col(table.quiet)
    has_reasons: Any = HAS_REASONS if table is Memory else col(Tally.has_reasons)
    return {
        Standing.NORMAL: (status == Status.NORMAL) & ~has_reasons & ~quiet,
        Standing.SUSPECT: (status == Status.NORMAL) & has_reasons,
        Standing.QUIET: (status == Status.NORMAL) & quiet,
        Standing.ARCHIVED: status == Status.ARCHIVED,
        Standing.SUPERSEDED: status == Status.SUPERSEDED,
    }[wanted]


def ordering(shelf: Shelf, order: Order | None) -> list[Any]:
    newest = [col(Memory.updated).desc(), col(Memory.key).desc()]
    match order:
        case Order.UPDATED:
            return newest
        case Order.OLDEST:
            return [col(Memory.updated), col(Memory.key)]
        case Order.NAME:
            return [col(Memory.name).collate("NOCASE"), col(Memory.key)]
        case Order.USES:
            return [col(Memory.uses).desc(), *newest]
    if shelf == Shelf.FORGOTTEN:
        return [col(Memory.changed).desc(), col(Memory.key).desc()]
    return [col(Memory.pinned).desc(), *newest]


def list_memories(
    session: Session,
    wanted: MemoryFilter,
    order: Order | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Sequence[Memory]:
    query = select(Memory).where(*wanted.conditions())
    if order and wanted.scope_id:
        # The same in all. It keeps SQLite from walking every scope's memories in that order.
        query = query.order_by(col(Memory.scope_id).concat(""))
    query = query.order_by(*ordering(wanted.shelf, order))
    return session.exec(query.limit(limit).offset(offset)).all()


def count_memories(session: Session, *conditions: Any) -> int:
    return session.exec(select(func.count()).select_from(Memory).where(*conditions)).one()


def present_in(session: Session, source_id: int) -> Sequence[Memory]:
    """The source's memories, withheld ones too, newest first."""
    query = select(Memory).where(Memory.source_id == source_id, PRESENT, IS_MEMORY)
    return session.exec(query.order_by(col(Memory.updated).desc())).all()


def holds_files(session: Session, source_id: int) -> bool:
    query = select(Memory.key).where(Memory.source_id == source_id, PRESENT)
    return session.exec(query.limit(1)).first() is not None


def present_at(session: Session, path: str) -> Memory | None:
    return session.exec(select(Memory).where(Memory.path == path, PRESENT)).first()


def present_among(session: Session, paths: Collection[str]) -> dict[str, Memory]:
    query = select(Memory).where(col(Memory.path).in_(paths), PRESENT)
    return {memory.path: memory for memory in session.exec(query)} if paths else {}


def index_at(session: Session, path: str) -> Memory | None:
    """The index file at a path, or that a link there leads to. One on disk before a gone one."""
    spellings = {path, os.path.join(os.path.dirname(path), os.path.basename(path).lower())}
    here = or_(col(Memory.path).in_(spellings), col(Memory.real_path) == os.path.realpath(path))
    query = select(Memory).where(here, only_a_filter(Memory.is_index))
    return session.exec(query.order_by(PRESENT.desc(), col(Memory.changed).desc())).first()


def paths_of(session: Session, memory: Memory) -> list[str]:
    second = select(SecondPath.path).where(SecondPath.real_path == memory.real_path)
    return [memory.path, *session.exec(second)]


def by_keys(session: Session, keys: Collection[int]) -> dict[int, Memory]:
    return {
        memory.key: memory
        for some in chunks(keys)
        for memory in session.exec(_BY_KEYS, params={"keys": some})
    }


def copies_of(session: Session, keys: Collection[int]) -> list[Memory]:
    """In that order, and only to be read. It takes a fraction of the time of `by_keys`."""
    found = _COPIES.copies(session, Memory, keys=list(keys)) if keys else []
    by_key = {memory.key: memory for memory in found}
    return [by_key[key] for key in keys]


def by_ids(session: Session, ids: Collection[str]) -> dict[str, Memory]:
    return {
        memory.id: memory
        for some in chunks(ids)
        for memory in session.exec(select(Memory).where(col(Memory.id).in_(some)))
    }


def get_memory(session: Session, memory_id: str) -> Memory:
    memory = session.exec(select(Memory).where(Memory.id == memory_id)).first()
    if memory is None:
        raise NotFound("There is no such memory. It may have been purged.")
    return memory


def find_memory(session: Session, reference: str, *, gone_first: bool = False) -> Memory:
    """By id, path or name. Never guesses between two that fit equally well."""
    if "\0" in reference or not is_storable(reference):
        raise NotFound("No memory has that id, path or name.")
    path, key = os.path.abspath(os.path.expanduser(reference)), loose_key(reference)
    real_path = os.path.realpath(path)
    candidates = session.exec(
        select(Memory).where(
            or_(
                col(Memory.id) == reference,
                col(Memory.path) == path,
                col(Memory.real_path) == real_path,
                col(Memory.name_key) == key,
                col(Memory.stem_key) == key,
            )
        )
    ).all()
    named = [memory for memory in candidates if not memory.is_index]
    for matches in (
        [m for m in candidates if m.id == reference],
        [m for m in candidates if m.path == path or m.real_path == real_path],
        [m for m in named if m.name == reference],
        [m for m in named if reference.casefold() in _names(m)],
    ):
        matches = [m for m in matches if (m.status != Status.NORMAL) == gone_first] or matches  # noqa: PLW2901
        if len(matches) > 1:
            choices = ", ".join(f"{m.id} ({m.path})" for m in matches[:_MOST_CHOICES])
            raise Ambiguous(f"{len(matches)} memories fit “{reference}”. Give an id: {choices}.")
        if matches:
            return matches[0]
    raise NotFound(f"No memory has the id, path or name “{reference}”.")


def _names(memory: Memory) -> tuple[str, str]:
    return memory.name.casefold(), stem_of(memory.path).casefold()
