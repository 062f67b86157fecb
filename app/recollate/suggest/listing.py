"""Listing the suggestions that are stored."""

import hashlib
import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate.store.suggestion_tables import State, Suggestion
from recollate.suggest.fixes import Fix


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
    rules: Collection[str] = ()

    def conditions(self) -> list[Any]:
        state = col(Suggestion.state)
        is_awake = (state == State.SNOOZED) & (col(Suggestion.until) <= time.time())
        in_tray = {
            Tray.PENDING: (state == State.PENDING) | is_awake,
            Tray.DECIDED: state.not_in([State.PENDING, State.EXPIRED]) & ~is_awake,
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
        if self.rules:
            conditions.append(col(Suggestion.rule).in_(self.rules))
        return conditions


SURE_AND_PENDING = SuggestionFilter()


def list_suggestions(
    session: Session, wanted: SuggestionFilter = SURE_AND_PENDING, limit: int | None = None
) -> Sequence[Suggestion]:
    """The worst first or, once they are no longer pending, the latest."""
    worst = col(Suggestion.is_doubtful), col(Suggestion.weight).desc()
    first = worst if wanted.tray == Tray.PENDING else (col(Suggestion.since).desc(),)
    order = *first, col(Suggestion.scope_id), col(Suggestion.message), col(Suggestion.id)
    query = select(Suggestion).where(*wanted.conditions())
    return session.exec(query.order_by(*order).limit(limit)).all()


def count_by_rule(session: Session, wanted: SuggestionFilter = SURE_AND_PENDING) -> dict[str, int]:
    query = select(Suggestion.rule, func.count()).where(*wanted.conditions())
    return dict(session.exec(query.group_by(col(Suggestion.rule))).all())


def flagged_among(session: Session, keys: Sequence[int]) -> set[int]:
    """Which of these memories have a sure suggestion pending."""
    query = select(Suggestion.memory_key).where(col(Suggestion.memory_key).in_(keys))
    return set(session.exec(query.where(*SURE_AND_PENDING.conditions())))


def fixes_of(suggestion: Suggestion) -> list[Fix]:
    return [Fix(**fix) for fix in suggestion.fixes]


def mark_of(suggestion: Suggestion) -> str:
    """Differs whenever its fixes might, so that a person approves only what they saw."""
    shown = json.dumps([suggestion.revisions, suggestion.fixes], sort_keys=True)
    return hashlib.sha256(shown.encode()).hexdigest()[:12]
