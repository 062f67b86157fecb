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
_RESERVED = ("you", "commandline", "outsideedit", "recollate")
_LONGEST_NAME = 60


def at_console(person_id: str) -> Author:
    return Author("You (Console)", person_id)


def at_command_line(person_id: str) -> Author:
    return Author("Command line", person_id)


def through_api(person_id: str) -> Author:
    return Author("API", person_id)


def mcp_client(name: str) -> Author:
    """A client names itself, so it must not pass for a person or for us."""
    name = " ".join("".join(filter(str.isprintable, name[:_LONGEST_NAME])).split())
    letters = "".join(filter(str.isalpha, name.casefold()))
    is_reserved = letters.startswith(_RESERVED) or letters == "api" or not name.isascii()
    return Author(f"MCP client {name}".strip() if is_reserved or not name else name)


def outside(source: Source) -> Author:
    agent = DIALECTS[source.dialect].agent
    return Author(f"{OUTSIDE} ({agent})" if agent else OUTSIDE)
