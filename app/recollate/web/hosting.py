"""Keeping every workspace of the data folder running, as commands add and remove them."""

import asyncio
import contextvars
import logging
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from recollate.curate.workspace import Workspace
from recollate.curate.workspace_folders import existing_name, exists, names_in
from recollate.errors import Refusal
from recollate.logs import facts
from recollate.web.hosted import STAND_IN, Hosted, Serving, host, host_stand_in

log = logging.getLogger(__name__)

_LOOK_SECONDS = 1.0
_RETRY_SECONDS = 10.0


class Hosting:
    """Each workspace has a task of its own, so one that is slow or damaged holds up no other."""

    def __init__(self, first: Workspace, serving: Serving) -> None:
        self.serving = serving
        self._first = first
        self._data = first.folder.parents[1]
        self._hosted: dict[str, Hosted] = {}
        self._opened: dict[str, asyncio.Future[Hosted | None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._unusable: set[str] = set()
        self._hosted[first.name] = host(first, serving, self.workspaces)

    def workspaces(self) -> list[Workspace]:
        return [each.workspace for name, each in self._hosted.copy().items() if name != STAND_IN]

    def knows(self, name: str) -> bool:
        return exists(self._data, name)

    def has_team(self) -> bool:
        for workspace in self.workspaces():
            with suppress(Refusal):
                if workspace.is_team:
                    return True
        return False

    async def find(self, name: str) -> Hosted | None:
        """None for one that cannot be opened."""
        while (hosted := await asyncio.shield(self._opening(name))) and hosted.workspace.is_removed:
            await asyncio.sleep(0.05)  # another has its name, and waits for it to stop
        return hosted

    def start(self) -> None:
        self._spawn(self._follow_folders())

    def end_streams(self) -> None:
        for each in self._hosted.copy().values():
            each.app.state.is_stopping = True

    async def end_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def stop(self) -> None:
        while self._hosted:
            self._hosted.popitem()[1].stop()

    async def _follow_folders(self) -> None:
        self._opening(self._first.name)
        while True:
            with suppress(OSError):
                for name in names_in(self._data):
                    self._opening(name)
            await asyncio.sleep(_LOOK_SECONDS)

    def _opening(self, name: str) -> asyncio.Future[Hosted | None]:
        if name not in self._opened:
            self._opened[name] = asyncio.get_running_loop().create_future()
            self._spawn(self._run(name))
        return self._opened[name]

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """With nothing of the request that happened to cause it."""
        task = asyncio.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run(self, name: str) -> None:
        hosted = self._hosted.get(name) or await asyncio.to_thread(self._open, name)
        if hosted is None:
            self._opened[name].set_result(None)
            await asyncio.sleep(_RETRY_SECONDS)
        else:
            async with hosted.app.router.lifespan_context(hosted.app):
                self._opened[name].set_result(hosted)
                while not hosted.workspace.is_removed:
                    await asyncio.sleep(_LOOK_SECONDS)
                hosted.app.state.is_stopping = True
            await asyncio.to_thread(self._hosted.pop(name).stop)
        del self._opened[name]

    def _open(self, name: str) -> Hosted | None:
        try:
            self._hosted[name] = self._host(name)
        except Exception as error:
            if name not in self._unusable:
                log.error(
                    "A workspace cannot be opened. `recollate workspace list` says why.",
                    extra=facts(workspace=name),
                    exc_info=not isinstance(error, Refusal),
                )
            self._unusable.add(name)
            return None
        self._unusable.discard(name)
        return self._hosted[name]

    def _host(self, name: str) -> Hosted:
        machine, read_only = self._first.own_machine, self._first.read_only
        if name == STAND_IN:
            return host_stand_in(self.serving, read_only)
        name = existing_name(self._data, name)
        workspace = Workspace(self._data, machine, name=name, read_only=read_only)
        return host(workspace, self.serving, self.workspaces)
