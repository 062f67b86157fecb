"""What a browser tells of itself when it signs in, and the cookies that it then keeps."""

from fastapi import Request, Response

from recollate.curate.workspace import Workspace
from recollate.team.accounts import Entry
from recollate.team.guessing import Browser
from recollate.team.sign_in import TEAM_COOKIE_SECONDS
from recollate.web.access import cookie_name
from recollate.web.address import current_prefix, url
from recollate.web.public import PublicUrl

_MARK_SECONDS = 365 * 24 * 3600
# The first that matches counts: Edge also says Chrome, which also says Safari.
_PROGRAMS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "Firefox/": "Firefox",
    "FxiOS/": "Firefox",
    "Chrome/": "Chrome",
    "CriOS/": "Chrome",
    "Safari/": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Macintosh": "macOS",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


def browser_of(request: Request, workspace: Workspace) -> Browser:
    agent = request.headers.get("user-agent", "")
    program = next((name for sign, name in _PROGRAMS.items() if sign in agent), "A browser")
    system = next((name for sign, name in _SYSTEMS.items() if sign in agent), None)
    return Browser(
        address=request.client.host if request.client else "",
        device=f"{program} on {system}" if system else program,
        mark=request.cookies.get(cookie_name(workspace, "known"), ""),
        root=url(""),
    )


def keep_entry(
    request: Request, response: Response, workspace: Workspace, entry: Entry
) -> Response:
    keep_cookie(request, response, cookie_name(workspace), entry.cookie, TEAM_COOKIE_SECONDS)
    keep_cookie(request, response, cookie_name(workspace, "known"), entry.mark, _MARK_SECONDS)
    return response


def keep_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    """Lax, so that a link in a chat opens signed in. The gate refuses other sites' writes."""
    is_https = _origin(request).startswith("https:")
    path = current_prefix.get() or "/"  # not the workspace's: the switcher reads the others' too
    response.set_cookie(
        name, value, seconds, path=path, httponly=True, secure=is_https, samesite="lax"
    )


def link_to(request: Request, path: str) -> str:
    """A whole address, to be sent to someone else."""
    public: PublicUrl | None = request.app.state.public
    return (public.origin if public else _origin(request)) + url(path)


def _origin(request: Request) -> str:
    """The browser knows of TLS that a proxy does not mention. The gate has checked its word."""
    return request.headers.get("origin") or f"{request.url.scheme}://{request.url.netloc}"
