"""Leading each request to its workspace: the default one at the root, the others at /w/NAME."""

from urllib.parse import quote

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recollate.curate.workspace_folders import DEFAULT, is_name
from recollate.errors import Invalid, NotFound, Refusal, Unavailable
from recollate.suggest.turns import begin_request
from recollate.team.tokens import visitor_for_token
from recollate.web.address import current_prefix, current_root
from recollate.web.gate import Gate
from recollate.web.hosted import STAND_IN, Hosted
from recollate.web.hosting import Hosting
from recollate.web.public import PublicUrl, path_of
from recollate.web.refusals import refuse
from recollate.web.rights import RULES


def require_distinct_prefix(public: PublicUrl | None) -> None:
    """Or it could not be told whether the proxy has taken it off."""
    first = public.prefix.split("/")[1] if public and public.prefix else None
    if first in {"w", "static", *(route.split("/")[1] for route in RULES)}:
        raise Invalid(
            f"The public address's path cannot start with /{first}, which is one of the console's "
            "own. Choose another, such as /recollate."
        )


async def _ahead_of_the_rules(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    async def send_and_end(message: Message) -> None:
        await send(message)
        if message["type"] == "http.response.body":  # a stream stays open, with little to do
            end()

    end = begin_request()
    try:
        await app(scope, receive, send_and_end)
    finally:
        end()


class Site:
    def __init__(self, hosting: Hosting) -> None:
        self._hosting = hosting
        self._public = hosting.serving.public
        self._prefix = self._public.prefix if self._public else ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name, path = self._split(scope["path"])
        root = self._prefix + path_of(name)
        scope.update(root_path=root, path=root + path, raw_path=quote(root + path).encode())
        if self._public and self._public.scheme == "https":
            scope["scheme"] = "https"
        # Each request has a task, and with it these variables, to itself.
        current_prefix.set(self._prefix)
        try:
            app: ASGIApp = (await self._hosted(name, Request(scope))).app
            current_root.set(root)
        except Refusal as refusal:
            current_root.set(self._prefix)
            app = Gate(refuse(Request(scope), refusal), self._hosting.serving.hosts, self._public)
        await _ahead_of_the_rules(app, scope, receive, send)

    def _split(self, path: str) -> tuple[str, str]:
        """The workspace's name, and the path within it. A proxy may have taken the prefix off."""
        if f"{path}/".startswith(f"{self._prefix}/"):
            path = path.removeprefix(self._prefix)
        name, _, within = path.removeprefix("/w/").partition("/")
        if path.startswith("/w/") and is_name(name.lower()):
            return name.lower(), f"/{within}"
        return DEFAULT, path or "/"

    async def _hosted(self, name: str, request: Request) -> Hosted:
        unknown = NotFound(f"There is no workspace “{name}”.")
        is_known = self._hosting.knows(name)
        if not is_known and not await run_in_threadpool(self._hosting.has_team):
            raise unknown
        hosted = await self._hosting.find(name if is_known else STAND_IN)
        if hosted is None:
            raise Unavailable(
                "This workspace cannot be opened. "
                "On the server, `recollate workspace list` says why."
            )
        if is_known:
            return hosted
        # RECOLLATE_TOKEN opens every workspace, and what it saved in the stand-in would be lost.
        secret = request.headers.get("authorization", "").partition(" ")[2].strip()
        if await run_in_threadpool(visitor_for_token, hosted.workspace, secret) is not None:
            raise unknown
        return hosted
