"""The statement that ranks a search. Building one takes longer than most take to run."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, lru_cache, partial, reduce
from operator import add
from typing import Any, Literal

from sqlalchemy import (
    Integer,
    String,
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
    true,
    union_all,
)
from sqlmodel import Session, col, select

from recollate.files.links import loose_key
from recollate.store import ranking, tallies
from recollate.store.contenders import IS_WORTH_IT, contenders, values_for
from recollate.store.database import last_id
from recollate.store.kept_query import KeptQuery
from recollate.store.matches import unindexed, with_memories
from recollate.store.memories import MemoryFilter, Order, ordering
from recollate.store.search_words import Word, is_option
from recollate.store.sight import is_narrowed
from recollate.store.tables import Memory
from recollate.store.unchanged import kept_until_a_write

HEAD = ("name", "description", "type", "author")
INDEX = table("search", *map(column, ("rowid", *HEAD, "body")))
ITSELF = literal_column("search")  # type: ignore[var-annotated]
_WEIGHTS = (10.0, 4.0, 1.0, 0.5, 1.0)
_FIT = -func.bm25(ITSELF, *_WEIGHTS)  # it is negative, and the lower the better
_GLOB_SIGN = re.compile(r"[*?[]")
_MATCHES = ITSELF.match(bindparam("expression"))
_IS_NAMED = or_(col(Memory.name_key) == bindparam("key"), col(Memory.stem_key) == bindparam("key"))
_IS_SPELLED_SO = col(Memory.name).collate("NOCASE") == bindparam("query")
_TITLED = INDEX.alias("titled")
# Those that hold all the words in their name or description.
_TITLED_KEYS = select(_TITLED.c.rowid).where(
    literal_column("titled.search").match(bindparam("titled"))
)
_NAMED_KEYS = select(Memory.key).where(_IS_NAMED).correlate(None)
MANY_MATCHES = 2_000
_SMALL_SHARE = 0.5  # of all memories. This decides only how much work is saved


class _Titled(Enum):
    """Where those stand that hold the words in their name or description."""

    AMONG_THE_REST = auto()
    FIRST = auto()
    ALONE = auto()  # as they are, if they fill the page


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
        joined = (" AND " if need == "all" else " OR ").join(phrases)
        values = {
            "expression": self._expression(joined),
            "titled": f"{{name description}} : ({joined})",
            "query": self.query,
            "key": loose_key(self.query),
            "limit": -1 if limit is None else limit,
            "offset": offset,
            **values_for(offset + (limit or 0)),
        }

        def hits_of(ranked: KeptQuery) -> list[ranking.Hit]:
            return list(map(ranking.Hit._make, ranked.rows(self.session, **values)))

        if literals:
            return hits_of(self._by_literals(need, literals, has_phrases=bool(phrases)))
        scope_ids, count, total = self._searched()
        small_scopes = scope_ids if count < _SMALL_SHARE * total else ()
        statement = partial(_by_phrases, self.wanted, self.order, small_scopes, bool(limit))
        is_by_rank = need == "all" and self.bodies and self.order is None
        if not (is_by_rank and count > MANY_MATCHES and self._has_many(joined)):
            return hits_of(statement(_Titled.AMONG_THE_REST))
        if limit and len(hits := hits_of(statement(_Titled.ALONE))) == limit:
            return hits
        return hits_of(statement(_Titled.FIRST))

    def _by_literals(self, need: str, literals: list[Any], *, has_phrases: bool) -> KeptQuery:
        query = with_memories(*self.wanted.conditions(), matches=INDEX)
        fit: Any = literal(1.0)
        if need == "some":
            fit = reduce(add, (cast(self._holds_word(word), Integer) for word in self.words))
            query = query.where(fit > 0)
        elif has_phrases:
            query, fit = query.where(*literals, _MATCHES), _FIT
        else:
            query = query.where(*literals)
        return _ranked(query, fit, self.wanted, self.order, _Titled.AMONG_THE_REST)

    def _searched(self) -> tuple[tuple[str, ...], int, int]:
        """The scopes that it keeps to, if any; how many memories it covers; and the highest key."""
        session, wanted = self.session, self.wanted
        scope_ids = wanted.within if wanted.scope_id is None else (wanted.scope_id,)

        def count() -> tuple[int, int]:
            return tallies.count_in_scopes(session, scope_ids), last_id(session, "memory")

        return scope_ids, *kept_until_a_write(session, (Search, scope_ids), count)

    def _has_many(self, expression: str) -> bool:
        query = _past_so_many(in_sight=is_narrowed(self.session))
        return bool(query.rows(self.session, expression=expression, many=MANY_MATCHES))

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
        if not is_option(literal):
            return or_(*(INDEX.c[name].contains(literal, autoescape=True) for name in names))
        # `-v` stands neither in "pre-validated" nor in `--version`.
        pattern = func.lower("*[^a-z0-9-]" + _GLOB_SIGN.sub(r"[\g<0>]", literal) + "*")
        texts = (func.lower(" " + cast(INDEX.c[name], String)) for name in names)
        return or_(*(text.bool_op("GLOB")(pattern) for text in texts))


@cache
def _past_so_many(*, in_sight: bool) -> KeptQuery:
    """Only a memory's row tells whether it is hidden, and reading those takes time."""
    query = with_memories(true(), matches=INDEX) if in_sight else select(INDEX.c.rowid)
    return KeptQuery(query.where(_MATCHES).limit(1).offset(bindparam("many")))


