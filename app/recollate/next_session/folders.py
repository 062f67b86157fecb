"""The folders that a page may ask about: known projects, and what lies in them."""

import os
from collections.abc import Container

from sqlmodel import Session, col, select

from recollate.agents.agent import Machine
from recollate.curate.stand_in import working_folder
from recollate.curate.workspace import Workspace
from recollate.errors import NotFound
from recollate.files.paths import is_storable, is_within, shorten_home
from recollate.store.scopes import all_scopes, path_alias
from recollate.store.tables import Alias, Scope, ScopeKind


def known_folders(session: Session, machine: Machine, scope_id: str | None = None) -> list[str]:
    """Each project's worktrees, and the sub-folders in which an agent has worked."""
    prefix = path_alias("")
    query = select(Alias.value).where(col(Alias.value).startswith(prefix))
    aliases = session.exec(query.where(Alias.scope_id == scope_id) if scope_id else query)
    folders = [alias.removeprefix(prefix) for alias in aliases]
    return sorted(folder for folder in folders if os.path.isdir(folder) and machine.allows(folder))


def session_folders(workspace: Workspace, session: Session) -> dict[str, str]:
    """With a title for each. In a team, every project has one."""
    machine = workspace.machine_in(session)
    titles = {folder: shorten_home(folder) for folder in known_folders(session, machine)}
    for scope in all_scopes(session) if workspace.is_team else ():
        if scope.kind == ScopeKind.PROJECT and (folder := working_folder(machine, scope)):
            titles[folder] = scope.name
    return titles


def folder_of_scope(
    workspace: Workspace, session: Session, scope: Scope, known: Container[str]
) -> str:
    """Its main folder before its others. Empty if it has none of those that are known."""
    if scope.kind != ScopeKind.PROJECT:
        return ""
    machine = workspace.machine_in(session)
    folders = [working_folder(machine, scope), *known_folders(session, machine, scope.id)]
    return next((folder for folder in folders if folder and folder in known), "")


def folder_within(known: Container[str], project: str, below: str) -> str:
    path = os.path.join(project, below.strip().strip("/\\"))
    if project in known and "\0" not in path and is_storable(path):
        folder = os.path.realpath(path)
        if is_within(folder, project) and os.path.isdir(folder):
            return folder
    raise NotFound("That is not a folder in a known project.")


def session_folder(workspace: Workspace, project: str, below: str = "") -> str:
    with workspace.reading() as session:
        return folder_within(session_folders(workspace, session), project, below)
