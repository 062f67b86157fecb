"""Where the shared store keeps each scope."""

from recollate.agents.agent import Place, Preference
from recollate.agents.registry import SHARED
from recollate.curate.workspace import Workspace
from recollate.store.tables import Scope, ScopeKind

_AUDIENCE = "Every connected agent gets it through Recollate's tools."


def shared_place(workspace: Workspace, scope: Scope) -> Place:
    if scope.kind == ScopeKind.USER:
        folder = workspace.folder / "memory" / "users" / str(scope.person_id)
    elif scope.kind == ScopeKind.TEAM:
        folder = workspace.folder / "memory" / "team"
    else:
        folder = workspace.folder / "memory" / "projects" / scope.id
    return Place(
        str(folder), SHARED, "Shared store", _AUDIENCE, None, None, Preference.SHARED_STORE
    )
