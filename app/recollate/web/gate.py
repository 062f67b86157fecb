"""What every request must pass before a route sees it, and the headers on every answer."""

import os
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recollate import limits, logs
from recollate.errors import Forbidden, Refusal, TooLarge
from recollate.web.address import inner_path
from recollate.web.public import PublicUrl
from recollate.web.status import http_status

LOOPBACK = ("localhost", "127.0.0.1", "::1")
ALL_INTERFACES = ("0.0.0.0", "::", "")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
# Their routes stream the body to a file, and only once the visitor is admitted.
_UPLOADS = ("/import", "/api/v1/import")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class ForeignRequest(Forbidden):
    pass


def allowed_hosts(bound_to: str, public: PublicUrl | None = None) -> set[str]:
    extra = os.environ.get("RECOLLATE_ALLOWED_HOSTS", "").replace(",", " ").split()
    extra += [public.host] if public else []
    named = [] if bound_to in ALL_INTERFACES else [bound_to.lower()]
    return {*LOOPBACK, *named, *filter(None, map(_host_name, extra))}


class Gate:
    def __init__(
        self, app: ASGIApp, hosts: Collection[str], public: PublicUrl | None = None
    ) -> None:
        self._app = app
        self._hosts = hosts
        self._public_origin = public.origin if public else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received, (most, too_large) = 0, _size_limit(scope)

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise HTTPException(413, too_large)  # FastAPI turns any other error into a 400
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_asset = inner_path(scope).startswith("/static/")
                caching = {"Cache-Control": "no-cache" if is_asset else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        app = self._app
        try:
            self._check(scope["method"], Headers(scope=scope))
            _check_length(scope)
        except Refusal as refusal:
            logs.note(refusal=refusal.code)
            app = JSONResponse(refusal.as_json(), http_status(refusal))
        return await app(scope, receive_within_limit, send_with_headers)

    def _check(self, method: str, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if _host_name(host) not in self._hosts:
            raise ForeignRequest(
                "This console does not answer to that host name. RECOLLATE_ALLOWED_HOSTS adds one."
            )
        is_cross_site = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        # A proxy may put a host of its own in the place of the one that the browser named.
        is_ours = (
            origin in (None, self._public_origin) or str(origin).lower().partition("://")[2] == host
        )
        if not is_ours or (is_cross_site and method not in _SAFE_METHODS):
            raise ForeignRequest("Requests from other sites are refused.")


def _size_limit(scope: Scope) -> tuple[int, str]:
    if inner_path(scope) in _UPLOADS:
        return limits.ARCHIVE_BYTES, "The upload is larger than 1 GiB, the limit."
    return limits.REQUEST_BYTES, "The request is larger than 8 MiB, the limit."


def _check_length(scope: Scope) -> None:
    length, (most, too_large) = Headers(scope=scope).get("content-length", ""), _size_limit(scope)
    if length.isdecimal() and (len(length) > 12 or int(length) > most):
        raise TooLarge(too_large)


def _host_name(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(host if "//" in host else f"//{host}").hostname
    except ValueError:
        return None
