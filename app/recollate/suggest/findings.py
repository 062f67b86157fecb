"""Running the rules over the scopes that changed, and storing what they found."""

import gc
import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import delete
from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.logs import facts
from recollate.store.database import last_id
from recollate.store.ranking import DAY
from recollate.store.scopes import (
    mark_all_stale,
    mark_fresh,
    mark_touched,
    stale_mark,
    stale_scope_ids,
)
from recollate.store.settings import get_setting, put_setting
from recollate.store.suggestion_tables import State, Suggestion
from recollate.store.tables import Scope, StaleScope
from recollate.store.wiping.wipe import is_being_wiped
from recollate.suggest.caches import versions
from recollate.suggest.failures import note_failures
from recollate.suggest.kept_views import view_for_a_run, was_purged_since
from recollate.suggest.registry import RULES
from recollate.suggest.ripples import has_ripples, mark_ripples
from recollate.suggest.rows import Row, rows_for
from recollate.suggest.rule import Fault, Rule
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.storing import differences, store_rows
from recollate.suggest.turns import takes_turns

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]  # steps done, and their total

KEPT_DAYS = 90  # once a suggestion is approved or has expired
_LAST_RUN_DAY = "rules_day"
_BATCH_SECONDS = 0.3  # scopes that take less are stored together
_MOST_STORED_AT_ONCE = 200  # suggestions
_OBJECTS_BETWEEN_COLLECTIONS, _USUAL_THRESHOLD = 100_000, gc.get_threshold()[0]


class _Purged(Exception):
    """The rules let go of the database, since a purge's wipe waits for every reader."""


@dataclass
class _Look:
    """What the rules made of one scope."""

    scope_id: str
    mark: int | None
    rows: dict[str, Row] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # the cause, by rule


_Part = tuple[_Look, list[str], bool]  # some of its suggestions' ids, and whether they are the last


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
    the setting, in every scope, stale or not.
    """
    workspace = workspace.whole
    _begin_the_day(workspace)
    mark_ripples(workspace)
    rules = [rule for rule in RULES.values() if rule.find and (only is None or rule.name in only)]
    with workspace.reading() as session:
        due = stale_scope_ids(session) if models is None else session.exec(select(Scope.id)).all()
    waiting = [each for each in due if scope_ids is None or each in scope_ids]
    run = _Run(workspace, rules, waiting, progress, models, is_whole=only is None)
    with _collecting_seldom():
        while waiting:
            try:
                run.next_batch()
            except _Purged:
                run.pause()


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """The rules make millions of objects that stay, and Python would keep searching them.

    Not so in the console, where the garbage of its requests would pile up meanwhile.
    """
    if takes_turns():
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(_USUAL_THRESHOLD)


@dataclass
class _Run:
    workspace: Workspace
    rules: list[Rule]
    waiting: list[str]
    progress: Progress | None
    models: bool | None
    is_whole: bool

    def __post_init__(self) -> None:
        self._total = len(self.waiting) * len(self.rules)

    def next_batch(self) -> None:
        looks: list[_Look] = []
        self._started = self._last_asked = time.time()
        with self.workspace.reading() as session:
            if is_being_wiped(session, self.workspace.engine):
                raise _Purged
            self._last_change = last_id(session, "change")
            guard = self.workspace.guard(session)
            while self.waiting and not (looks and self._has_taken_long()):
                mark = stale_mark(session, scope_id := self.waiting.pop())
                if mark is not None or self.models is not None:  # else another process saw to it
                    scope = session.get_one(Scope, scope_id)
                    looks.append(_Look(scope_id, mark))
                    with view_for_a_run(self.workspace, session, guard, scope, self.models) as view:
                        self._look(view, looks[-1])
                    versions.make_room()
        for parts in self._writes(looks):
            with self.workspace.writing() as session:
                if self._was_purged(session):  # what they found may quote what is gone now
                    self.waiting += (look.scope_id for look in looks)
                    return
                for part in parts:
                    self._store(session, *part)

    def pause(self) -> None:
        if self.progress:  # which may raise to stop
            self.progress(self._total - len(self.waiting) * len(self.rules) + 1, self._total)
        time.sleep(_BATCH_SECONDS)

    def _writes(self, looks: list[_Look]) -> list[list[_Part]]:
        """Only what differs is stored, and so little at a time that no save waits long."""
        writes: list[list[_Part]] = []
        room = 0
        with self.workspace.reading() as session:
            for look in looks:
                ids = differences(session, look.scope_id, look.rows, self._ran(look))
                for at in range(0, max(len(ids), 1), _MOST_STORED_AT_ONCE):
                    some = ids[at : at + _MOST_STORED_AT_ONCE]
                    if not writes or len(some) > room:
                        writes.append([])
                        room = _MOST_STORED_AT_ONCE
                    writes[-1].append((look, some, at + len(some) == len(ids)))
                    room -= len(some)
        return writes

    def _look(self, view: ScopeView, look: _Look) -> None:
        faults: list[tuple[Rule, Fault]] = []
        done = self._total - (len(self.waiting) + 1) * len(self.rules)
        for step, rule in enumerate(self.rules, done + 1):
            view.pulse = partial(self._pulse, step)
            assert rule.find is not None
            try:
                view.pulse()
                faults += [(rule, fault) for fault in rule.find(view)]
            except _Purged:
                return
            except Refusal as refusal:
                if self.models:
                    raise  # whoever asked for them must hear that they cannot be had
                look.failures[rule.name] = str(refusal)
            except Exception as error:
                log.exception("A rule failed", extra=facts(rule=rule.name))
                # Its message may quote a memory, so it is not stored.
                look.failures[rule.name] = f"{type(error).__name__}, a fault in Recollate."
        look.rows = rows_for(view, faults)

    def _pulse(self, step: int) -> None:
        if self.progress:
            self.progress(step, self._total)
        if abs(time.time() - self._last_asked) > _BATCH_SECONDS:
            self._last_asked = time.time()
            with self.workspace.reading() as today:
                if self._was_purged(today):
                    raise _Purged

    def _store(self, session: Session, look: _Look, ids: list[str], is_last: bool) -> None:
        """Also if the scope has changed since: one that never rests would never get any."""
        now = stale_mark(session, look.scope_id)
        if now is None and self.models is None:
            return  # another process has stored a later look
        if ids:
            store_rows(session, ids, look.rows, self._ran(look), self._started)
        if ids and now not in (None, look.mark):
            mark_touched(session, [look.scope_id])  # a later look may have missed these rows
        if is_last:
            note_failures(session, look.scope_id, [r.name for r in self.rules], look.failures)
            if now == look.mark and self.is_whole:
                mark_fresh(session, look.scope_id)

    def _ran(self, look: _Look) -> set[str]:
        return {rule.name for rule in self.rules} - look.failures.keys()

    def _has_taken_long(self) -> bool:
        return time.time() - self._started > _BATCH_SECONDS

    def _was_purged(self, session: Session) -> bool:
        return was_purged_since(session, self._last_change)


def look_at_everything_again(workspace: Workspace) -> None:
    """Some rules go by the date or by a project's code, whose changes we do not see."""
    with workspace.writing() as session:
        mark_all_stale(session)


def is_behind(session: Session) -> bool:
    has_stale = session.exec(select(StaleScope.scope_id).limit(1)).first() is not None
    return has_stale or get_setting(session, _LAST_RUN_DAY) != _today() or has_ripples(session)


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
