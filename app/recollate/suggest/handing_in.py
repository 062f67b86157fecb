"""Storing faults that no rule found, such as a model's drafts."""

from collections.abc import Iterable, Sequence

from sqlmodel import Session, col, select

from recollate.store.suggestion_tables import State, Suggestion
from recollate.suggest.rows import Row, rows_for
from recollate.suggest.rule import Fault, Rule
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.storing import merge_rows, stored_by_ids


def hand_in(session: Session, scope: ScopeView, rule: Rule, faults: Sequence[Fault]) -> list[str]:
    """For a rule with no `find`. Returns the ids of those that are new. Hold the write lock."""
    rows = rows_for(scope, [(rule, fault) for fault in faults])
    _join_topics(session, scope, rows.values())
    return merge_rows(session, rows, stored_by_ids(session, rows))


def _join_topics(session: Session, scope: ScopeView, rows: Iterable[Row]) -> None:
    """Puts each with what is pending on the same memories."""
    query = select(Suggestion.topic, Suggestion.paths).where(
        Suggestion.scope_id == scope.scope.id,
        Suggestion.state == State.PENDING,
        col(Suggestion.is_doubtful).is_(False),
    )
    topics = {path: topic for topic, paths in session.exec(query) for path in paths}
    for row in rows:
        row["topic"] = next(filter(None, map(topics.get, row["paths"])), row["topic"])
