"""The statement that ranks a search. Building one takes longer than most take to run."""

from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import add
from typing import Any, Literal

from sqlalchemy import (
    Integer,
    and_,
    bindparam,
    case,
    cast,
    column,
    func,
    literal,
    literal_column,
    or_,
    table,
    text,
    union_all,
)
from sqlmodel import Session, col, select

from recollate.files.links import loose_key
from recollate.store import ranking
from recollate.store.kept_query import KeptQuery
from recollate.store.memories import MemoryFilter, Order, ordering
from recollate.store.search_words import Word
from recollate.store.tables import IS_LIFTED, Memory

HEAD = ("name", "description", "type", "author")
INDEX = table("search", *map(column, ("rowid", *HEAD, "body")))
ITSELF = literal_column("search")  # type: ignore[var-annotated]
_WEIGHTS = (10.0, 4.0, 1.0, 0.5, 1.0)
_FIT = -func.bm25(ITSELF, *_WEIGHTS)  # it is negative, and the lower the better
_MATCHES = ITSELF.match(bindparam("expression"))
_IS_NAMED = or_(col(Memory.name_key) == bindparam("key"), col(Memory.stem_key) == bindparam("key"))
_BY_NAME = case(
    (col(Memory.name).collate("NOCASE") == bindparam("query"), 2), (_IS_NAMED, 1), else_=0
)
# These two decide only how much work is saved, never what is found.
_WEIGHED_FOR_A_PLACE = 4
_YOUNGEST = 200


@dataclass(frozen=True)
class Search:
    session: Session
    query: str
    words: list[Word]
    wanted: MemoryFilter
    bodies: bool
    order: Order | None

    def matches(
        self, need: Literal["all", "some"], limit: int | None, offset: int
    ) -> list[ranking.Hit]:
        phrases = [word.phrase for word in self.words if word.phrase]
        literals = [self._holds(word.literal) for word in self.words if word.literal]
        if not literals:
            ranked = _by_phrases(self.wanted, self.order, has_limit=bool(limit))
        else:
            query = _with_memories(*self.wanted.conditions())
            fit: Any = literal(1.0)
            if need == "some":
                fit = reduce(add, (cast(self._holds_word(word), Integer) for word in self.words))
                query = query.where(fit > 0)
            elif phrases:
                query, fit = query.where(*literals, _MATCHES), _FIT
            else:
                query = query.where(*literals)
            ranked = _ranked(query, fit, self.wanted, self.order)
        values = {
            "expression": self._expression((" AND " if need == "all" else " OR ").join(phrases)),
            "query": self.query,
            "key": loose_key(self.query),
            "limit": -1 if limit is None else limit,
            "offset": offset,
            "last_place": offset + (limit or 0) - 1,
            "weighed": min(offset + (limit or 0), 2**31) * _WEIGHED_FOR_A_PLACE,
        }
        return list(map(ranking.Hit._make, ranked.rows(self.session, **values)))

    def _expression(self, phrases: str) -> str:
        return f"({phrases})" if self.bodies else f"- body : ({phrases})"

    def _holds_word(self, word: Word) -> Any:
        """MATCH cannot stand under an OR, so each word asks the index by itself."""
        conditions = [self._holds(word.literal)] if word.literal else []
        if word.phrase:
            matching = select(INDEX.c.rowid).where(ITSELF.match(self._expression(word.phrase)))
            conditions.insert(0, col(Memory.key).in_(matching.correlate(None)))
        return and_(*conditions)

    def _holds(self, literal: str) -> Any:
        names = (*HEAD, "body") if self.bodies else HEAD
        return or_(*(INDEX.c[name].contains(literal, autoescape=True) for name in names))


def _with_memories(*conditions: Any, matches: Any = INDEX) -> Any:
    """The `+ 0` keeps SQLite from walking memories and asking the index once for each."""
    query = select(Memory.key).select_from(matches)
    return query.join(Memory, col(Memory.key) == matches.c.rowid + 0).where(*conditions)


@lru_cache(maxsize=128)
def _by_phrases(wanted: MemoryFilter, order: Order | None, *, has_limit: bool) -> KeptQuery:
    if has_limit and order is None and wanted == MemoryFilter():
        return _ranked(*_contenders(wanted.conditions()), wanted, order)
    # Under a filter, most matches are dropped before their fit is worked out.
    return _ranked(_with_memories(*wanted.conditions(), _MATCHES), _FIT, wanted, order)


def _ranked(query: Any, fit: Any, wanted: MemoryFilter, order: Order | None) -> KeptQuery:
    best = _BY_NAME, fit * ranking.weight_now(), ranking.FRESH_SINCE, col(Memory.key)
    rank = ordering(wanted.shelf, order) if order else [each.desc() for each in best]
    query = query.add_columns(_BY_NAME, fit, *ranking.standing()).order_by(*rank)
    # A newer SQLite prepares a query anew at each run if its limit is a bare parameter.
    return KeptQuery(query.limit(bindparam("limit") + 0).offset(bindparam("offset")))


def _contenders(conditions: list[Any]) -> tuple[Any, Any]:
    """The matches that can win one of the places asked for, and how well each one fits.

    The best fits are weighed first, which sets a bar. A match that would stay below it even at
    the most that it can weigh is dropped, without its memory being read.
    """
    found = select(INDEX.c.rowid, _FIT.label("fit")).where(_MATCHES).cte()
    best = select(found.c.rowid, found.c.fit).order_by(found.c.fit.desc())
    first = best.limit(bindparam("weighed") + 0).subquery()
    score = first.c.fit * ranking.weight_now()
    scores = _with_memories(*conditions, matches=first).with_only_columns(score)
    bar = scores.order_by(score.desc()).limit(1).offset(bindparam("last_place")).correlate(None)
    births = select(Memory.born).order_by(col(Memory.born).desc()).correlate(None)
    old = func.coalesce(births.limit(1).offset(_YOUNGEST).scalar_subquery(), 0)
    # A hair lower, so that rounding drops no match that lies right on the bar.
    least_fit = select(0.999999 * bar.scalar_subquery() / ranking.most_weight(old))
    exceptions = (_IS_NAMED, text(f"({IS_LIFTED})"), Memory.born > old)
    excepted = union_all(*(select(Memory.key).where(each).correlate(None) for each in exceptions))
    may_win = or_(
        found.c.fit >= func.coalesce(least_fit.scalar_subquery(), 0), found.c.rowid.in_(excepted)
    )
    return _with_memories(may_win, *conditions, matches=found), found.c.fit
