"""Whether a workspace is empty: it holds nothing but what it can find on disk again."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import delete, exists, or_
from sqlmodel import Session, col, select

from recollate.agents.registry import SHARED
from recollate.curate.authors import OUTSIDE
from recollate.curate.writing.catalogue import remove_from_catalogue
from recollate.store.held_tables import HeldSave
from recollate.store.history import Operation
from recollate.store.origins import Origin
from recollate.store.review_tables import Comment, Review, Waiting
from recollate.store.suggestion_tables import LineCheck, State, Suggestion, TidyTopic
from recollate.store.tables import (
    Change,
    Checkpoint,
    FalseAlarm,
    Memory,
    Rating,
    Scope,
    ScopeKind,
    SecondPath,
    Source,
    StaleScope,
    Touch,
    Use,
    Version,
)
from recollate.transfer.records import ScopeRecord

_FOUND_AGAIN = (
    *(Waiting, Use, Suggestion, TidyTopic, StaleScope, Checkpoint),
    *(Touch, Version, SecondPath, Origin, Memory, Change),
)


def what_it_holds(session: Session, backed_up: Iterable[ScopeRecord]) -> str | None:
    """None if it is empty. The backup's own projects, as a recovery finds them, do not count."""
    is_outside = col(Change.author).startswith(OUTSIDE) & (Change.operation == Operation.CREATE)
    altered = exists().where(col(Touch.change_id) == Change.id, col(Touch.revision) > 1)
    only_made = (col(Change.operation) == Operation.BATCH) & ~altered
    is_news = ~or_(col(Change.operation) == Operation.FOUND, is_outside, only_made)
    theirs = {(scope.id, scope.name) for scope in backed_up}
    projects = session.exec(select(Scope.id, Scope.name).where(Scope.kind == ScopeKind.PROJECT))
    others = [id_ for id_, name in projects if (id_, name) not in theirs]
    stores = select(Source.id).where(Source.dialect == SHARED.key, col(Source.scope_id).in_(others))
    is_decided = col(Suggestion.state).in_([State.REJECTED, State.SNOOZED])
    queries: list[tuple[str, Any]] = [
        ("a history", select(Change.id).where(is_news)),
        ("memories", select(Memory.key).where(col(Memory.source_id).in_(stores))),
        ("checkpoints", select(Checkpoint.id).where(~col(Checkpoint.automatic))),
        ("decisions on suggestions", select(Suggestion.id).where(is_decided)),
        ("ratings", select(Rating.id)),
        ("checked lines", select(LineCheck.digest)),
        ("false alarms", select(FalseAlarm.fingerprint)),
        ("reviews", select(Review.id)),
        ("comments", select(Comment.id)),
        ("held saves", select(HeldSave.id)),
    ]
    return next((what for what, query in queries if session.exec(query.limit(1)).first()), None)


def vacate(session: Session) -> None:
    """The next catch-up finds again whichever of the files the backup does not have."""
    remove_from_catalogue(session, session.exec(select(Memory.key)).all())
    for table in _FOUND_AGAIN:
        session.connection().execute(delete(table))
