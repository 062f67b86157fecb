"""Listing the suggestions that are stored."""

import hashlib
import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import func, text
from sqlmodel import Session, col, select

from recollate.store.database import only_a_filter
from recollate.store.suggestion_tables import IS_OPEN, State, Suggestion, is_pending
from recollate.suggest.fixes import Fix
from recollate.suggest.registry import RULES


class Tray(StrEnum):
    PENDING = "pending"
    DECIDED = "decided"  # approved, rejected or snoozed
    EXPIRED = "expired"


@dataclass(frozen=True)
class SuggestionFilter:
    tray: Tray = Tray.PENDING
    doubtful: bool | None = False  # None for both
    scope_id: str | None = None
    memory_key: int | None = None
    rules: Collection[str] = ()  # empty for all

    def conditions(self) -> list[Any]:
        state = col(Suggestion.state)
        in_tray = {
            Tray.PENDING: is_pending(),
            Tray.DECIDED: (state != State.EXPIRED) & ~is_pending(),
            Tray.EXPIRED: state == State.EXPIRED,
        }
        # A purge leaves a rejection with no words, until its rule finds them again.
        conditions: list[Any] = [in_tray[self.tray], Suggestion.message != ""]
        if self.doubtful is not None:
            conditions.append(Suggestion.is_doubtful == self.doubtful)
        if self.scope_id is not None:
            conditions.append(Suggestion.scope_id == self.scope_id)
        if self.memory_key is not None:
            conditions.append(Suggestion.memory_key == self.memory_key)
        return [*conditions, col(Suggestion.rule).in_(self.rules or list(RULES))]

    def conditions_alone(self) -> list[Any]:
        """For a query with no others. They lead SQLite to the index of all that are open."""
        is_narrow = self.scope_id is not None or self.memory_key is not None
        if self.tray != Tray.PENDING or self.doubtful is None or is_narrow:
            return self.conditions()
        in_tray, _has_words, *others = self.conditions()
        return [text(IS_OPEN), only_a_filter(in_tray), *others]


SURE_AND_PENDING = SuggestionFilter()


def list_suggestions(
    session: Session,
    wanted: SuggestionFilter = SURE_AND_PENDING,
    limit: int | None = None,
    offset: int = 0,
    *,
    by_topic: bool = False,
) -> Sequence[Suggestion]:
    """The worst first or, once they are no longer pending, the latest.

    `by_topic` keeps a topic's together, at the place of its worst.
    """
    weight, scope, topic = col(Suggestion.weight), col(Suggestion.scope_id), col(Suggestion.topic)
    first: list[Any] = [col(Suggestion.is_doubtful), weight.desc()]
    if wanted.tray != Tray.PENDING:
        first = [col(Suggestion.since).desc()]
    elif by_topic:
        in_all = (total(weight).over(partition_by=[scope, topic]) for total in (func.max, func.sum))
        first = [*(each.desc() for each in in_all), scope, topic, *first]
    order = *first, scope, col(Suggestion.message), col(Suggestion.id)
    query = select(Suggestion).where(*wanted.conditions_alone())
    return session.exec(query.order_by(*order).limit(limit).offset(offset)).all()


def count_by_rule(session: Session, wanted: SuggestionFilter = SURE_AND_PENDING) -> dict[str, int]:
    """The rule with the worst suggestion first."""
    query = select(Suggestion.rule, func.count()).where(*wanted.conditions_alone())
    order = func.max(Suggestion.weight).desc(), col(Suggestion.rule)
    return dict(session.exec(query.group_by(col(Suggestion.rule)).order_by(*order)).all())


def count_by_scope(session: Session) -> dict[str, int]:
    """The sure and pending ones."""
    query = select(Suggestion.scope_id, func.count()).where(*SURE_AND_PENDING.conditions_alone())
    return dict(session.exec(query.group_by(col(Suggestion.scope_id))).all())


def count_up_to(session: Session, most: int) -> int:
    """The sure and pending ones, for a badge that every page has."""
    some = select(Suggestion.id).where(*SURE_AND_PENDING.conditions()).limit(most)
    return session.exec(select(func.count()).select_from(some.subquery())).one()


def flagged_among(session: Session, keys: Sequence[int]) -> set[int]:
    """Which of these memories have a sure suggestion pending."""
    query = select(Suggestion.memory_key).where(col(Suggestion.memory_key).in_(keys))
    return set(session.exec(query.where(only_a_filter(*SURE_AND_PENDING.conditions()))))


def fixes_of(suggestion: Suggestion) -> list[Fix]:
    return [Fix(**fix) for fix in suggestion.fixes]


def mark_of(suggestion: Suggestion) -> str:
    """Differs whenever its fixes might, so that a person approves only what they saw."""
    shown = json.dumps([suggestion.revisions, suggestion.fixes], sort_keys=True)
    return hashlib.sha256(shown.encode()).hexdigest()[:12]


def state_of(suggestion: Suggestion) -> State:
    """A snooze ends without a write."""
    is_awake = suggestion.state == State.SNOOZED and (suggestion.until or 0) <= time.time()
    return State.PENDING if is_awake else State(suggestion.state)
