"""Signing in: a short-lived link, used once, is traded for a lasting cookie."""

import time

from sqlalchemy import delete
from sqlmodel import Session, col

from recollate.curate.workspace import Workspace
from recollate.store.tables import Person, Role, SignIn
from recollate.team.digests import digest_of, new_secret
from recollate.team.visitor import Visitor

LINK_SECONDS = 10 * 60
COOKIE_SECONDS = 90 * 24 * 3600
_LINK, _COOKIE = "link", "cookie"


def new_link_code(workspace: Workspace, person_id: str | None = None) -> str:
    with workspace.writing() as session:
        session.connection().execute(delete(SignIn).where(col(SignIn.expires) < time.time()))
        return _issue(session, _LINK, person_id or workspace.owner_id, LINK_SECONDS)


def trade_link_code(workspace: Workspace, code: str) -> str | None:
    """The cookie's value. None for a code that is unknown, used or expired."""
    with workspace.reading() as session:
        if _find(session, _LINK, code) is None:
            return None  # without the write lock, which a stranger must not be able to hold
    with workspace.writing() as session:
        link = _find(session, _LINK, code)
        if link is None:
            return None
        session.delete(link)
        return _issue(session, _COOKIE, link.person_id, COOKIE_SECONDS)


def visitor_for_cookie(workspace: Workspace, cookie: str) -> Visitor | None:
    with workspace.reading() as session:
        sign_in = _find(session, _COOKIE, cookie)
        person = session.get_one(Person, sign_in.person_id) if sign_in else None
    return Visitor(person, Role(person.role)) if person and person.removed is None else None


def sign_out(workspace: Workspace, cookie: str) -> None:
    with workspace.writing() as session:
        if sign_in := _find(session, _COOKIE, cookie):
            session.delete(sign_in)


def _issue(session: Session, kind: str, person_id: str, seconds: int) -> str:
    secret = new_secret()
    expires = time.time() + seconds
    session.add(SignIn(digest=digest_of(secret), kind=kind, person_id=person_id, expires=expires))
    return secret


def _find(session: Session, kind: str, secret: str) -> SignIn | None:
    sign_in = session.get(SignIn, digest_of(secret))
    return sign_in if sign_in and sign_in.kind == kind and sign_in.expires > time.time() else None
