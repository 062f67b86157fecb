"""How confidence, freshness and use weigh on a match. Each is a soft bias, never a filter."""

import time
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Integer, case, cast, func, literal_column
from sqlalchemy.dialects import sqlite
from sqlmodel import col

from recollate.store.tables import Memory

DAY = 86_400
_EPOCH_AS_JULIAN_DAY = 2_440_587.5
HALF_LIFE = 180 * DAY
_FRESHNESS_SHARE = 0.3  # the most that age can take from a match
_FADING_SHARE = 0.1  # and disuse, on top of that
_EQUAL_MATCH = 0.85  # a word or two of length moves a match by less


def fresh_since(memory: Memory) -> float:
    """Never the last write: rewording a fact does not make it newer."""
    return max(_held_since(memory) or memory.born, memory.confirmed or 0)


def _held_since(memory: Memory) -> float | None:
    """A date that is yet to come would keep a memory the newest until then."""
    return memory.valid_from if (memory.valid_from or 0) < time.time() + DAY else None


_NOW = (func.julianday("now") - _EPOCH_AS_JULIAN_DAY) * DAY
_HAS_COME = col(Memory.valid_from) < cast(func.strftime("%s", "now"), Integer) + DAY
FRESH_SINCE = func.max(
    case((_HAS_COME, Memory.valid_from), else_=Memory.born), func.coalesce(Memory.confirmed, 0)
)


def confidence(memory: Memory) -> float:
    return float(_confidence(memory.liked, memory.disliked + len(memory.reasons)))


def weight(now: Any) -> Any:
    """What a match is multiplied by, as SQL."""
    # Where reads are not measured, there is no telling disuse.
    idle_since = func.max(FRESH_SINCE, func.coalesce(Memory.last_used, now))
    by_age = _decayed(func.max(now - FRESH_SINCE, 0), _FRESHNESS_SHARE) * _decayed(
        func.max(now - idle_since, 0), _FADING_SHARE
    )
    return (0.5 + _confidence_now()) * case((col(Memory.pinned), 1.0), else_=by_age)


def most_weight(born: Any) -> Any:
    """That a memory born then or earlier can have, unless it `IS_LIFTED`. Search relies on it."""
    return _decayed(func.max(_NOW - born, 0), _FRESHNESS_SHARE)


@cache
def weight_now() -> Any:
    return _rendered(weight(_NOW))


@cache
def standing() -> tuple[Any, ...]:
    """The last columns of a `Hit`."""
    last_used = func.coalesce(Memory.last_used, 0)
    return tuple(map(_rendered, (FRESH_SINCE, _confidence_now(), last_used, col(Memory.pinned))))


def _confidence_now() -> Any:
    doubts = col(Memory.disliked) + func.json_array_length(Memory.reasons)
    return _confidence(col(Memory.liked), doubts)


def _rendered(expression: Any) -> Any:
    """Once: building it for each search took longer than the search."""
    text = expression.compile(dialect=sqlite.dialect(), compile_kwargs={"literal_binds": True})
    return literal_column(f"({text})")


class Hit(NamedTuple):
    """A row of the search's statement, so that only the memories that are shown are loaded."""

    key: int
    tier: int  # by its name, or among many by its description
    match: float
    fresh_since: float
    confidence: float
    last_used: float
    pinned: bool


def newer_first(hits: list[Hit]) -> list[Hit]:
    """Of two matches that only their length tells apart, the newer fact wins."""
    ordered: list[Hit] = []
    for hit in hits:
        place = len(ordered)
        while place and _overtakes(hit, ordered[place - 1]):
            place -= 1
        ordered.insert(place, hit)
    return ordered


def _overtakes(ours: Hit, above: Hit) -> bool:
    return (
        ours.tier == above.tier
        and ours.match >= _EQUAL_MATCH * above.match
        and ours.fresh_since > above.fresh_since
        and ours.confidence >= above.confidence
        and ours.last_used >= above.last_used
        and ours.pinned >= above.pinned
    )


def _confidence(good: Any, bad: Any) -> Any:
    """Smoothed as if everyone had begun with one rating each way."""
    return (good + 1.0) / (good + bad + 2.0)


def _decayed(age: Any, share: float) -> Any:
    """Hyperbolic, since SQLite may be built without exp()."""
    return (1 - share) + share / (1.0 + age / float(HALF_LIFE))


def explanation(memory: Memory, now: float) -> str:
    """Its rank, in a sentence."""
    doubts = memory.disliked + len(memory.reasons)
    trust = "nobody has rated it"
    if memory.liked or doubts:
        trust = f"confidence is {confidence(memory):.0%} ({memory.liked} for, {doubts} against)"
    factor = 0.5 + confidence(memory)
    if memory.pinned:
        return f"It ranks at {factor:.0%} of its match: {trust}, and as a pin it never fades."
    since = fresh_since(memory)
    if since == memory.confirmed:
        origin = "was confirmed"
    elif since == memory.valid_from:
        origin = "has held since"
    else:
        origin = "dates from"
    idle = 0 if memory.last_used is None else now - max(since, memory.last_used)
    for age, share in ((now - since, _FRESHNESS_SHARE), (idle, _FADING_SHARE)):
        factor *= _decayed(max(age, 0), share)
    use = "its reads are not measured"
    if memory.last_used is not None:
        use = (
            f"an agent last used it {_days(now - memory.last_used)}"
            if memory.last_used
            else "no agent has used it"
        )
    return (
        f"It ranks at {factor:.0%} of its match: {trust}, "
        f"it {origin} {_days(now - since)}, and {use}."
    )


def _days(seconds: float) -> str:
    days = int(max(seconds, 0) // DAY)
    return {0: "today", 1: "yesterday"}.get(days, f"{days:,} days ago")
