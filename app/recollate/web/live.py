"""Telling open pages that something has changed, in this process or any other."""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.store.settings import generation
from recollate.web.access import CurrentWorkspace, visitor_in_browser

router = APIRouter()

_TICK_SECONDS = 0.2
_TICKS_BETWEEN_IDLE_READS = 15
_TICKS_BETWEEN_SIGNS_OF_LIFE = 100
_MOST_TICKS_OF_REST = 15
_FILES_WORTH_A_BANNER = 200  # for fewer it would only flash, and shift the page


def watcher_state(request: Request) -> tuple[tuple[int, int] | None, str | None]:
    """Its progress and its problem."""
    watcher = request.app.state.watcher
    if watcher is None:
        return None, None
    progress = watcher.progress
    is_brief = progress is not None and 0 < progress[1] < _FILES_WORTH_A_BANNER
    return None if is_brief else progress, watcher.problem


def state_mark(generation: int, progress: tuple[int, int] | None, problem: str | None) -> str:
    """Differs whenever a page would."""
    return json.dumps([generation, progress, bool(problem)], separators=(",", ":"))


class Pulse:
    """A workspace's generation, read once for all its streams, and never without one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._next: asyncio.Task[int] | None = None
        self._generation = self._still_ticks = 0
        self._written: int | None = None
        self._listeners = self._last_listeners = 0

    @property
    def ticks_of_rest(self) -> int:
        """Between a stream's events. Under constant writes, all pages together load once a tick."""
        return min(self._last_listeners, _MOST_TICKS_OF_REST)

    async def now(self) -> int:
        self._generation = await run_in_threadpool(self._read)
        return self._generation

    async def next(self) -> int:
        if self._next is None or self._next.done():
            self._next = asyncio.create_task(self._after_a_tick())
            self._last_listeners, self._listeners = self._listeners, 0
        self._listeners += 1
        return await asyncio.shield(self._next)  # one tab may close while others wait

    async def _after_a_tick(self) -> int:
        await asyncio.sleep(_TICK_SECONDS)
        written, self._written = self._written, self._log_time()
        self._still_ticks = self._still_ticks + 1 if written == self._written else 0
        # A commit shows a moment after it is written, and not every disk keeps exact times.
        is_due = self._still_ticks < 2 or self._still_ticks % _TICKS_BETWEEN_IDLE_READS == 0
        return await self.now() if is_due else self._generation

    def _log_time(self) -> int | None:
        try:
            return os.stat(f"{self._workspace.engine.url.database}-wal").st_mtime_ns
        except OSError:
            return None

    def _read(self) -> int:
        with self._workspace.reading() as session:
            return generation(session)


@router.get("/events")
async def events(request: Request, workspace: CurrentWorkspace) -> StreamingResponse:
    async def stream() -> AsyncIterator[str]:
        sent, quiet_ticks, rest = None, 0, 0
        yield "retry: 1000\n\n"
        pulse: Pulse = request.app.state.pulse
        current = await pulse.now()
        while not request.app.state.is_stopping:
            mark = state_mark(current, *watcher_state(request))
            quiet_ticks += 1
            if (mark != sent and quiet_ticks >= rest) or quiet_ticks > _TICKS_BETWEEN_SIGNS_OF_LIFE:
                if not await run_in_threadpool(visitor_in_browser, request, workspace.whole):
                    yield "data: signed out\n\n"  # no page has this mark, so it refreshes
                    return
                rest = pulse.ticks_of_rest if sent not in (None, mark) else 0
                sent, quiet_ticks = mark, 0
                yield f"data: {mark}\n\n"
            current = await pulse.next()

    unbuffered = {"X-Accel-Buffering": "no"}
    return StreamingResponse(
        _until_refused(stream()), media_type="text/event-stream", headers=unbuffered
    )


async def _until_refused(stream: AsyncIterator[str]) -> AsyncIterator[str]:
    """As when the workspace is removed, or its database is damaged."""
    with suppress(Refusal):
        async for event in stream:
            yield event
