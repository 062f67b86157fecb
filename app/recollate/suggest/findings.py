"""Running the rules over the scopes that changed, and storing what they found."""

import time
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import delete
from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.store.database import chunks, insert_rows
from recollate.store.memories import PRESENT
from recollate.store.ranking import DAY
from recollate.store.scopes import mark_all_stale
from recollate.store.settings import announce, get_setting, put_setting
from recollate.store.suggestion_tables import StaleScope, State, Suggestion
from recollate.store.tables import Memory, Scope
from recollate.suggest.registry import RULES
from recollate.suggest.rows import Row, rows_for
from recollate.suggest.rule import Fault, Rule
from recollate.suggest.scope_view import ScopeView

Progress = Callable[[int, int], None]  # steps done, and their total

KEPT_DAYS = 90  # once a suggestion is approved or has expired
_LAST_RUN_DAY = "rules_day"
_BATCH_SECONDS = 0.3  # scopes that take less are stored together


def refresh(
    workspace: Workspace,
    progress: Progress | None = None,
    *,
    scope_ids: Collection[str] | None = None,
    only: Collection[str] | None = None,
    models: bool | None = None,
) -> None:
    """Rules read without the write lock. A scope that changes meanwhile stays stale.

    With `only`, just those rules run, and the scopes stay stale for the rest. `models` overrides
    the setting.
    """
    _begin_the_day(workspace)
    rules = [rule for rule in RULES.values() if rule.find and (only is None or rule.name in only)]
    with workspace.reading() as session:
        stale = session.exec(select(StaleScope.scope_id)).all()
    waiting = [each for each in stale if scope_ids is None or each in scope_ids]
    done, total = 0, len(waiting) * len(rules)
    while waiting:
        batch: list[tuple[StaleScope, dict[str, Row]]] = []
        deadline = time.monotonic() + _BATCH_SECONDS
        with workspace.reading() as session:
            guard = workspace.guard(session)
            while waiting and not (batch and time.monotonic() > deadline):
                if (mark := session.get(StaleScope, waiting.pop())) is None:
                    continue  # another process has seen to it
                scope = session.get_one(Scope, mark.scope_id)
                view = ScopeView(session, guard, scope, workspace, models=models)
                faults: list[tuple[Rule, Fault]] = []
                for rule in rules:
                    if progress:
                        view.pulse = partial(progress, done := done + 1, total)
                        view.pulse()
                    assert rule.find is not None
                    faults += ((rule, fault) for fault in rule.find(view))
                batch.append((mark, rows_for(view, faults)))
        with workspace.writing() as session:
            for seen, rows in batch:
                now = session.get(StaleScope, seen.scope_id)
                if now and now.mark == seen.mark:
                    _store(session, seen.scope_id, rows, {rule.name for rule in rules})
                    if only is None:
                        session.delete(now)


def look_at_everything_again(workspace: Workspace) -> None:
    """Some rules go by the date or by a project's code, whose changes we do not see."""
    with workspace.writing() as session:
        mark_all_stale(session)


def is_behind(session: Session) -> bool:
    has_stale = session.exec(select(StaleScope.scope_id).limit(1)).first() is not None
    return has_stale or get_setting(session, _LAST_RUN_DAY) != _today()


def hand_in(session: Session, scope: ScopeView, rule: Rule, faults: Sequence[Fault]) -> list[str]:
    """For a rule with no `find`. Returns the ids of those that are new. Hold the write lock."""
    rows = rows_for(scope, [(rule, fault) for fault in faults])
    query = select(Suggestion).where(col(Suggestion.id).in_(rows))
    return _merge(session, rows, {each.id: each for each in session.exec(query)})


def _begin_the_day(workspace: Workspace) -> None:
    with workspace.reading() as session:
        if get_setting(session, _LAST_RUN_DAY) == _today():
            return
    with workspace.writing() as session:
        put_setting(session, _LAST_RUN_DAY, _today())
        mark_all_stale(session)
        is_over = col(Suggestion.state).in_([State.APPROVED, State.EXPIRED])
        is_old = col(Suggestion.since) < time.time() - KEPT_DAYS * DAY
        session.connection().execute(delete(Suggestion).where(is_over, is_old))


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


def _store(session: Session, scope_id: str, found: dict[str, Row], ran: set[str]) -> None:
    query = select(Suggestion).where(Suggestion.scope_id == scope_id)
    stored = {each.id: each for each in session.exec(query)}
    _merge(session, found, stored)
    # A rejection outlasts its fault, which may be gone only until the next branch switch.
    gone = [
        each
        for each in stored.values()
        if each.id not in found and each.state in (State.PENDING, State.SNOOZED)
    ]
    handed_in = [each for each in gone if RULES[each.rule].find is None]
    revisions = _revisions(session, {key for each in handed_in for key in each.revisions})
    expired = [each for each in gone if each.rule in ran]
    expired += (each for each in handed_in if not each.revisions.items() <= revisions.items())
    for each in expired:
        each.state, each.since, each.until = State.EXPIRED, time.time(), None
    if expired:
        announce(session)


def _merge(session: Session, found: dict[str, Row], stored: dict[str, Suggestion]) -> list[str]:
    """Returns the ids of those that have become pending."""
    fresh: Row = {"state": State.PENDING, "since": time.time()}
    fresh |= {"until": None, "decided_by": None, "change_id": None}
    new = [row | fresh for key, row in found.items() if key not in stored]
    insert_rows(session, Suggestion, new)
    arrived, has_changed = [row["id"] for row in new], bool(new)
    for key in found.keys() & stored.keys():
        each, row = stored[key], found[key]
        if each.state != State.PENDING and not _stays_put_off(each):
            row = row | fresh
            arrived.append(key)
        if any(getattr(each, name) != value for name, value in row.items()):
            each.sqlmodel_update(row)
            has_changed = True
    if has_changed:
        announce(session)
    return arrived


def _stays_put_off(suggestion: Suggestion) -> bool:
    """A rejection that cleared a reason is found again only once that change is reverted."""
    is_rejected = suggestion.state == State.REJECTED and RULES[suggestion.rule].reject is None
    return is_rejected or suggestion.state == State.SNOOZED


def _revisions(session: Session, memory_ids: set[str]) -> dict[str, int]:
    query = select(Memory.id, Memory.revision).where(PRESENT, ~col(Memory.withheld))
    return {
        memory_id: revision
        for ids in chunks(memory_ids)
        for memory_id, revision in session.exec(query.where(col(Memory.id).in_(ids)))
    }
