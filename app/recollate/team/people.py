"""The people of a workspace. Alone there is one, who has no account."""

import time
from collections.abc import Sequence

from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from recollate.curate.catching_up.discovery import discover
from recollate.curate.workspace import Workspace, new_id
from recollate.errors import Conflict, NotFound
from recollate.store.memories import IS_MEMORY, PRESENT
from recollate.store.scopes import USER
from recollate.store.settings import announce
from recollate.store.tables import Memory, Person, Role, Scope, ScopeKind
from recollate.store.team_tables import Invitation, Token
from recollate.team.founding import found_team
from recollate.team.names import checked_name, name_key
from recollate.team.sign_in import end_links_made_by, end_sign_ins


class NameOfTheRemoved(Conflict):
    def __init__(self, name: str) -> None:
        super().__init__(f"The history names an earlier “{name}”. Choose another name.")


def all_people(session: Session) -> Sequence[Person]:
    """With an account, in the order of joining. Also the removed."""
    query = select(Person).where(col(Person.name_key).is_not(None))
    return session.exec(query.order_by(col(Person.joined))).all()


def person_named(session: Session, name: str) -> Person | None:
    return session.exec(select(Person).where(Person.name_key == name_key(name))).first()


def find_person(session: Session, name: str) -> Person:
    person = person_named(session, name)
    if person is None or person.removed is not None:
        raise NotFound(f"Nobody here is called “{name}”. `recollate user list` shows who is.")
    return person


def present_person(session: Session, person_id: str) -> Person:
    person = session.get(Person, person_id)
    if person is None or person.removed is not None:
        raise NotFound("That person is not in this workspace.")
    return person


def free_name(session: Session, given: str) -> str:
    name = checked_name(given)
    if namesake := person_named(session, name):
        if namesake.removed is not None:
            raise NameOfTheRemoved(namesake.name)
        raise Conflict(f"Someone here is already called “{namesake.name}”. Choose another name.")
    return name


def add_person(workspace: Workspace, name: str, role: Role) -> Person:
    """The first one takes the place, and the user-wide scope, of whoever worked alone."""
    checked_name(name)  # before the step that has no way back
    found_team(workspace)
    with workspace.whole.writing() as session:
        first = session.get_one(Person, workspace.owner_id)
        if first.has_account:
            person = new_person(session, name, role)
        else:
            person = _give_account(session, first, free_name(session, name))
    discover(workspace)  # which gives their scope a shared store
    return person


def new_person(session: Session, name: str, role: Role) -> Person:
    person = Person(id=new_id(), name="", role=role, joined=time.time())
    return _give_account(session, person, free_name(session, name))


def bring_back(workspace: Workspace, name: str, role: Role) -> Person:
    """With their user-wide memory. Their password and tokens stay void."""
    with workspace.writing() as session:
        person = person_named(session, name)
        if person is None or person.removed is None:
            raise NotFound(f"Nobody called “{name}” was removed from this workspace.")
        person.removed, person.role = None, role
        announce(session)
    return person


def set_role(workspace: Workspace, person_id: str, role: Role) -> Person:
    with workspace.writing() as session:
        person = present_person(session, person_id)
        if role != Role.OWNER:
            _step_down(session, person)
        person.role = role
        announce(session)
    return person


def remove_person(workspace: Workspace, person_id: str) -> Person:
    """Their changes keep their name, which therefore stays taken."""
    with workspace.writing() as session:
        person = present_person(session, person_id)
        _step_down(session, person)
        person.removed, person.password = time.time(), None
        theirs = col(Token.person_id) == person.id, col(Token.revoked).is_(None)
        session.connection().execute(update(Token).where(*theirs).values(revoked=person.removed))
        end_sign_ins(session, person.id)
    return person


def count_own_memories(session: Session, person_id: str) -> int:
    query = select(func.count()).select_from(Memory).join(Scope).where(PRESENT, IS_MEMORY)
    return session.exec(query.where(Scope.person_id == person_id)).one()


def _step_down(session: Session, person: Person) -> None:
    """Their invitations and password links end, or they could let themselves in again."""
    owners = select(Person.id).where(Person.role == Role.OWNER, col(Person.removed).is_(None))
    if list(session.exec(owners)) == [person.id]:
        raise Conflict(f"{person.name} is the last owner. Make someone else an owner first.")
    session.connection().execute(delete(Invitation).where(col(Invitation.person_id) == person.id))
    end_links_made_by(session, person.id)


def _give_account(session: Session, person: Person, name: str) -> Person:
    person.name, person.name_key = name, name_key(name)
    session.add(person)
    scope = session.exec(select(Scope).where(Scope.person_id == person.id)).first()
    scope = scope or Scope(id=new_id(), kind=ScopeKind.USER, name="", person_id=person.id)
    scope.name = f"{USER}:{name}"
    session.add(scope)
    announce(session)
    return person
