"""Sign-ins: the cookies that browsers hold, and the single-use links that lead to one."""

import time
from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import bindparam, delete
from sqlmodel import Session, col, select

from recollate import logs
from recollate.curate.workspace import Workspace
from recollate.errors import NotFound
from recollate.store.kept_query import KeptQuery
from recollate.store.settings import announce
from recollate.store.tables import Person, Role, SignIn
from recollate.team.digests import digest_of, new_secret
from recollate.team.last_use import note_use
from recollate.team.visitor import Visitor

LINK_SECONDS = 10 * 60
COOKIE_SECONDS = 90 * 24 * 3600
TEAM_COOKIE_SECONDS = 30 * 24 * 3600
_CLOCK_SLACK_SECONDS = 60
_BY_DIGEST = KeptQuery(select(SignIn).where(SignIn.digest == bindparam("digest")))
_PERSON = KeptQuery(select(Person).where(Person.id == bindparam("id")))


class Kind(StrEnum):
    LINK = "link"
    PASSWORD_LINK = "password"
    COOKIE = "cookie"


def new_link_code(workspace: Workspace, person_id: str | None = None) -> str:
    with workspace.writing() as session:
        return issue(session, Kind.LINK, person_id or workspace.owner_id, LINK_SECONDS)


def trade_link_code(workspace: Workspace, code: str, device: str = "") -> str | None:
    """The cookie's value. None for a code that is unknown, used or expired."""
    with workspace.reading() as session:
        if find(session, Kind.LINK, code) is None:
            return None  # without the write lock, which a stranger must not be able to hold
    with workspace.writing() as session:
        link = find(session, Kind.LINK, code)
        if link is None:
            return None
        session.delete(link)
        return issue_cookie(session, session.get_one(Person, link.person_id), device)


def visitor_for_cookie(workspace: Workspace, cookie: str) -> Visitor | None:
    with workspace.reading() as session:
        found = _BY_DIGEST.copies(session, SignIn, digest=digest_of(cookie))
        if (sign_in := _if_valid(found[0] if found else None, Kind.COOKIE)) is None:
            return None
        [person] = _PERSON.copies(session, Person, id=sign_in.person_id)
    if person.removed is not None:
        return None
    if person.has_account:
        note_use(workspace, sign_in)
    return Visitor(person, Role(person.role))


def sign_out(workspace: Workspace, cookie: str) -> None:
    with workspace.writing() as session:
        if sign_in := find(session, Kind.COOKIE, cookie):
            session.delete(sign_in)
            announce(session)  # the event streams then look at their sign-ins


def sign_ins_of(session: Session, person_id: str) -> Sequence[SignIn]:
    query = select(SignIn).where(
        SignIn.person_id == person_id, SignIn.kind == Kind.COOKIE, SignIn.expires > time.time()
    )
    return session.exec(query.order_by(col(SignIn.last_used).desc())).all()


def revoke_sign_in(workspace: Workspace, person_id: str, digest: str) -> None:
    with workspace.writing() as session:
        sign_in = session.get(SignIn, digest)
        if sign_in is None or sign_in.person_id != person_id:
            raise NotFound("That sign-in has already ended.")
        session.delete(sign_in)
        announce(session)


def end_sign_ins(session: Session, person_id: str, *, but_cookie: str = "") -> None:
    """Their links too."""
    theirs = col(SignIn.person_id) == person_id, col(SignIn.digest) != digest_of(but_cookie)
    session.connection().execute(delete(SignIn).where(*theirs))
    announce(session)


def end_links_made_by(session: Session, owner_id: str) -> None:
    theirs = col(SignIn.kind) == Kind.PASSWORD_LINK, col(SignIn.device) == owner_id
    session.connection().execute(delete(SignIn).where(*theirs))


def issue_cookie(session: Session, person: Person, device: str) -> str:
    logs.note(signed_in=person.id)
    seconds = TEAM_COOKIE_SECONDS if person.has_account else COOKIE_SECONDS
    return issue(session, Kind.COOKIE, person.id, seconds, device)


def issue(session: Session, kind: Kind, person_id: str, seconds: int, device: str = "") -> str:
    secret, now = new_secret(), time.time()
    session.connection().execute(delete(SignIn).where(col(SignIn.expires) < now))
    session.add(
        SignIn(
            digest=digest_of(secret),
            kind=kind,
            person_id=person_id,
            expires=now + seconds,
            device=device,
            created=now,
            last_used=now,
        )
    )
    return secret


def find(session: Session, kind: Kind, secret: str) -> SignIn | None:
    return _if_valid(session.get(SignIn, digest_of(secret)), kind)


def _if_valid(sign_in: SignIn | None, kind: Kind) -> SignIn | None:
    if sign_in is None or sign_in.kind != kind or sign_in.expires <= (now := time.time()):
        return None
    # A link would last longer by as much as the clock was set back.
    is_yet_to_come = (sign_in.created or 0) > now + _CLOCK_SLACK_SECONDS
    return None if is_yet_to_come and kind != Kind.COOKIE else sign_in
