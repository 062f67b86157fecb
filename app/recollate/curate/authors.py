"""Who made a change: what is known, never a guess."""

from dataclasses import dataclass

from recollate.agents.registry import DIALECTS
from recollate.store.tables import Person, Source


@dataclass(frozen=True)
class Author:
    name: str
    person_id: str | None = None  # None for an agent, also for one with a person's token
    token_id: str | None = None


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


def signed_in(person: Person) -> Author:
    return Author(person.name, person.id) if person.has_account else at_console(person.id)


def with_token(person: Person, token_id: str) -> Author:
    name = f"{person.name} (API)" if person.has_account else through_api(person.id).name
    return Author(name, person.id, token_id)


def agent_of(person: Person, client: str, token_id: str | None = None) -> Author:
    """In a team, each person's agents are told apart, and none can pass for a person."""
    name = mcp_client(client).name
    return Author(f"{name} ({person.name})" if person.has_account else name, None, token_id)


def mcp_client(name: str) -> Author:
    """A client names itself, so it must not pass for a person or for us."""
    name = " ".join("".join(filter(str.isprintable, name[:_LONGEST_NAME])).split())
    letters = "".join(filter(str.isalpha, name.casefold()))
    is_reserved = letters.startswith(_RESERVED) or letters == "api" or not name.isascii()
    return Author(f"MCP client {name}".strip() if is_reserved or not name else name)


def outside(source: Source) -> Author:
    agent = DIALECTS[source.dialect].agent
    return Author(f"{OUTSIDE} ({agent})" if agent else OUTSIDE)
