"""Weighing only those matches of a search that can win one of the places asked for."""

import sqlite3
from typing import Any

from sqlalchemy import and_, bindparam, case, func, or_, text, union_all
from sqlmodel import col, select

from recollate.store import ranking
from recollate.store.matches import unindexed, with_memories
from recollate.store.tables import IS_LIFTED, Memory

# An older SQLite would score the matches anew for each use of them, however it is asked.
IS_WORTH_IT = sqlite3.sqlite_version_info >= (3, 39, 4)
# These three decide only how much work is saved, never what is found.
_TRIED_FOR_A_PLACE = 3  # since the conditions drop some
_WEIGHED_FOR_A_PLACE = 1.5  # at least 1, or there is no bar
_YOUNGEST = 200


def values_for(places: int) -> dict[str, int]:
    """The parameters of `contenders`."""
    most = min(places, 2**31)
    return {
        "last_place": places - 1,
        "tried": most * _TRIED_FOR_A_PLACE,
        "weighed": int(most * _WEIGHED_FOR_A_PLACE),
    }


def contenders(matches: Any, conditions: list[Any], preferred: list[Any]) -> tuple[Any, Any]:
    """Of `matches`, a query of `rowid` and `fit`, those that can win a place, and that fit.

    The best fits are weighed first, which sets a bar. A match that would stay below it even at
    the most that it can weigh is dropped, without its memory being read. `preferred` are queries
    of the keys that come first whatever their score.
    """
    found = _worked_out_once(matches)
    bar = _bar(found, conditions)
    least = bar.c.score / ranking.most_weight(bar.c.old)
    limits = _worked_out_once(select(bar.c.score, bar.c.old, least.label("least_fit")))
    young = select(Memory.key).where(Memory.born > select(limits.c.old).scalar_subquery())
    exceptions = *preferred, select(Memory.key).where(text(f"({IS_LIFTED})"))
    key = unindexed(found.c.rowid)
    may_win = or_(
        and_(
            found.c.fit >= select(limits.c.score).scalar_subquery(),
            or_(
                found.c.fit >= select(limits.c.least_fit).scalar_subquery(),
                key.in_(young.correlate(None)),
            ),
        ),
        key.in_(union_all(*(each.correlate(None) for each in exceptions))),
    )
    return with_memories(*conditions, matches=found).where(may_win), found.c.fit


def _bar(found: Any, conditions: list[Any]) -> Any:
    """One row: a `score` that the last place reaches, and a birth that few lie after, `old`."""
    best = select(found.c.rowid, found.c.fit).order_by(found.c.fit.desc())
    first = best.limit(bindparam("tried") + 0).subquery()
    score = (first.c.fit * ranking.weight_now()).label("score")
    wanted = with_memories(*conditions, matches=first).with_only_columns(score)
    weighed = wanted.limit(bindparam("weighed") + 0).correlate(None).subquery()
    scores = select(weighed.c.score).order_by(weighed.c.score.desc())
    last = scores.limit(1).offset(bindparam("last_place")).correlate(None)
    births = select(Memory.born).order_by(col(Memory.born).desc()).correlate(None)
    old = func.coalesce(births.limit(1).offset(_YOUNGEST).scalar_subquery(), 0)
    count = select(func.count()).select_from(found).correlate(None).scalar_subquery()
    # A hair lower, so that rounding drops no match that lies right on the bar.
    bar = case((count > bindparam("tried"), 0.999999 * last.scalar_subquery()))
    return _worked_out_once(select(func.coalesce(bar, 0).label("score"), old.label("old")))


def _worked_out_once(query: Any) -> Any:
    return query.cte().prefix_with("MATERIALIZED")
