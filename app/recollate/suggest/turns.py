"""The rules in the console's own process give way to requests.

Beside a thread that computes, a page waits for the interpreter after every row that it reads.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# Under requests that never let up, the rules still get a tenth of the time.
_LONGEST_WAIT_SECONDS, _TURN_SECONDS = 0.45, 0.05
_LONG_JOB_SECONDS = 1  # one such as a purge, which may itself be waiting for the rules

_requests: dict[object, float] = {}  # since when
_changed = threading.Condition()
_turn_ends: ContextVar[float | None] = ContextVar("turn_ends", default=None)


def begin_request() -> Callable[[], None]:
    """Returns what ends it, which may be called twice."""
    request = object()
    with _changed:
        _requests[request] = time.monotonic()

    def end() -> None:
        with _changed:
            _requests.pop(request, None)
            _changed.notify_all()

    return end


def take_turns() -> None:
    """In this thread, from now on."""
    _turn_ends.set(0.0)


def takes_turns() -> bool:
    return _turn_ends.get() is not None


def give_way() -> None:
    """Never call it with the write lock held."""
    if _requests and (ends := _turn_ends.get()) is not None and time.monotonic() > ends:
        with _changed:
            if not _changed.wait_for(_is_quiet, _LONGEST_WAIT_SECONDS):
                _turn_ends.set(time.monotonic() + _TURN_SECONDS)


def _is_quiet() -> bool:
    return time.monotonic() - max(_requests.values(), default=-math.inf) > _LONG_JOB_SECONDS


def in_turns(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        give_way()
        yield item
