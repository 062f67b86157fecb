"""Checks on what is handed in as a memory's name, description, type and text."""

from dataclasses import asdict

from sqlalchemy import bindparam
from sqlmodel import select

from recollate import limits
from recollate.curate.writing.plan import Plan
from recollate.errors import Conflict, Invalid, TooLarge
from recollate.files.document import Fields, one_line
from recollate.files.lines import plain
from recollate.files.links import loose_key
from recollate.store.database import only_a_filter
from recollate.store.kept_query import KeptQuery
from recollate.store.memories import IS_MEMORY, PRESENT
from recollate.store.tables import Memory, Source

_LIMITS = {
    "name": limits.NAME_CHARACTERS,
    "description": limits.DESCRIPTION_CHARACTERS,
    "type": limits.TYPE_CHARACTERS,
}

_NAMES = KeptQuery(
    select(Memory.name).where(
        Memory.name_key == bindparam("key"),
        only_a_filter(Memory.source_id == bindparam("source"), PRESENT, IS_MEMORY),
    )
)


class NameTaken(Conflict):
    pass


def checked(wanted: Fields, current: Fields = Fields()) -> Fields:  # noqa: B008
    """What was found on disk past a limit may stay, as long as it is not changed."""
    values: dict[str, str | None] = {}
    for name, value in asdict(wanted).items():
        if value is not None and "\0" in value:
            raise Invalid(f"The {name} holds a NUL character, so it is not text.")
        values[name] = value and plain(value)
        if value is not None and name in _LIMITS:
            values[name] = line = one_line(plain(value))
            if line != getattr(current, name):
                limits.check_length(name, line, _LIMITS[name])
    if len(values["text"] or "") > limits.FILE_BYTES:
        raise TooLarge("The text is larger than 4 MiB, the limit for a memory file.")
    if values["name"] == "":
        raise Invalid("A memory needs a name.")
    return Fields(**values)


def require_free_name(plan: Plan, source: Source, name: str) -> None:
    """Two memories of one name in one folder would make every [[link]] to it a guess."""
    plan.need_whole(source)
    if name in _NAMES.values(plan.session, key=loose_key(name), source=source.id):
        raise NameTaken(f"“{name}” is taken in {source.label}. Edit that memory, or rename yours.")
