"""`/mcp`: the tools over streamable HTTP, for the token of each request."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING
from urllib.parse import unquote

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from recollate import limits
from recollate.curate.workspace import Workspace
from recollate.mcp.loading import deferring_models
from recollate.recall.caller import Caller, Reception
from recollate.team.visitor import Visitor
from recollate.web.access import with_token

if TYPE_CHECKING:
    from mcp.server.mcpserver import Context
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager


class McpEndpoint:
    """The SDK takes a second to load, so it is started by the first request that needs it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.reception = Reception(workspace)
        self._wanted = asyncio.Event()
        self._admitting = CapacityLimiter(2)  # a crowd of agents leaves the pages their threads
        self._sessions: asyncio.Future[StreamableHTTPSessionManager]

    @asynccontextmanager
    async def lifespan(self, _app: FastAPI) -> AsyncIterator[None]:
        self._sessions = asyncio.get_running_loop().create_future()
        task = asyncio.create_task(self._serve())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, token = Request(scope).headers.get("authorization", "").partition(" ")
        secret = token.strip() if scheme.lower() == "bearer" else ""
        Request(scope).state.visitor = await to_thread.run_sync(
            with_token, self._workspace, secret, limiter=self._admitting
        )
        if scope["method"] == "GET":  # we push nothing, and an idle stream would hold up a stop
            raise HTTPException(
                405, "This server offers no event stream.", {"Allow": "POST, DELETE"}
            )
        self._wanted.set()
        sessions = await asyncio.shield(self._sessions)
        scope["user"] = _session_owner(Request(scope).state.visitor)
        await sessions.handle_request(scope, receive, send)

    async def _serve(self) -> None:
        await self._wanted.wait()
        try:
            sessions = await run_in_threadpool(self._build)
        except Exception as error:
            self._sessions.set_exception(error)
            return
        async with sessions.run():
            self._sessions.set_result(sessions)
            await asyncio.Event().wait()

    def _build(self) -> "StreamableHTTPSessionManager":
        with deferring_models():
            from mcp.server.transport_security import TransportSecuritySettings

            from recollate.mcp.server import build_server

        server = build_server(self._identify)
        # With sessions, since an older client gives its name only in the handshake.
        server.streamable_http_app(
            json_response=True,
            session_idle_timeout=limits.IDLE_SESSION_SECONDS,
            max_sessions=limits.TOOL_SESSIONS,
            max_request_body_size=limits.REQUEST_BYTES,
            # Our gate has checked Host and Origin, against the hosts that the owner allows.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        return server.session_manager

    def _identify(self, context: "Context") -> tuple[Workspace, Caller]:
        from recollate.mcp.protocol import client_name

        request = context.request_context.request
        assert isinstance(request, Request)
        view = request.state.visitor.view_of(self._workspace, as_agent=True)
        return view, caller_of(request, self.reception, client_name(context))


def caller_of(request: Request, reception: Reception, client: str | None = None) -> Caller:
    def given(name: str) -> str | None:
        header = unquote(request.headers.get(f"x-recollate-{name}", ""))
        return request.query_params.get(name) or header or None

    kind = given("agent")
    return reception.with_token(
        request.state.visitor, client or kind or "", kind, given("project"), given("remote")
    )


def _session_owner(visitor: Visitor) -> object:
    """The SDK opens a session only to the user who began it."""
    from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
    from mcp.server.auth.provider import AccessToken

    assert visitor.token
    return AuthenticatedUser(AccessToken(token="", client_id=visitor.token.id, scopes=[]))
