"""The workspace's write lock, which holds across threads and processes."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from recollate.errors import Unavailable
from recollate.files.locks import take

_WAIT_SECONDS = 120
_POLL_SECONDS = 0.003


class WriteLock:
    def __init__(self, folder: Path) -> None:
        self._lock = FileLock(folder / "write.lock")
        # Whoever waits holds this. A long job that lets go between batches thus cannot
        # take the lock again before a waiting save has had its turn.
        self._next_in_line = FileLock(folder / "queue.lock")
        # Waiting for a file is polling. Fifty threads at it would starve the one that writes.
        self._polling = threading.Lock()

    @property
    def is_mine(self) -> bool:
        """This thread's."""
        return self._lock.is_locked

    @property
    def is_wanted(self) -> bool:
        """Whether a thread or a process waits for it. For the one that holds it."""
        if self._polling.locked() or not take(self._next_in_line, 0):
            return True
        self._next_in_line.release()
        return False

    @contextmanager
    def held(self, *, wait: bool = True) -> Iterator[bool]:
        """Yields whether this thread took the lock just now, rather than had it already."""
        if self._lock.is_locked:
            yield False
            return
        if not self._acquire(_WAIT_SECONDS if wait else 0):
            raise Unavailable(
                f"Another Recollate process has been writing for {_WAIT_SECONDS} seconds. "
                "Try again when it is done."
            )
        try:
            yield True
        finally:
            self._lock.release()

    def _acquire(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        with ExitStack() as waiting:
            if not self._polling.acquire(timeout=seconds):
                return False
            waiting.callback(self._polling.release)
            if not take(self._next_in_line, deadline - time.monotonic(), _POLL_SECONDS):
                return False
            waiting.callback(self._next_in_line.release)
            return take(self._lock, deadline - time.monotonic(), _POLL_SECONDS)
