"""A large scope's view, kept from run to run while its memories are only edited in place.

Anything else has the scope read anew: a file that comes, goes or is renamed, an index, an
instruction file, the widest scope, a rating, a setting, a new day.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.curate.workspace import Workspace
from recollate.store.database import last_id, plain_rows
from recollate.store.history import Operation
from recollate.store.kept_query import KeptQuery
from recollate.store.memories import copies_of
from recollate.store.settings import RULES_EPOCH, get_setting
from recollate.store.tables import Change, Memory, Scope, Touch, Use
from recollate.suggest.caches import text_cache
from recollate.suggest.scope_view import ScopeView

log = logging.getLogger(__name__)

WORTH_KEEPING = 1_000  # files
_MOST_EDITS = 200
_LONGEST_REST = 3_000  # seconds: less than agents' reads are on record for
_SINCE: Any = bindparam("since")
_TOUCHED = KeptQuery(select(Touch.memory_key, Touch.scope_id).where(Touch.change_id > _SINCE))
_PURGES = KeptQuery(
    select(Change.id).where(Change.id > _SINCE, Change.operation == Operation.PURGE)
)
_READ = KeptQuery(
    select(Use.memory_key)
    .join(Memory)
    .where(Use.time > _SINCE, col(Memory.scope_id).concat("") == bindparam("scope"))
)
# Rows that a view holds, and that can change with no word to the rules.
_AROUND = (
    "SELECT * FROM scope WHERE id IN (?, ?)",
    "SELECT * FROM source WHERE scope_id IN (?, ?)",
    "SELECT * FROM secondpath WHERE source_id IN (SELECT id FROM source WHERE scope_id IN (?, ?))",
)


@dataclass(frozen=True)
class _Kept:
    view: ScopeView
    grounds: list[object]
    last_change: int
    time: float


@contextmanager
def view_for_a_run(
    workspace: Workspace, session: Session, guard: Guard, scope: Scope, models: bool | None
) -> Iterator[ScopeView]:
    """It is taken out while in use, so no two runs share one, and a stopped run leaves none."""
    view = ScopeView(session, guard, scope, workspace, models=models, is_run=True)
    shelf, started = _shelf(scope.id), time.time()
    if kept := shelf.pop("view", None):
        if _has_followed(kept, view):
            view = kept.view
        else:
            view.handed_down = kept.view.handed_down
        del kept  # or there would be two for a while
    yield view
    if len(view.files) > WORTH_KEEPING:
        shelf["view"] = _Kept(view, _grounds(view), last_id(session, "change"), started)


def was_purged_since(session: Session, change_id: int) -> bool:
    return bool(_PURGES.rows(session, since=change_id))


@text_cache
def _shelf(scope_id: str) -> dict[str, _Kept]:
    return {}


def _grounds(view: ScopeView) -> list[object]:
    rows = (plain_rows(view.session, q, view.scope.id, view.widest_scope_id) for q in _AROUND)
    return [get_setting(view.session, RULES_EPOCH), view.on_disk(), *rows]


def _has_followed(kept: _Kept, today: ScopeView) -> bool:
    view, session = kept.view, today.session
    if view.uses_models or today.uses_models or not view.guard.agrees_with(today.guard):
        return False
    view.go_on_in(session, today.guard, today.workspace)
    if _grounds(view) != kept.grounds or (keys := _changed_keys(kept)) is None:
        return False
    try:
        return view.follow(copies_of(session, keys))
    except Exception:  # the rule whose work it was will meet it again, and tell
        log.debug("A view could not follow an edit", exc_info=True)
        return False


def _changed_keys(kept: _Kept) -> set[int] | None:
    """Of the scope's files that were written or read since. None if more has happened."""
    session, own, widest = kept.view.session, kept.view.scope.id, kept.view.widest_scope_id
    is_recent = 0 <= time.time() - kept.time < _LONGEST_REST
    if not is_recent or was_purged_since(session, kept.last_change):
        return None
    touched = _TOUCHED.rows(session, since=kept.last_change)
    # The widest scope is part of every other, and watches what is forgotten in any.
    if any(scope_id != own and widest in (own, scope_id) for _, scope_id in touched):
        return None
    keys = {key for key, scope_id in touched if scope_id == own}
    keys.update(_READ.values(session, since=kept.time - 60, scope=own))  # some were in flight
    return keys if len(keys) <= _MOST_EDITS else None
