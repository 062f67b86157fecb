"""Who is asking. Pages want a browser's sign-in; the JSON API also takes the owner's token."""

import hashlib
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from recollate.curate import authors
from recollate.curate.authors import Author
from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.team.sign_in import person_for_cookie, person_for_token

_BEARER = HTTPBearer(auto_error=False, description="The value of RECOLLATE_TOKEN on the server")


class NotSignedIn(Refusal):
    code = "unauthorized"


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


CurrentWorkspace = Annotated[Workspace, Depends(_workspace)]


def cookie_name(workspace: Workspace, purpose: str = "sign_in") -> str:
    """Browsers share cookies across ports, so each workspace has names of its own."""
    return f"recollate_{purpose}_{hashlib.sha256(workspace.owner_id.encode()).hexdigest()[:8]}"


def browser_author(request: Request, workspace: CurrentWorkspace) -> Author:
    cookie = request.cookies.get(cookie_name(workspace))
    if cookie and (person_id := person_for_cookie(workspace, cookie)):
        return authors.at_console(person_id)
    raise NotSignedIn("You are not signed in. Run `recollate link`, and open the link it prints.")


def any_author(
    request: Request,
    workspace: CurrentWorkspace,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
) -> Author:
    if bearer is None and cookie_name(workspace) in request.cookies:
        return browser_author(request, workspace)
    if bearer and (person_id := person_for_token(workspace, bearer.credentials)):
        return authors.through_api(person_id)
    raise NotSignedIn(
        "Send `Authorization: Bearer …` with the RECOLLATE_TOKEN that the server was started with."
    )


async def refuse_writes_if_read_only(request: Request, workspace: CurrentWorkspace) -> None:
    """Before a form is judged, so that the answer gives the reason that matters."""
    if request.method not in ("GET", "HEAD"):
        workspace.require_writable()


CurrentAuthor = Annotated[Author, Depends(any_author)]
BrowserAuthor = Annotated[Author, Depends(browser_author)]
