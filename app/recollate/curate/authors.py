"""Who made a change: what is known, never a guess."""

from dataclasses import dataclass

from recollate.agents.registry import DIALECTS
from recollate.store.tables import Source


@dataclass(frozen=True)
class Author:
    name: str
    person_id: str | None = None


RECOLLATE = Author("Recollate")
OUTSIDE = "Outside edit"


def at_console(person_id: str) -> Author:
    return Author("You (Console)", person_id)


def at_command_line(person_id: str) -> Author:
    return Author("Command line", person_id)


def through_api(person_id: str) -> Author:
    return Author("API", person_id)


def outside(source: Source) -> Author:
    agent = DIALECTS[source.dialect].agent
    return Author(f"{OUTSIDE} ({agent})" if agent else OUTSIDE)
