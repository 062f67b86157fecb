"""The search index: keeping it, and asking it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    Integer,
    and_,
    case,
    cast,
    column,
    delete,
    func,
    literal,
    literal_column,
    or_,
    table,
)
from sqlmodel import Session, col, select

from recollate.files.links import loose_key
from recollate.store import ranking
from recollate.store.memories import MemoryFilter, Order, by_keys, ordering
from recollate.store.search_words import Word, indexable, parse_words
from recollate.store.tables import Memory

_HEAD = ("name", "description", "type", "author")
_REORDERED = 20
_WEIGHTS = (10.0, 4.0, 1.0, 0.5, 1.0)
_INDEX = table("search", *map(column, ("rowid", *_HEAD, "body")))
_ITSELF = literal_column("search")  # type: ignore[var-annotated]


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


def index_texts(session: Session, texts: Sequence[SearchText]) -> None:
    if texts:
        session.connection().exec_driver_sql(
            "INSERT OR REPLACE INTO search (rowid, name, description, type, author, body) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [(text.key, *map(indexable, text[1:])) for text in texts],
        )


def unindex(session: Session, keys: Collection[int]) -> None:
    session.connection().execute(delete(_INDEX).where(_INDEX.c.rowid.in_(keys)))


def drop_deleted_terms(session: Session) -> None:
    """FTS5 keeps the terms of deleted rows until its segments are merged."""
    session.connection().exec_driver_sql("INSERT INTO search (search) VALUES ('optimize')")


def clear_index(session: Session) -> None:
    """A deletion reads the terms, so those are first made anew, in case they are damaged."""
    session.connection().exec_driver_sql("INSERT INTO search (search) VALUES ('rebuild')")
    session.connection().execute(delete(_INDEX))


def keys_holding(session: Session, value: str) -> Sequence[int]:
    """Files in whose indexed text `value` stands exactly. This reads every row."""
    holds = [func.instr(_INDEX.c[name], indexable(value)) > 0 for name in (*_HEAD, "body")]
    return session.exec(select(_INDEX.c.rowid).where(or_(*holds))).all()


def holding_words(
    session: Session, words: Sequence[str], conditions: Sequence[Any], limit: int
) -> list[Memory]:
    """Candidates for a likeness: the best with all of `words`, then the best with any."""
    phrases = [phrase for word in words if (phrase := Word(word, is_prefix=False).phrase)]
    keys: dict[int, None] = {}
    for operator in (" AND ", " OR ") if phrases else ():
        query = (
            select(Memory.key)
            .select_from(_INDEX)
            .join(Memory, col(Memory.key) == _INDEX.c.rowid + 0)
        )
        query = query.where(_ITSELF.match(operator.join(phrases)), *conditions)
        keys |= dict.fromkeys(session.exec(query.order_by(func.bm25(_ITSELF)).limit(limit)))
    memories = by_keys(session, keys)
    return [memories[key] for key in keys]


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
    words = parse_words(query)
    if not words:
        return Hits([], "all", words)
    search = _Search(session, query.strip(), words, wanted, bodies, order)
    # The best hits are put in their final order together, whichever page asks for them.
    start = 0 if offset < _REORDERED else offset
    count = limit and max(offset - start + limit, _REORDERED * (not start))
    found = search.matches("all", count, start)
    matched: Literal["all", "some"] = "all"
    if not found and len(words) > 1 and not (start and search.matches("all", 1, 0)):
        found = search.matches("some", count, start)
        matched = "some"
    memories = by_keys(session, [key for key, *_ in found])
    hits = [ranking.Hit(memories[key], *scores) for key, *scores in found]
    if order is None and not start:
        hits[:_REORDERED] = ranking.newer_first(hits[:_REORDERED])
    return Hits([hit.memory for hit in hits[offset - start :][:limit]], matched, words)


@dataclass(frozen=True)
class _Search:
    session: Session
    query: str
    words: list[Word]
    wanted: MemoryFilter
    bodies: bool
    order: Order | None

    def matches(
        self, need: Literal["all", "some"], limit: int | None, offset: int
    ) -> Sequence[Any]:
        """Each one's key, how well its name fits, and how well its words do."""
        phrases = [word.phrase for word in self.words if word.phrase]
        literals = [self._holds(word.literal) for word in self.words if word.literal]
        # The `+ 0` keeps SQLite from walking memories and asking the index once for each.
        query = select(Memory.key).select_from(_INDEX)
        query = query.join(Memory, col(Memory.key) == _INDEX.c.rowid + 0)
        query = query.where(*self.wanted.conditions())
        match: Any = literal(1.0)
        if need == "some" and literals:
            match = reduce(add, (cast(self._holds_word(word), Integer) for word in self.words))
            query = query.where(match > 0)
        else:
            query = query.where(*literals)
            if phrases:
                expression = (" AND " if need == "all" else " OR ").join(phrases)
                query = query.where(self._matches(expression))
                match = -func.bm25(_ITSELF, *_WEIGHTS)  # it is negative, and the lower the better
        key = loose_key(self.query)
        by_name = case(
            (col(Memory.name).collate("NOCASE") == self.query, 2),
            (or_(col(Memory.name_key) == key, col(Memory.stem_key) == key), 1),
            else_=0,
        )
        if self.order is None:
            score = match * ranking.weight_now()
            rank = [
                by_name.desc(),
                score.desc(),
                ranking.FRESH_SINCE.desc(),
                col(Memory.key).desc(),
            ]
        else:
            rank = ordering(self.wanted.shelf, self.order)
        ranked = query.add_columns(by_name, match).order_by(*rank).limit(limit).offset(offset)
        return self.session.execute(ranked).all()

    def _matches(self, expression: str) -> Any:
        return _ITSELF.match(f"({expression})" if self.bodies else f"- body : ({expression})")

    def _holds_word(self, word: Word) -> Any:
        """MATCH cannot stand under an OR, so each word asks the index by itself."""
        conditions = [self._holds(word.literal)] if word.literal else []
        if word.phrase:
            matching = select(_INDEX.c.rowid).where(self._matches(word.phrase)).correlate(None)
            conditions.insert(0, col(Memory.key).in_(matching))
        return and_(*conditions)

    def _holds(self, literal: str) -> Any:
        names = (*_HEAD, "body") if self.bodies else _HEAD
        return or_(*(_INDEX.c[name].contains(literal, autoescape=True) for name in names))
