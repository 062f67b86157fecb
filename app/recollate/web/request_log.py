"""A line in the log for each request. Addresses hold codes and search words: only routes go in."""

import logging
import time
from functools import cached_property
from http import HTTPMethod

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recollate.logs import TRAFFIC, facts, noting
from recollate.team.visitor import Visitor

log = logging.getLogger(TRAFFIC)

_ROUTINE = ("/healthz", "/static")  # logged only when they fail


class RequestLog:
    def __init__(self, app: ASGIApp, console: FastAPI) -> None:
        self._app = app
        self._console = console

    @cached_property
    def _patterns(self) -> dict[object, str | None]:
        return {
            route.endpoint or getattr(route, "app", None): route.path
            for route in iter_route_contexts(self._console.routes)
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not log.isEnabledFor(logging.INFO):
            return await self._app(scope, receive, send)
        started, status = time.monotonic(), 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        with noting() as noted:
            try:
                return await self._app(scope, receive, send_noting_status)
            finally:
                self._write(scope, status, time.monotonic() - started, noted)

    def _write(self, scope: Scope, status: int, seconds: float, noted: dict[str, str]) -> None:
        endpoint, state = scope.get("endpoint"), scope.get("state", {})
        route = self._patterns.get(endpoint) if endpoint else None
        if route in _ROUTINE and status < 400:
            return
        visitor: Visitor | None = state.get("visitor")
        known = facts(
            workspace=self._console.state.workspace.name,
            method=scope["method"] if scope["method"] in HTTPMethod.__members__ else None,
            route=route,
            status=status,
            ms=round(seconds * 1000, 1),
            person=visitor.person.id if visitor else noted.get("signed_in"),
            token=visitor.token.id if visitor and visitor.token else None,
            refusal=noted.get("refusal"),
        )
        event = "Signed in" if "signed_in" in noted else "Request"
        log.info("Refused" if "refusal" in noted else event, extra=known)
