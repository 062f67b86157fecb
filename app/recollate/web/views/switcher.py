"""The workspaces to which a page offers to go."""

from contextlib import suppress
from dataclasses import dataclass

from fastapi import Request

from recollate.curate.workspace import DEFAULT, Workspace
from recollate.errors import Refusal
from recollate.web.access import visitor_in_browser
from recollate.web.address import current_prefix
from recollate.web.public import path_of


@dataclass(frozen=True)
class Switcher:
    current: str
    others: dict[str, str]  # addresses by name


def switcher(request: Request) -> Switcher | None:
    """A team always has one, or its coming would tell that another workspace was made."""
    workspace: Workspace = request.app.state.workspace
    others = signed_in_elsewhere(request)
    if not others and not workspace.is_team:
        return None
    return Switcher(workspace.name, {name: home_of(name) for name in others})


def signed_in_elsewhere(request: Request) -> list[str]:
    names = []
    for other in request.app.state.neighbours():
        if other is not request.app.state.workspace:
            with suppress(Refusal):  # it is damaged
                if visitor_in_browser(request, other):
                    names.append(other.name)
    return sorted(names, key=lambda name: (name != DEFAULT, name))


def home_of(name: str) -> str:
    return f"{current_prefix.get()}{path_of(name)}/memories"
