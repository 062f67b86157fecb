"""Standard input and output for MCP, with the limit that a request has over HTTP.

The SDK's own reader holds a line whole, however long it is.
"""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, cast

from anyio.abc import AsyncResource
from mcp import types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import TypeAdapter, ValidationError

from recollate import limits
from recollate.mcp.wire import Reader, Writer, output_writer

_TOO_LARGE = "The request is larger than 8 MiB, the limit."
_EDGE = 200  # bytes: clients write a request's id at its start or at its end
_ID = r'"id"\s*:\s*(-?(?:0|[1-9]\d*)|"(?:[^"\\]|\\.)*")'
_OTHER_KEY = r'"(?:jsonrpc|method)"\s*:\s*"[^"]*"'
# Tied to the outer braces, or an argument called `id` would pass for the request's.
_ID_AT_START = re.compile(rf"^\s*\{{\s*(?:{_OTHER_KEY}\s*,\s*)*{_ID}\s*,")
_ID_AT_END = re.compile(rf",\s*{_ID}(?:\s*,\s*{_OTHER_KEY})*\s*\}}\s*$")


@asynccontextmanager
async def bounded_stdio() -> AsyncIterator[tuple[Any, Any]]:
    """The SDK's two streams."""

    async def lines() -> AsyncIterator[str]:
        while line := await wire.line(limits.REQUEST_BYTES + 1):
            if len(line) <= limits.REQUEST_BYTES or line.endswith(b"\n"):
                yield line.decode(errors="replace")
            else:
                await answers.send(await _refusal(line, wire))

    wire, writer = Reader(), output_writer()
    async with stdio_server(cast(Any, lines()), cast(Any, writer)) as (requests, answers):
        yield requests, _DirectAnswers(writer, answers.aclose) if writer else answers


@dataclass
class _DirectAnswers(AsyncResource):
    """Written by the task that has them. The SDK would hand each to a task of its own."""

    writer: Writer
    close: Callable[[], Awaitable[None]]

    async def send(self, answer: SessionMessage) -> None:
        text = answer.message.model_dump_json(by_alias=True, exclude_unset=True)
        await self.writer.write(f"{text}\n")

    async def aclose(self) -> None:
        await self.close()


async def _refusal(start: bytes, wire: Reader) -> SessionMessage:
    """Passes over the rest of the line."""
    end = start[-_EDGE:]
    while not end.endswith(b"\n") and (more := await wire.line(1 << 16)):
        end = (end + more)[-_EDGE:]
    request_id = _request_id(start[:_EDGE].decode(errors="replace"), end.decode(errors="replace"))
    error = types.ErrorData(code=types.INVALID_REQUEST, message=_TOO_LARGE)
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error))


def _request_id(start: str, end: str) -> types.RequestId | None:
    found = _ID_AT_START.search(start) or _ID_AT_END.search(end)
    if found is None:
        return None
    try:
        return TypeAdapter[types.RequestId](types.RequestId).validate_json(found[1])
    except ValidationError:  # an escape that spells no character
        return None
