"""The search index: keeping it, and asking it."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from sqlalchemy import delete, false, func, or_
from sqlmodel import Session, col, select

from recollate.files.lines import plain
from recollate.secrets.scan import find_values
from recollate.store import ranking
from recollate.store.database import plain_write
from recollate.store.matches import unindexed
from recollate.store.memories import MemoryFilter, Order, copies_of
from recollate.store.search_query import HEAD, INDEX, Search
from recollate.store.search_words import Word, indexable, parse_words
from recollate.store.tables import Memory

_REORDERED = 20
_MERGE = "INSERT INTO search (search, rank) VALUES ('merge', ?)"
_FEW_MERGED, _MOST_MERGED = 8, 200  # pages at a time
_PUT = (
    "INSERT OR REPLACE INTO search (rowid, name, description, type, author, body) "
    "VALUES (?, ?, ?, ?, ?, ?)"
)
_FEW_VALUES = 20


class SearchText(NamedTuple):
    key: int
    name: str
    description: str
    type: str
    author: str
    body: str


@dataclass(frozen=True)
class Hits:
    memories: list[Memory]
    matched: Literal["all", "some"]
    words: list[Word]


class Ranked(NamedTuple):
    """`Hits`, with none of them loaded."""

    keys: list[int]
    matched: Literal["all", "some"]
    words: list[Word]


def index_texts(session: Session, texts: Sequence[SearchText]) -> None:
    rows = [(text.key, *map(indexable, text[1:])) for text in texts]
    if len(rows) == 1:
        plain_write(session, _PUT, *rows[0])
    elif rows:
        session.connection().exec_driver_sql(_PUT, rows)


def merge_what_is_due(session: Session, *, is_urgent: bool) -> None:
    """Each write adds a segment, which every search must look into until it is merged.

    By itself, FTS5 lets dozens gather. They also hold the terms of every text that was replaced.
    """
    plain_write(session, _MERGE, _MOST_MERGED if is_urgent else _FEW_MERGED)


def unindex(session: Session, keys: Collection[int]) -> None:
    session.connection().execute(delete(INDEX).where(INDEX.c.rowid.in_(keys)))


def clear_index(session: Session) -> None:
    """A deletion reads the terms, so those are first made anew, in case they are damaged."""
    session.connection().exec_driver_sql("INSERT INTO search (search) VALUES ('rebuild')")
    session.connection().execute(delete(INDEX))


def keys_holding(session: Session, values: Collection[str]) -> set[int]:
    """Files in whose indexed text one of `values` stands exactly. This reads every row."""
    columns = [INDEX.c[name] for name in (*HEAD, "body")]
    wanted = dict.fromkeys(map(indexable, values), "")
    if len(wanted) <= _FEW_VALUES:
        holds = [func.instr(column, value) > 0 for value in wanted for column in columns]
        return set(session.exec(select(INDEX.c.rowid).where(or_(false(), *holds))))
    keys: set[int] = set()
    # Many rows at a time, since getting ready for so many values takes long too.
    for rows in session.connection().execute(select(INDEX.c.rowid, *columns)).partitions(200):
        texts = ["\0".join(row[1:]) + "\0" for row in rows]
        ends = list(accumulate(map(len, texts)))
        found = find_values("".join(texts), wanted)
        keys.update(rows[bisect_right(ends, each.start)][0] for each in found)
    return keys


def indexes_without_text(session: Session, *conditions: Any) -> Sequence[Memory]:
    """No words lead to these, which are too long or empty."""
    query = select(Memory).join(INDEX, INDEX.c.rowid == unindexed(col(Memory.key)))
    return session.exec(query.where(Memory.is_index, INDEX.c.body == "", *conditions)).all()


def search_memories(
    session: Session,
    query: str,
    wanted: MemoryFilter,
    *,
    bodies: bool = True,
    order: Order | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Hits:
    """Memories that hold all the words or, when there is none, those that hold some."""
    keys, matched, words = rank_memories(
        session, query, wanted, bodies=bodies, order=order, limit=limit, offset=offset
    )
    return Hits(copies_of(session, keys), matched, words)


def rank_memories(
    session: Session,
    query: str,
    wanted: MemoryFilter,
    *,
    bodies: bool = True,
    order: Order | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Ranked:
    """As `search_memories`, for whoever needs less than whole memories."""
    words = parse_words(query)
    if not words:
        return Ranked([], "all", words)
    search = Search(session, plain(query).strip(), words, wanted, bodies, order)
    # The best hits are put in their final order together, whichever page asks for them.
    start = 0 if offset < _REORDERED else offset
    count = limit and max(offset - start + limit, 0 if start else _REORDERED)
    found = search.matches("all", count, start)
    matched: Literal["all", "some"] = "all"
    if not found and len(words) > 1 and not (start and search.matches("all", 1, 0)):
        found = search.matches("some", count, start)
        matched = "some"
    if order is None and not start:
        found[:_REORDERED] = ranking.newer_first(found[:_REORDERED])
    return Ranked([hit.key for hit in found[offset - start :][:limit]], matched, words)
