"""Setting the process up for many threads that each wait for the database all the time."""

import ctypes
import sys
from contextlib import suppress

_SWITCH_SECONDS = 0.0005
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_LARGE_BYTES = 256 * 1024


def prepare_for_threads() -> None:
    # After each row from SQLite, a thread waits this long for one that only computes.
    sys.setswitchinterval(_SWITCH_SECONDS)
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such options
            set_option = ctypes.CDLL(None).mallopt
            # Else threads get heaps of their own, each of which grows to the largest job.
            set_option(_M_ARENA_MAX, 1)
            # Else one large block teaches glibc to keep all that is freed.
            set_option(_M_MMAP_THRESHOLD, _LARGE_BYTES)
