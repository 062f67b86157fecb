"""Who is asking, whether they may, and the workspace as they see it."""

import hashlib
from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, FastAPI, Request
from fastapi.routing import iter_route_contexts
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from recollate.curate.authors import Author
from recollate.curate.workspace import DEFAULT, Workspace
from recollate.errors import Forbidden, NotFound, Refusal
from recollate.store.tables import Person, Role
from recollate.team.sign_in import visitor_for_cookie
from recollate.team.tokens import count_request, visitor_for_token
from recollate.team.visitor import Visitor
from recollate.web.public import path_of
from recollate.web.rights import RULES, Door, Rule

_BEARER = HTTPBearer(
    auto_error=False, description="From `recollate token create --script`, or RECOLLATE_TOKEN"
)


class NotSignedIn(Refusal):
    code = "unauthorized"


class NeedsPassword(NotSignedIn):
    def __init__(self) -> None:
        super().__init__("You are not signed in, or your sign-in has ended.")


def cookie_name(workspace: Workspace, purpose: str = "sign_in") -> str:
    """Browsers share cookies across ports, so each workspace has names of its own."""
    # A copy of a workspace has the same owner.
    whose = workspace.owner_id + path_of(workspace.name)
    return f"recollate_{purpose}_{hashlib.sha256(whose.encode()).hexdigest()[:8]}"


def note_rules(app: FastAPI) -> None:
    """Call once all routes are in. A route does not know the prefixes in front of its path."""
    app.state.rules = {
        (method, route.endpoint): RULES.get(f"{method} {route.path}")
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ()
    }


def admit(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> None:
    """Every route depends on this, and it runs before a form is judged."""
    rule: Rule | None = request.app.state.rules[request.method, request.scope["endpoint"]]
    if rule is None:
        raise Forbidden("No rule says who may use this address.")
    if rule.door == Door.OPEN:
        return
    workspace: Workspace = request.app.state.workspace
    has_cookie = bearer is None and any(
        cookie_name(each) in request.cookies for each in _sharing_sign_ins(request, workspace)
    )
    if rule.door == Door.BROWSER or (rule.door == Door.API and has_cookie):
        visitor = in_browser(request, workspace)
    else:
        visitor = with_token(workspace, bearer.credentials if bearer else "")
    request.state.visitor = visitor  # before a refusal, so that the log says whose it was
    rule.admit(visitor, workspace)
    if request.method not in ("GET", "HEAD"):
        workspace.require_writable()
        if visitor.token and visitor.token.read_only:  # even where a viewer may, as to comment
            raise Forbidden(visitor.why_read_only)
    request.state.workspace = visitor.view_of(workspace, as_agent=rule.door == Door.TOOLS)


def sign_in_cookie(request: Request, workspace: Workspace) -> str:
    return request.cookies.get(cookie_name(workspace), "")


def visitor_in_browser(request: Request, workspace: Workspace) -> Visitor | None:
    for granting, visitor in sign_ins(request, workspace):
        if granting.name == workspace.name:
            return visitor
        with workspace.whole.reading() as session:
            return Visitor(session.get_one(Person, workspace.owner_id), Role.OWNER)
    return None


def sign_ins(request: Request, workspace: Workspace) -> Iterator[tuple[Workspace, Visitor]]:
    """Those of this browser that let it into the workspace, each with where it was made."""
    for each in _sharing_sign_ins(request, workspace):
        cookie = sign_in_cookie(request, each)
        if cookie and (visitor := visitor_for_cookie(each, cookie)):
            yield each, visitor


def _sharing_sign_ins(request: Request, workspace: Workspace) -> Iterator[Workspace]:
    """Whoever is signed in to one workspace without accounts owns the machine, and so them all."""
    yield workspace
    for other in () if workspace.is_team else request.app.state.neighbours():
        if other.name != workspace.name and sign_in_cookie(request, other) and _is_alone(other):
            yield other


def _is_alone(workspace: Workspace) -> bool:
    try:
        return not workspace.is_team
    except Refusal:  # its damage is no other's concern
        return False


def in_browser(request: Request, workspace: Workspace) -> Visitor:
    if visitor := visitor_in_browser(request, workspace):
        return visitor
    if workspace.is_team:
        raise NeedsPassword
    option = "" if workspace.name == DEFAULT else f" --workspace {workspace.name}"
    command = f"recollate link{option}"
    raise NotSignedIn(f"You are not signed in. Run `{command}`, and open the link it prints.")


def with_token(workspace: Workspace, secret: str) -> Visitor:
    if secret and (visitor := visitor_for_token(workspace, secret)) and visitor.token:
        count_request(workspace, visitor.token)
        return visitor
    raise NotSignedIn(
        "Send `Authorization: Bearer …` with a token of this workspace that is not revoked, or "
        "with the RECOLLATE_TOKEN that the server was started with."
    )


async def require_account(request: Request) -> None:
    if not (await _visitor(request)).person.has_account:
        raise NotFound("This workspace has no accounts. `recollate user add NAME` makes the first.")


async def _whole_workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.state.workspace
    return workspace


async def _visitor(request: Request) -> Visitor:
    visitor: Visitor = request.state.visitor
    return visitor


async def _author(request: Request) -> Author:
    return (await _visitor(request)).author


WholeWorkspace = Annotated[Workspace, Depends(_whole_workspace)]  # for those not yet signed in
CurrentWorkspace = Annotated[Workspace, Depends(_workspace)]
CurrentVisitor = Annotated[Visitor, Depends(_visitor)]
CurrentAuthor = Annotated[Author, Depends(_author)]
