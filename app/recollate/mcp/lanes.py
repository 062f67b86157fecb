"""A few threads for the tools, in the order of their calls.

With a thread for each of fifty agents, the one that holds the write lock would hardly get to run,
and pages would find no thread free.
"""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial, wraps

from anyio import CapacityLimiter, to_thread

Tool = Callable[..., Awaitable[str]]

is_hurried = ContextVar("is_hurried", default=False)  # the tool runs in the event loop itself


class MustWait(Exception):
    """A hurried tool has met something that may take long. It is run anew in its lane."""


class Lanes:
    def __init__(self) -> None:
        self.reads = CapacityLimiter(4)
        self.writes = CapacityLimiter(2)  # one writes while the next is made ready


def in_lane(lane: CapacityLimiter, tool: Callable[..., str]) -> Tool:
    @wraps(tool)
    async def in_its_turn(**arguments: object) -> str:
        return await to_thread.run_sync(partial(tool, **arguments), limiter=lane)

    return in_its_turn


def hurried(lane: CapacityLimiter, tool: Callable[..., str]) -> Tool:
    """For one that only reads, and is mostly short. The way to a thread and back adds a tenth."""
    in_its_turn = in_lane(lane, tool)

    @wraps(tool)
    async def in_a_hurry(**arguments: object) -> str:
        before = is_hurried.set(True)
        try:
            return tool(**arguments)
        except MustWait:
            pass
        finally:
            is_hurried.reset(before)
        return await in_its_turn(**arguments)

    return in_a_hurry
