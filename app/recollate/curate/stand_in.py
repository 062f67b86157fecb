"""Most of a team's projects have no folder on its server. An empty one stands in for it."""

import os

from sqlmodel import Session

from recollate.agents.agent import Machine
from recollate.curate.workspace import Workspace
from recollate.store.tables import Scope


def working_folder(machine: Machine, project: Scope) -> str | None:
    """In which a session of that project is worked out."""
    if project.path and os.path.isdir(project.path) and machine.allows(project.path):
        return project.path
    if machine.roots is None:  # one person's workspace
        return None
    os.makedirs(folder := os.path.join(machine.home, project.id), exist_ok=True)
    return folder


def stands_in_for(workspace: Workspace, session: Session, folder: str) -> Scope | None:
    home, name = os.path.split(folder)
    is_one = workspace.is_team and home == workspace.machine_in(session).home
    return session.get(Scope, name) if is_one else None
