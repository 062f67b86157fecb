"""Asking a team's server, and naming the cause when it does not answer."""

import asyncio
import json
import ssl
from collections.abc import Mapping
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from recollate.connect.login import Login
from recollate.errors import Forbidden, Invalid, Refusal, Unavailable
from recollate.files.addresses import is_loopback
from recollate.files.document import one_line
from recollate.files.git import checkout_of

Shape = TypeVar("Shape", bound=BaseModel)

HOOK_PATIENCE_SECONDS = 8
_PATIENCE_SECONDS = 50  # agents wait a minute for a tool
_CONNECT_SECONDS = 5
_ANSWER_BYTES = 32 * 1024 * 1024
_SHOWN_CHARACTERS = 400


def remote_at(folder: str) -> str | None:
    """All that a server learns of the folder."""
    checkout = checkout_of(folder)
    return checkout.remote() if checkout else None


class TeamServer:
    def __init__(self, login: Login, kind: str | None, patience: float = _PATIENCE_SECONDS) -> None:
        self.url = login.url
        self._login = login
        self._kind = kind
        self._patience = patience

    def ask(
        self,
        shape: type[Shape],
        path: str,
        remote: str | None = None,
        body: BaseModel | None = None,
    ) -> Shape:
        """With a body, it is a POST."""
        sent = None if body is None else body.model_dump(mode="json")
        return self.shaped(shape, asyncio.run(self.send(path, remote, sent)))

    def shaped(self, shape: type[Shape], answer: object) -> Shape:
        try:
            return shape.model_validate(answer)
        except ValidationError:
            raise self._stranger() from None

    async def send(
        self, path: str, remote: str | None, body: object, more: Mapping[str, str] | None = None
    ) -> dict[str, Any]:
        named = {"X-Recollate-Agent": self._kind, "X-Recollate-Remote": remote}
        headers = {name: quote(value) for name, value in named.items() if value} | {
            "Authorization": f"Bearer {self._login.token}",
            "Accept": "application/json, text/event-stream",
            "Accept-Encoding": "identity",
            "Content-Type": "application/json",
            **(more or {}),
        }
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        data = bytearray()
        try:
            async with (
                asyncio.timeout(self._patience),  # for the whole answer, however it trickles
                self._client() as client,
                client.stream(method, self.url + path, content=content, headers=headers) as answer,
            ):
                async for chunk in answer.aiter_bytes():
                    data += chunk
                    if len(data) > _ANSWER_BYTES:
                        raise self._stranger()
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            cause = str(error).rstrip(".") or "it does not answer"
            is_untrusted = "certificate" in cause.lower()
            advice = " For a private CA, connect with --ca FILE." if is_untrusted else ""
            raise Unavailable(f"{self.url} cannot be reached: {cause}.{advice}") from None
        except (TimeoutError, httpx2.HTTPError):  # their words may hold a header
            raise Unavailable(
                f"No whole answer came from {self.url}. It may still have done what was asked."
            ) from None
        return self._read(answer.status_code, bytes(data))

    def _client(self) -> httpx2.AsyncClient:
        # A proxy may only be a tunnel, through which it reads nothing.
        may_use_proxy = self.url.startswith("https") and not is_loopback(self.url)
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
        try:
            return httpx2.AsyncClient(
                timeout=timeout, follow_redirects=False, trust_env=may_use_proxy, verify=self._trust
            )
        except (ValueError, ImportError, httpx2.InvalidURL):  # their words may hold a login
            raise Invalid("HTTPS_PROXY or ALL_PROXY names a proxy that cannot be used.") from None

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        ca = self._login.ca
        try:
            return ssl.create_default_context(cafile=ca) if ca else httpx2.create_ssl_context()
        except OSError:
            raise Invalid(f"{ca or 'SSL_CERT_FILE'} is no file of PEM certificates.") from None

    def _read(self, status: int, data: bytes) -> dict[str, Any]:
        if 300 <= status < 400:
            raise Unavailable(
                f"{self.url} redirects ({status}), and the token follows no redirect. "
                "Connect with the final address."
            )
        if status == 401:
            raise Forbidden(
                f"{self.url} does not take this token: it is revoked, or of another workspace. "
                f"Make a new one there, and run `recollate connect {self._kind or 'AGENT'} "
                f"--server {self.url}`."
            )
        try:
            answer = json.loads(data)
            error = answer.get("error")
            said = one_line(error["message"])[:_SHOWN_CHARACTERS] if error else None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._stranger(status) from None
        if said and status != 404:
            raise Refusal(f"{self.url} answers: {said.replace(self._login.token, '[token]')}")
        if status != 200:
            raise self._stranger(status)
        return dict(answer)

    def _stranger(self, status: int = 200) -> Unavailable:
        if status >= 500:
            return Unavailable(f"{self.url} is out of order ({status}). Try again later.")
        return Unavailable(
            f"{self.url} does not answer as Recollate does ({status}). "
            "Settings → Agents on the server gives its address."
        )
