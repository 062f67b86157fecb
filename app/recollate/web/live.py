"""Telling open pages that something has changed, in this process or any other."""

import asyncio
import json
from collections.abc import AsyncIterator

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from recollate.curate.workspace import Workspace
from recollate.store.settings import generation
from recollate.web.access import CurrentWorkspace

router = APIRouter()

_TICK_SECONDS = 0.2
_TICKS_BETWEEN_SIGNS_OF_LIFE = 100


def state_mark(request: Request, current_generation: int) -> str:
    """Differs whenever a page would."""
    watcher = request.app.state.watcher
    busy = (watcher.progress, bool(watcher.problem)) if watcher else None
    return json.dumps([current_generation, busy], separators=(",", ":"))


@router.get("/events")
async def events(request: Request, workspace: CurrentWorkspace) -> StreamingResponse:
    async def stream() -> AsyncIterator[str]:
        sent, quiet_ticks = None, 0
        yield "retry: 1000\n\n"
        while not request.app.state.is_stopping:
            mark = state_mark(request, await run_in_threadpool(_generation, workspace))
            quiet_ticks += 1
            if mark != sent or quiet_ticks > _TICKS_BETWEEN_SIGNS_OF_LIFE:
                sent, quiet_ticks = mark, 0
                yield f"data: {mark}\n\n"
            await asyncio.sleep(_TICK_SECONDS)

    unbuffered = {"X-Accel-Buffering": "no"}
    return StreamingResponse(stream(), media_type="text/event-stream", headers=unbuffered)


def _generation(workspace: Workspace) -> int:
    with workspace.reading() as session:
        return generation(session)
