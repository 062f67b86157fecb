"""Setting the process up for many threads that each wait for the database all the time."""

import ctypes
import sys
from contextlib import suppress

_SWITCH_SECONDS = 0.0005
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGE_BYTES, _SPARE_BYTES = 4 * 2**20, 24 * 2**20


def prepare_for_threads() -> None:
    # After each row from SQLite, a thread waits this long for one that only computes.
    sys.setswitchinterval(_SWITCH_SECONDS)
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such options
            set_option = ctypes.CDLL(None).mallopt
            # Else threads get heaps of their own, each of which grows to the largest job.
            set_option(_M_ARENA_MAX, 1)
            # Left to itself, glibc learns from one large block to keep all that is freed. With
            # much less, every copy of a long index would be fetched from the kernel page by page.
            set_option(_M_MMAP_THRESHOLD, _LARGE_BYTES)
            set_option(_M_TRIM_THRESHOLD, _SPARE_BYTES)
