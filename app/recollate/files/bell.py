"""Asking Linux whether a file in some folders was written, in place of looking at each.

The kernel queues the event before the write returns, so the answer is never late.
"""

import ctypes
import os
import sys
import threading
import weakref
from collections.abc import Iterable
from contextlib import suppress

_MODIFY, _ATTRIB, _CLOSE_WRITE = 0x2, 0x4, 0x8
# ext, XFS, Btrfs, F2FS, ZFS, tmpfs, overlay. On a network or a VM's share, others write unheard.
_LOCAL = (0xEF53, 0x58465342, 0x9123683E, 0xF2F52010, 0x2FC12FC1, 0x01021994, 0x794C7630)


class Bell:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rings = 0
        self._descriptor = -1
        if sys.platform == "linux":
            self._libc = ctypes.CDLL(None)
            self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor >= 0:
            weakref.finalize(self, os.close, self._descriptor)

    def rings(self, folders: Iterable[str]) -> int | None:
        """Rises with any write in a folder that was ever given. None where there is no telling."""
        if self._descriptor < 0 or not all(map(self._listen, map(os.fsencode, folders))):
            return None
        with self._lock:
            with suppress(BlockingIOError):
                while os.read(self._descriptor, 1 << 16):
                    self._rings += 1
            return self._rings

    def _listen(self, folder: bytes) -> bool:
        statfs, events = (ctypes.c_ulong * 64)(), _MODIFY | _ATTRIB | _CLOSE_WRITE
        is_local = self._libc.statfs(folder, statfs) == 0 and statfs[0] in _LOCAL
        return is_local and self._libc.inotify_add_watch(self._descriptor, folder, events) >= 0
