"""Signing in with a password, and setting one."""

from dataclasses import dataclass

from sqlmodel import Session

from recollate import limits
from recollate.curate.workspace import Workspace
from recollate.errors import Forbidden, Invalid, NotFound, Refusal
from recollate.store.settings import announce
from recollate.store.tables import Person, Role
from recollate.team.guessing import Browser, counting_a_guess, new_mark
from recollate.team.names import name_key
from recollate.team.passwords import hash_new_password, verified_hash
from recollate.team.people import person_named, present_person
from recollate.team.sign_in import Kind, end_sign_ins, find, issue, issue_cookie

PASSWORD_LINK_DAYS = 3


class WrongPassword(Refusal):
    code = "unauthorized"

    def __init__(self) -> None:
        super().__init__("The name or the password is wrong.")


@dataclass(frozen=True)
class Entry:
    """What a browser keeps of a sign-in."""

    cookie: str
    mark: str


def sign_in_with_password(
    workspace: Workspace, name: str, password: str, browser: Browser
) -> Entry:
    name = name.strip()
    limits.check_length("name", name, limits.NAME_CHARACTERS)
    with workspace.reading() as session:
        person = person_named(session, name)
    stored = person.password if person else None
    with counting_a_guess(workspace, name_key(name), stored, browser):
        password_hash = verified_hash(stored, password)
        if person is None or password_hash is None:
            raise WrongPassword
    with workspace.writing() as session:
        person = session.get_one(Person, person.id)
        if person.password != stored:  # reset or removed while we were hashing
            raise WrongPassword
        return enter(session, person, password_hash, browser)


def change_password(
    workspace: Workspace, person: Person, current: str, new: str, browser: Browser, cookie: str
) -> Entry:
    """Every sign-in of the person ends, but for this `cookie`."""
    with counting_a_guess(workspace, name_key(person.name), person.password, browser):
        if verified_hash(person.password, current) is None:
            raise Invalid("The current password is wrong.")
    password_hash = hash_new_password(new)
    with workspace.writing() as session:
        stored = present_person(session, person.id)
        if stored.password != person.password:
            raise Invalid("The password has just been changed or reset elsewhere.")
        end_sign_ins(session, person.id, but_cookie=cookie)
        stored.password = password_hash
    return Entry(cookie, new_mark(password_hash))


def reset_password(
    workspace: Workspace, person_id: str, password_hash: str | None = None, *, by: str = ""
) -> str | None:
    """The old one and its sign-ins end now. With no new one, gives the code of a link.

    A link made `by` an owner, and not at the command line, lasts only while they are one.
    """
    with workspace.writing() as session:
        if by and present_person(session, by).role != Role.OWNER:
            raise Forbidden("Only an owner resets a password.")
        present_person(session, person_id).password = password_hash
        end_sign_ins(session, person_id)
        if password_hash:
            return None
        return issue(session, Kind.PASSWORD_LINK, person_id, PASSWORD_LINK_DAYS * 86400, by)


def person_for_link(session: Session, code: str) -> Person:
    if link := find(session, Kind.PASSWORD_LINK, code):
        return present_person(session, link.person_id)
    raise NotFound("This link was used, or has expired. Ask an owner to reset your password.")


def set_password_by_link(workspace: Workspace, code: str, password: str, browser: Browser) -> Entry:
    with workspace.reading() as session:
        person_for_link(session, code)  # a stranger gets neither a hash nor the write lock
    password_hash = hash_new_password(password)
    with workspace.writing() as session:
        person = person_for_link(session, code)
        end_sign_ins(session, person.id)
        return enter(session, person, password_hash, browser)


def enter(session: Session, person: Person, password_hash: str, browser: Browser) -> Entry:
    person.password = password_hash
    announce(session)
    return Entry(issue_cookie(session, person, browser.device), new_mark(password_hash))
