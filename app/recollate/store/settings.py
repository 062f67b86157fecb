"""Small values that belong to the workspace as a whole."""

from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, select

from recollate.store.database import plain_write
from recollate.store.kept_query import KeptQuery
from recollate.store.tables import Setting

CREATED = "created"
SALT = "salt"
DISCOVERY_PROBLEMS = "discovery_problems"
GENERATION = "generation"
RULES_EPOCH = "rules_epoch"  # new whenever the rules have work that the history does not tell of
COUNTERS = GENERATION, RULES_EPOCH  # many a write alters these, and no other setting
_VALUE = KeptQuery(select(Setting.value).where(Setting.name == bindparam("name")), past_sight=True)
_COUNT_UP = (
    "INSERT INTO setting (name, value) VALUES (?, 1) "
    "ON CONFLICT (name) DO UPDATE SET value = value + 1"
)
_DRAW = "INSERT OR REPLACE INTO setting (name, value) VALUES (?, random())"


def get_setting(session: Session, name: str, default: Any = None) -> Any:
    found = _VALUE.values(session, name=name)
    return found[0] if found else default


def put_setting(session: Session, name: str, value: object) -> None:
    session.merge(Setting(name=name, value=value))


def renew_rules_epoch(session: Session) -> None:
    plain_write(session, _DRAW, RULES_EPOCH)


def generation(session: Session) -> int:
    """Goes up whenever something that pages show has changed, in whichever process."""
    return int(get_setting(session, GENERATION, 0))


def announce(session: Session) -> None:
    if session.autoflush:
        session.flush()
    plain_write(session, _COUNT_UP, GENERATION)
