"""Where the shared store keeps each scope, and a restore its copies."""

import os

from recollate.agents.agent import Place, Preference
from recollate.agents.registry import SHARED
from recollate.curate.workspace import Workspace
from recollate.files.disk import digest
from recollate.store.tables import Scope, ScopeKind

_AUDIENCE = "Every connected agent gets it through Recollate's tools."


def shared_place(workspace: Workspace, scope: Scope) -> Place:
    if scope.kind == ScopeKind.USER:
        folder = ["users", str(scope.person_id)]
    elif scope.kind == ScopeKind.TEAM:
        folder = ["team"]
    else:
        folder = ["projects", scope.id]
    path = os.path.join(workspace.folder, "memory", *folder)
    return Place(path, SHARED, "Shared store", _AUDIENCE, None, None, Preference.SHARED_STORE)


def restored_folder(workspace: Workspace, origin: str, dialect_key: str) -> str:
    name = digest(f"{dialect_key}:{origin}".encode())[:12]
    return str(workspace.folder / "restored" / name)
