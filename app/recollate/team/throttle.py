"""Rate limits, as token buckets in this process's memory."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping

from recollate.errors import Refusal


class TooOften(Refusal):
    code = "rate_limited"

    def __init__(self, cause: str, seconds: float) -> None:
        self.retry_after = math.ceil(seconds)
        unit = "second" if self.retry_after == 1 else "seconds"
        super().__init__(f"{cause} Try again in {self.retry_after} {unit}.")

    def details(self) -> Mapping[str, object]:
        return {"retry_after": self.retry_after}


class Throttle:
    """Each key has `burst` turns, and gets one back every `interval` seconds.

    A refused turn costs nothing, so the wait is never longer than one interval.
    """

    def __init__(
        self,
        burst: int,
        interval: float,
        cause: str,
        *,
        most_keys: int = 10_000,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._burst, self._interval, self._cause = burst, interval, cause
        self._most_keys, self._clock = most_keys, clock
        self._full_at: OrderedDict[Hashable, float] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, key: Hashable) -> None:
        with self._lock:
            now = self._clock()
            debt = max(self._full_at.get(key, now) - now, 0)
            if (wait := debt - (self._burst - 1) * self._interval) > 0:
                raise TooOften(self._cause, wait)
            self._full_at[key] = now + debt + self._interval
            self._full_at.move_to_end(key)
            if len(self._full_at) > self._most_keys:
                self._full_at.popitem(last=False)

    def give_back(self, key: Hashable) -> None:
        with self._lock:
            if key in self._full_at:
                self._full_at[key] -= self._interval
