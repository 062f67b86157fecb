"""Candidates for a likeness: the memories that share a text's words."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import bindparam, func
from sqlmodel import Session, select

from recollate.store.database import last_id, plain_rows
from recollate.store.kept_query import KeptQuery
from recollate.store.matches import unindexed
from recollate.store.memories import copies_of
from recollate.store.search_query import INDEX, ITSELF
from recollate.store.search_words import Word
from recollate.store.tables import Memory

_ONE_IN, _FEW_HOLDERS = 20, 50  # files: a word that so many hold is common
_FEWEST_RARE = 4
_FEW_MATCHES = 500
_ANY_HOLDER = "SELECT 1 FROM search WHERE search MATCH ? LIMIT 1"
_HOLDERS = (
    "SELECT value, (SELECT count(*) FROM (SELECT 1 FROM search WHERE search MATCH value LIMIT ?)) "
    "FROM json_each(?)"
)


def holding_words(
    session: Session,
    words: Sequence[str],
    conditions: Sequence[Any],
    limit: int,
    *,
    many_fit: bool = False,
) -> list[Memory]:
    """Candidates for a likeness: the best with all of `words`, then the best with any."""
    phrases = _phrases(words)
    expressions = [" AND ".join(phrases), " OR ".join(phrases)] if phrases else []
    return _best_for(session, expressions, _best_holders(tuple(conditions), limit, many_fit))


def holding_most_words(
    session: Session, words: Sequence[str], conditions: Sequence[Any], limit: int
) -> list[Memory]:
    """As `holding_words`, but only for texts that are like the whole, and so hold its rare words.

    A common word adds little to a score, and many texts to weigh.
    """
    common = max(last_id(session, "memory") // _ONE_IN, _FEW_HOLDERS)
    holders = dict(plain_rows(session, _HOLDERS, common, json.dumps(_phrases(words))))
    rare = {phrase: count for phrase, count in holders.items() if 0 < count < common}
    if len(rare) < max(_FEWEST_RARE, len(holders) // 4):
        return holding_words(session, words, conditions, limit)
    expressions = [" AND ".join(holders)] if _may_meet(session, holders) else []
    query = _best_holders(tuple(conditions), limit, sum(rare.values()) <= _FEW_MATCHES)
    return _best_for(session, [*expressions, " OR ".join(rare)], query)


def _may_meet(session: Session, holders: dict[str, int]) -> bool:
    """Whether one text may hold them all. Each word costs a look-up, so the rarest are tried."""
    rarest = sorted(holders, key=holders.__getitem__)[:_FEWEST_RARE]
    return all(holders.values()) and bool(plain_rows(session, _ANY_HOLDER, " AND ".join(rarest)))


def _phrases(words: Sequence[str]) -> list[str]:
    return [phrase for word in words if (phrase := Word(word, is_prefix=False).phrase)]


def _best_for(session: Session, expressions: Sequence[str], query: KeptQuery) -> list[Memory]:
    keys = (key for each in expressions for key in query.values(session, expression=each))
    return copies_of(session, dict.fromkeys(keys))


@lru_cache(maxsize=128)
def _best_holders(conditions: tuple[Any, ...], limit: int, many_fit: bool) -> KeptQuery:
    query = select(INDEX.c.rowid).where(ITSELF.match(bindparam("expression")))
    if many_fit:
        query = query.join(Memory, unindexed(INDEX.c.rowid) == Memory.key).where(*conditions)
    else:  # the few that fit the conditions are listed once, so that no match's row is read
        query = query.where(unindexed(INDEX.c.rowid).in_(select(Memory.key).where(*conditions)))
    return KeptQuery(query.order_by(func.bm25(ITSELF)).limit(limit))
