"""The process's standard input and output, taken over for MCP.

Handing each read and write to a thread, as the SDK does, takes as long as a search.
"""

import asyncio
import os
import select
import stat
import sys
from contextlib import suppress

import anyio

_PIECE = 1 << 16


class Reader:
    def __init__(self) -> None:
        """As the SDK does it, so that no program that we start can read a request."""
        self._descriptor = os.dup(0)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        self._can_wait = _is_pollable(self._descriptor)
        self._unread = bytearray()

    async def line(self, most: int) -> bytes:
        """With its end, unless that lies past `most` bytes. Empty when the input has ended."""
        searched = 0
        while (end := self._unread.find(b"\n", searched, most)) < 0:
            searched = len(self._unread)
            if searched >= most or not (piece := await self._piece()):
                end = most - 1
                break
            self._unread += piece
        line = bytes(self._unread[: end + 1])
        del self._unread[: end + 1]
        return line

    async def _piece(self) -> bytes:
        if not self._can_wait:
            return await asyncio.to_thread(os.read, self._descriptor, _PIECE)
        await anyio.wait_readable(self._descriptor)
        return os.read(self._descriptor, _PIECE)


class Writer:
    def __init__(self) -> None:
        """Whatever else is printed goes to standard error."""
        self._descriptor = os.dup(1)
        os.dup2(2, 1)
        self._turn = asyncio.Lock()

    async def write(self, text: str) -> None:
        """Whole or not at all, whoever else writes or cancels meanwhile."""
        data = memoryview(text.encode())
        async with self._turn:
            while data and select.select([], [self._descriptor], [], 0)[1]:
                self._send(data[: select.PIPE_BUF])  # so much cannot block
                data = data[select.PIPE_BUF :]
            if data:
                with anyio.CancelScope(shield=True):
                    await anyio.to_thread.run_sync(self._send, data)

    async def flush(self) -> None:
        """Each write has done it."""

    def _send(self, data: memoryview) -> None:
        with suppress(ConnectionError):  # the client has gone, so its requests will end too
            while data:
                data = data[os.write(self._descriptor, data) :]


def output_writer() -> Writer | None:
    """None where only the SDK's own will do."""
    return Writer() if _is_pollable(1) and _is_open(2) else None


def _is_pollable(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def _is_open(descriptor: int) -> bool:
    with suppress(OSError):
        return bool(os.fstat(descriptor))
    return False
