"""A few threads for the tools, in the order of their calls.

With a thread for each of fifty agents, the one that holds the write lock would hardly get to run,
and pages would find no thread free.
"""

from collections.abc import Awaitable, Callable
from functools import partial, wraps

from anyio import CapacityLimiter, to_thread


class Lanes:
    def __init__(self) -> None:
        self.reads = CapacityLimiter(4)
        self.writes = CapacityLimiter(2)  # one writes while the next is made ready


def in_lane(lane: CapacityLimiter, tool: Callable[..., str]) -> Callable[..., Awaitable[str]]:
    @wraps(tool)
    async def in_its_turn(**arguments: object) -> str:
        return await to_thread.run_sync(partial(tool, **arguments), limiter=lane)

    return in_its_turn
