"""What a new database starts with."""

import secrets
import time

from sqlmodel import Session

from recollate.store import settings
from recollate.store.scopes import USER
from recollate.store.tables import Person, Scope, ScopeKind


def new_id() -> str:
    return secrets.token_hex(6)


def add_owner(session: Session, person_id: str | None = None) -> str:
    owner = Person(id=person_id or new_id(), name="You")
    session.add(owner)
    session.flush()
    session.add(Scope(id=new_id(), kind=ScopeKind.USER, name=USER, person_id=owner.id))
    add_first_settings(session)
    return owner.id


def add_first_settings(session: Session) -> None:
    settings.put_setting(session, settings.CREATED, time.time())
    settings.put_setting(session, settings.SALT, secrets.token_hex(16))
