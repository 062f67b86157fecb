"""Asking Linux whether a file in some folders was written, in place of looking at each.

The kernel queues the event before the write returns, so the answer is never late.
"""

import ctypes
import os
import struct
import sys
import threading
import weakref
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVE = 0x2, 0x4, 0x8, 0xC0
_CREATE, _DELETE, _DELETE_SELF, _MOVE_SELF = 0x100, 0x200, 0x400, 0x800
_EVENTS = _MODIFY | _ATTRIB | _CLOSE_WRITE | _MOVE | _CREATE | _DELETE | _DELETE_SELF | _MOVE_SELF
_OF_A_FOLDER = 0x40000000
_HEAD = struct.Struct("iIII")  # watch, kind, cookie, and the length of the name
_OVERFLOW = -1  # in the place of a watch
_MOST_NAMES = 200
# ext, XFS, Btrfs, F2FS, ZFS, tmpfs, overlay. On a network or a VM's share, others write unheard.
_LOCAL = (0xEF53, 0x58465342, 0x9123683E, 0xF2F52010, 0x2FC12FC1, 0x01021994, 0x794C7630)


class Bell:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rings = Counter[int]()  # by watch
        self._names: dict[int, set[bytes]] = {}  # by watch, for as long as they are all known
        self._descriptor = -1
        if sys.platform == "linux":
            self._libc = ctypes.CDLL(None)
            self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor >= 0:
            weakref.finalize(self, os.close, self._descriptor)

    def rings(self, folders: Iterable[str]) -> dict[int, int] | None:
        """A value that differs after any write in one of them. None where there is no telling."""
        if self._descriptor < 0 or None in (watches := list(map(self._watch, folders))):
            return None
        with self._lock:
            self._hear()
            return {watch: self._rings[watch] for watch in (_OVERFLOW, *filter(None, watches))}

    def written_in(self, folder: str) -> set[str] | None:
        """The files that came, went or changed since it was last asked. None if that is unknown."""
        if self._descriptor < 0 or (watch := self._watch(folder)) is None:
            return None
        with self._lock:
            self._hear()
            names, self._names[watch] = self._names.get(watch), set()
        return None if names is None else set(map(os.fsdecode, names))

    def _watch(self, folder: str) -> int | None:
        """Its number, which is another once another folder lies at that path."""
        statfs, path = (ctypes.c_ulong * 64)(), os.fsencode(folder)
        if self._libc.statfs(path, statfs) != 0 or statfs[0] not in _LOCAL:
            return None
        watch: int = self._libc.inotify_add_watch(self._descriptor, path, _EVENTS)
        return watch if watch >= 0 else None

    def _hear(self) -> None:
        with suppress(BlockingIOError):
            while events := os.read(self._descriptor, 1 << 16):
                self._note(events)

    def _note(self, events: bytes) -> None:
        end = 0
        while end < len(events):
            watch, kind, _, length = _HEAD.unpack_from(events, end)
            end += _HEAD.size + length
            self._rings[watch] += 1
            if watch == _OVERFLOW:
                self._names.clear()
            elif (names := self._names.get(watch)) is not None:
                names.add(events[end - length : end].rstrip(b"\0"))
                if kind & _OF_A_FOLDER or not length or len(names) > _MOST_NAMES:
                    del self._names[watch]
