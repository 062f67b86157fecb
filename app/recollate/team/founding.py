"""Turning a workspace into a team's. There is no way back."""

from recollate.curate.workspace import Workspace, new_id
from recollate.store.scopes import TEAM, mark_all_stale, team_scope
from recollate.store.settings import announce
from recollate.store.tables import Scope, ScopeKind


def found_team(workspace: Workspace) -> int:
    """How many sources left it, since they lie outside its roots."""
    if workspace.is_team:
        return 0
    with workspace.whole.writing() as session:
        if team_scope(session) is None:
            session.add(Scope(id=new_id(), kind=ScopeKind.TEAM, name=TEAM))
            mark_all_stale(session)
            announce(session)
    return 0
