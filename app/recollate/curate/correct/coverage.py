"""Which copies a correction takes in by itself. All others are only offered."""

import os
from dataclasses import dataclass

from recollate.agents.loading.registry import LOADERS, load_context
from recollate.curate.instructions import look_into
from recollate.curate.workspace import Workspace
from recollate.store.scopes import find_scope, user_scope
from recollate.store.tables import Memory, Scope, ScopeKind


@dataclass(frozen=True)
class Coverage:
    folder: str  # in which the next sessions are checked
    project_id: str | None  # None for a fact that holds in every project
    scope_ids: tuple[str, ...] | None  # None for all
    real_paths: tuple[str, ...] = ()  # of what loads in the folder, whichever scope it has

    def covers(self, memory: Memory) -> bool:
        return self.covers_scope(memory.scope_id) or memory.real_path in self.real_paths

    def covers_scope(self, scope_id: str) -> bool:
        return self.scope_ids is None or scope_id in self.scope_ids


def coverage_for(
    workspace: Workspace,
    scope: str | None = None,
    *,
    everywhere: bool = False,
    folder: str | None = None,
) -> Coverage:
    """A project takes in user-wide files too. Without `scope`, it is that of `folder`."""
    chosen: Scope | None = None
    with workspace.reading() as session:
        user_id = user_scope(session).id
        if scope:
            chosen = find_scope(session, scope)
    if chosen and chosen.kind == ScopeKind.PROJECT:
        folder = chosen.path if chosen.path and os.path.isdir(chosen.path) else None
    if folder is None:
        folder, here = workspace.machine.home, user_id
    else:
        here = look_into(workspace, folder).id
    folder, scope_id = os.path.realpath(folder), chosen.id if chosen else here
    if everywhere or scope_id == user_id:
        return Coverage(folder, None, None if everywhere else (user_id,))
    contexts = [
        load_context(kind, workspace.machine, folder) for kind in LOADERS if here != user_id
    ]
    loaded = sorted({path for context in contexts for path in context.seen})
    return Coverage(folder, scope_id, (scope_id, user_id), tuple(loaded))
