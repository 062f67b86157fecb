"""A team that nobody can run yet, and the command that mends it."""

import os

from sqlmodel import Session, col, select

from recollate.curate.workspace import DEFAULT
from recollate.store.scopes import team_scope
from recollate.store.tables import Person, Role


def lacks_owner(session: Session) -> bool:
    owners = select(Person).where(Person.role == Role.OWNER, col(Person.removed).is_(None))
    return team_scope(session) is not None and not any(p.has_account for p in session.exec(owners))


def first_owner_command(workspace_name: str) -> str:
    return operators_command("user add NAME", workspace_name)


def operators_command(words: str, workspace_name: str) -> str:
    """RECOLLATE_COMMAND is how the operator reaches this install, as from outside a container."""
    program = os.environ.get("RECOLLATE_COMMAND", "").strip() or "recollate"
    option = "" if workspace_name == DEFAULT else f" --workspace {workspace_name}"
    return f"{program} {words}{option}"
