"""Running the rules over the scopes that changed, and listing what they found."""

import hashlib
import json
import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import case, delete, func
from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.curate.workspace import Workspace
from recollate.files.lines import plain
from recollate.store.database import insert_rows
from recollate.store.settings import announce
from recollate.store.tables import Dismissal, Scope, StaleScope, Suggestion
from recollate.suggest.registry import RULES
from recollate.suggest.rule import Fault
from recollate.suggest.scope_view import ScopeView

_BATCH_SECONDS = 0.3  # then the write lock is let go
_DISMISSED = col(Suggestion.id).in_(select(Dismissal.suggestion_id))


def refresh(workspace: Workspace) -> None:
    while _is_behind(workspace):
        with workspace.writing() as session:
            guard, deadline = workspace.guard(session), time.monotonic() + _BATCH_SECONDS
            for stale in session.exec(select(StaleScope)).all():
                _look_again(session, guard, session.get_one(Scope, stale.scope_id))
                session.delete(stale)
                if time.monotonic() > deadline:
                    break


def list_suggestions(
    session: Session,
    *,
    dismissed: bool = False,
    scope_id: str | None = None,
    memory_key: int | None = None,
    limit: int | None = None,
) -> Sequence[Suggestion]:
    """Gravest rule first."""
    query = select(Suggestion).where(*_conditions(dismissed, scope_id))
    if memory_key is not None:
        query = query.where(Suggestion.memory_key == memory_key)
    gravity = case({name: rank for rank, name in enumerate(RULES)}, value=Suggestion.rule)
    order = gravity, col(Suggestion.scope_id), col(Suggestion.message), col(Suggestion.id)
    return session.exec(query.order_by(*order).limit(limit)).all()


def count_by_rule(
    session: Session, *, dismissed: bool = False, scope_id: str | None = None
) -> dict[str, int]:
    query = select(Suggestion.rule, func.count()).where(*_conditions(dismissed, scope_id))
    return dict(session.exec(query.group_by(col(Suggestion.rule))).all())


def flagged_among(session: Session, keys: Sequence[int]) -> set[int]:
    """Which of these memories have an open suggestion."""
    query = select(Suggestion.memory_key).where(col(Suggestion.memory_key).in_(keys), ~_DISMISSED)
    return set(session.exec(query))


def _conditions(dismissed: bool, scope_id: str | None) -> list[Any]:
    in_scope = [Suggestion.scope_id == scope_id] if scope_id else []
    return [_DISMISSED if dismissed else ~_DISMISSED, *in_scope]


def _is_behind(workspace: Workspace) -> bool:
    with workspace.reading() as session:
        return session.exec(select(StaleScope).limit(1)).first() is not None


def _look_again(session: Session, guard: Guard, scope: Scope) -> None:
    view = ScopeView(session, guard, scope)
    rows = [_row(name, scope, fault) for name, rule in RULES.items() for fault in rule.find(view)]
    found = {row["id"]: row for row in rows}
    in_scope = col(Suggestion.scope_id) == scope.id
    stored = {
        each.id: each.model_dump() for each in session.exec(select(Suggestion).where(in_scope))
    }
    if found != stored:
        session.connection().execute(delete(Suggestion).where(in_scope))
        insert_rows(session, Suggestion, list(found.values()))
        announce(session)


def _row(rule: str, scope: Scope, fault: Fault) -> dict[str, Any]:
    identity = json.dumps([rule, scope.id, fault.memory.id, fault.evidence], sort_keys=True)
    return {
        "id": hashlib.sha256(identity.encode()).hexdigest()[:12],
        "rule": rule,
        "scope_id": scope.id,
        "memory_key": fault.memory.key,
        "paths": fault.paths,
        "message": plain(fault.message),
        "fix": fault.fix and plain(fault.fix),
        "evidence": fault.evidence,
    }
