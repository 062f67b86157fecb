"""Running the rules while the console runs, apart from the watcher, which must not wait."""

import logging
import threading
import time

from recollate.curate.preferences import USE_MODELS, get_preference
from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.store.memories import PRESENT, count_memories
from recollate.suggest.findings import is_behind, refresh
from recollate.suggest.turns import give_way, take_turns
from recollate.suggest.worker import Worker

log = logging.getLogger(__name__)

_LOOK_SECONDS = 600  # with no change, only a new day brings work
_RETRY_SECONDS = 30
_BRIEF_REST_SECONDS = 1
_WORTH_SHOWING_SECONDS = 0.7
# Files. What the rules keep of more outweighs a process of their own, which can also give it back.
MOST_IN_A_THREAD = 1_500


class _Stopped(BaseException):
    """No `Exception`, which would pass for the failure of the rule that it interrupts."""


class Checker:
    def __init__(self, workspace: Workspace) -> None:
        self.progress: int | None = None  # per cent, in a run that takes long
        self.problem: str | None = None
        self._workspace = workspace
        self._started = 0.0
        self._worker: Worker | None = None
        self._stopping = threading.Event()
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name="rules", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()
        if worker := self._worker:
            worker.interrupt()
        self._thread.join()
        self._dismiss_worker()

    def wake(self) -> None:
        self._woken.set()

    def _run(self) -> None:
        take_turns()
        while not self._stopping.is_set():
            if not self._woken.wait(_RETRY_SECONDS if self.problem else _LOOK_SECONDS):
                self._dismiss_worker()  # its memory is better given back
            self._woken.clear()
            self._started, is_still_behind = time.monotonic(), True
            try:
                if self._has_work():
                    self._refresh()
                if is_still_behind := self._has_work():  # for it changed meanwhile
                    self._woken.set()
                self.problem = None
            except _Stopped:
                return
            except Exception as error:
                if not isinstance(error, Refusal):
                    log.exception("The rules failed")
                self.problem = f"The rules cannot run: {error}"
            self.progress = None
            # Under constant writes, the rules get at most half of the time.
            longest = _RETRY_SECONDS if is_still_behind else _BRIEF_REST_SECONDS
            self._stopping.wait(min(time.monotonic() - self._started, longest))

    def _refresh(self) -> None:
        if self._worker and not self._worker.is_alive:
            self._dismiss_worker()
        if self._worker is None and self._is_much_work():
            self._worker = Worker(self._workspace)
        if self._worker:
            self._worker.refresh(self._report)
        else:
            refresh(self._workspace, self._report)

    def _dismiss_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _is_much_work(self) -> bool:
        with self._workspace.reading() as session:
            is_large = count_memories(session, PRESENT) > MOST_IN_A_THREAD
            return is_large or bool(get_preference(session, USE_MODELS))

    def _has_work(self) -> bool:
        with self._workspace.reading() as session:
            return not self._stopping.is_set() and is_behind(session)

    def _report(self, done: int, total: int) -> None:
        if self._stopping.is_set():
            raise _Stopped
        if self._worker is None:
            give_way()
        if time.monotonic() - self._started > _WORTH_SHOWING_SECONDS:
            self.progress = 100 * (done - 1) // total