@lru_cache(maxsize=128)
def _by_phrases(
    wanted: MemoryFilter,
    order: Order | None,
    small_scopes: tuple[str, ...],
    has_limit: bool,
    titled: _Titled,
) -> KeptQuery:
    # A list of keys is made once, so that no other match is scored or read.
    matching, key = [_MATCHES], unindexed(INDEX.c.rowid)
    if small_scopes:
        in_scopes = select(Memory.key).where(col(Memory.scope_id).in_(small_scopes))
        matching.append(key.in_(in_scopes.correlate(None)))
    if titled is _Titled.ALONE:
        matching.append(key.in_(union_all(_TITLED_KEYS, _NAMED_KEYS)))
    drops_few = replace(wanted, scope_id=None, within=(), also=()) == MemoryFilter()
    if has_limit and order is None and drops_few and IS_WORTH_IT:
        matches = select(INDEX.c.rowid, _FIT.label("fit")).where(*matching)
        preferred = [_NAMED_KEYS, _TITLED_KEYS] if titled is _Titled.FIRST else [_NAMED_KEYS]
        query, fit = contenders(matches, wanted.conditions(), preferred)
    else:  # under another filter, most matches are dropped before their fit is worked out
        query, fit = with_memories(*wanted.conditions(), matches=INDEX).where(*matching), _FIT
    return _ranked(query, fit, wanted, order, titled)


def _ranked(
    query: Any, fit: Any, wanted: MemoryFilter, order: Order | None, titled: _Titled
) -> KeptQuery:
    tiers = [(_IS_SPELLED_SO, 3), (_IS_NAMED, 2)]
    if titled is _Titled.FIRST:
        tiers.append((unindexed(col(Memory.key)).in_(_TITLED_KEYS), 1))
    tier = case(*tiers, else_=0)
    best = tier, fit * ranking.weight_now(), ranking.FRESH_SINCE, col(Memory.key)
    rank = ordering(wanted.shelf, order) if order else [each.desc() for each in best]
    query = query.add_columns(tier, fit, *ranking.standing()).order_by(*rank)
    # A newer SQLite prepares a query anew at each run if its limit is a bare parameter.
    return KeptQuery(query.limit(bindparam("limit") + 0).offset(bindparam("offset")))
