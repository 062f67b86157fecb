"""Small values that belong to the workspace as a whole."""

from typing import Any

from sqlmodel import Session

from recollate.store.tables import Setting

CREATED = "created"
SALT = "salt"
DISCOVERY_PROBLEMS = "discovery_problems"
_GENERATION = "generation"


def get_setting(session: Session, name: str, default: Any = None) -> Any:
    setting = session.get(Setting, name)
    return default if setting is None else setting.value


def put_setting(session: Session, name: str, value: object) -> None:
    session.merge(Setting(name=name, value=value))


def generation(session: Session) -> int:
    """Goes up whenever something that pages show has changed, in whichever process."""
    return int(get_setting(session, _GENERATION, 0))


def announce(session: Session) -> None:
    put_setting(session, _GENERATION, generation(session) + 1)
