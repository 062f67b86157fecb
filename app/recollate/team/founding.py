"""Turning a workspace into a team's. There is no way back."""

from contextlib import suppress

from sqlalchemy import delete
from sqlmodel import Session, col, select

from recollate.agents.agent import Machine
from recollate.agents.registry import SHARED
from recollate.curate.authors import at_command_line
from recollate.curate.catching_up.discovery import discover
from recollate.curate.empty_projects import drop_empty
from recollate.curate.untrack import untrack
from recollate.curate.workspace import Workspace, new_id
from recollate.store.memories import holds_files
from recollate.store.safekeeping.backups import discard_backups
from recollate.store.scopes import TEAM, mark_all_stale, move_source, team_scope, user_scope
from recollate.store.settings import announce
from recollate.store.suggestion_tables import State, Suggestion, TidyTopic
from recollate.store.tables import (
    AddedFolder,
    Scope,
    ScopeKind,
    Source,
)


def found_team(workspace: Workspace) -> int:
    """How many sources with memory in them left it, since they lie outside its roots."""
    if workspace.is_team:
        return 0
    workspace, left = workspace.whole, 0
    with workspace.writing() as session:
        if team_scope(session) is None:
            session.add(Scope(id=new_id(), kind=ScopeKind.TEAM, name=TEAM))
            machine = workspace.machine_in(session)
            left = _put_away_own_sources(workspace, session, machine)
            _drop_own_projects(session, machine)
            mark_all_stale(session)
            announce(session)
    discover(workspace)
    with suppress(OSError):  # none of them can ever be restored for the team
        discard_backups(workspace.file.path)
    return left


def _put_away_own_sources(workspace: Workspace, session: Session, machine: Machine) -> int:
    """What one person's agents wrote is not the team's to read, and neither is its history."""
    own, left = user_scope(session), 0
    for source in session.exec(select(Source).where(Source.dialect != SHARED.key)).all():
        if not machine.allows(source.path):
            left += holds_files(session, source.id)
            untrack(workspace, session, at_command_line(workspace.owner_id), source)
            move_source(session, source, own.id)
    for added in session.exec(select(AddedFolder)).all():
        if not machine.allows(added.path):
            session.delete(added)
    # They quote those memories. The rules find again what still holds.
    is_stale = col(Suggestion.state) != State.REJECTED
    session.connection().execute(delete(Suggestion).where(is_stale))
    for rejected in session.exec(select(Suggestion)).all():
        rejected.scope_id = own.id
    session.connection().execute(delete(TidyTopic))
    return left


def _drop_own_projects(session: Session, machine: Machine) -> None:
    """Those of which nothing is left. Their names and paths tell what the operator works on."""
    projects = session.exec(select(Scope).where(Scope.kind == ScopeKind.PROJECT)).all()
    drop_empty(session, (s for s in projects if not (s.path and machine.allows(s.path))))
