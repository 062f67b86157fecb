"""Which copies a correction takes in by itself. All others are only offered."""

import os
from dataclasses import dataclass

from recollate.agents.loading.registry import LOADERS, load_context
from recollate.curate.instructions import look_into
from recollate.curate.stand_in import working_folder
from recollate.curate.workspace import Workspace
from recollate.store.scopes import find_scope, user_scope, widest_scope_id
from recollate.store.tables import Memory, ScopeKind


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
    """A project takes in the wider scopes too. Without `scope`, it is that of `folder`."""
    with workspace.reading() as session:
        wide_ids = tuple(dict.fromkeys((user_scope(session).id, widest_scope_id(session))))
        chosen = find_scope(session, scope) if scope else None
        machine = workspace.machine_in(session)
    if chosen and chosen.kind == ScopeKind.PROJECT:
        folder = working_folder(machine, chosen)
    elif folder and not machine.allows(folder):
        folder = None
    here = look_into(workspace, folder).id if folder and machine.allows(folder) else wide_ids[-1]
    folder, scope_id = os.path.realpath(folder or machine.home), chosen.id if chosen else here
    if everywhere or scope_id in wide_ids or (chosen and chosen.kind != ScopeKind.PROJECT):
        return Coverage(folder, None, None if everywhere else (scope_id,))
    contexts = [load_context(kind, machine, folder) for kind in LOADERS if here not in wide_ids]
    loaded = sorted({path for context in contexts for path in context.seen})
    return Coverage(folder, scope_id, (scope_id, *wide_ids), tuple(loaded))
