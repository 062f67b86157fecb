"""The people of a workspace. Alone there is one, who has no account."""

import time
import unicodedata

from sqlmodel import Session, select

from recollate.curate.workspace import Workspace, new_id
from recollate.store.scopes import USER
from recollate.store.settings import announce
from recollate.store.tables import Person, Role, Scope, ScopeKind
from recollate.team.founding import found_team


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def add_person(workspace: Workspace, name: str, role: Role) -> Person:
    """The first one takes the place, and the user-wide scope, of whoever worked alone."""
    found_team(workspace)
    with workspace.whole.writing() as session:
        person = session.get_one(Person, workspace.owner_id)
        if person.has_account:
            person = Person(id=new_id(), name=name, role=role, joined=time.time())
            session.add(person)
        person.name, person.name_key = name, name_key(name)
        _name_scope(session, person)
        announce(session)
    return person


def _name_scope(session: Session, person: Person) -> None:
    scope = session.exec(select(Scope).where(Scope.person_id == person.id)).first()
    scope = scope or Scope(id=new_id(), kind=ScopeKind.USER, name="", person_id=person.id)
    scope.name = f"{USER}:{person.name}"
    session.add(scope)
