"""The settings that a person can change."""

from dataclasses import dataclass

from sqlmodel import Session

from recollate.agents.registry import SHARED
from recollate.curate.workspace import Workspace
from recollate.errors import Invalid, NotFound
from recollate.store.settings import announce, get_setting, put_setting
from recollate.store.tables import Source

AGENTS_ENABLED = "agents.enabled"
INDEX_BUDGET = "agents.index_budget"
LEAST_BUDGET, MOST_BUDGET = 256, 1024 * 1024
_SWITCH = {"true": True, "on": True, "yes": True, "1": True}
_SWITCH |= {"false": False, "off": False, "no": False, "0": False}


@dataclass(frozen=True)
class Preference:
    default: bool | int
    meaning: str


PREFERENCES = {
    AGENTS_ENABLED: Preference(False, "Whether agents' tools and hooks may use the memory."),
    INDEX_BUDGET: Preference(24 * 1024, "Bytes of described lines in the index that agents get."),
}


def get_preference(session: Session, name: str) -> bool | int:
    value: bool | int = get_setting(session, name, _known(name).default)
    return value


def agents_enabled(session: Session) -> bool:
    return bool(get_preference(session, AGENTS_ENABLED))


def set_preference(workspace: Workspace, name: str, written: str) -> bool | int:
    workspace.require_writable()
    value = parse_switch(written) if isinstance(_known(name).default, bool) else _bytes(written)
    with workspace.writing() as session:
        put_setting(session, name, value)
        announce(session)
    return value


def share_source(workspace: Workspace, source_id: int, is_shared: bool) -> Source:
    """Whether the tools reach an agent's own folder."""
    workspace.require_writable()
    with workspace.writing() as session:
        source = session.get(Source, source_id)
        if source is None:
            raise NotFound("There is no such source.")
        if source.dialect == SHARED.key:
            raise Invalid(
                f"The shared store exists for the tools. {AGENTS_ENABLED} turns them off."
            )
        source.is_shared = is_shared
        announce(session)
    return source


def parse_switch(written: str) -> bool:
    if (value := _SWITCH.get(written.strip().lower())) is None:
        raise Invalid("Give true or false.")
    return value


def _bytes(written: str) -> int:
    digits = written.strip().replace(",", "").replace("_", "")
    is_number = digits.isascii() and digits.isdecimal() and len(digits) < 10
    if not is_number or not LEAST_BUDGET <= int(digits) <= MOST_BUDGET:
        raise Invalid(f"Give a number of bytes from {LEAST_BUDGET} to {MOST_BUDGET:,}.")
    return int(digits)


def _known(name: str) -> Preference:
    if name not in PREFERENCES:
        raise NotFound(f"There is no such setting. There are: {', '.join(PREFERENCES)}.")
    return PREFERENCES[name]
