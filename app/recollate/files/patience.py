"""Waiting for a program that writes a file in pieces, so that half of it is not read as a text."""

import os
import time

from recollate.files import kernel
from recollate.files.disk import read_file

_SECONDS = 2.0
_PAUSE_SECONDS = 0.005


class Patience:
    """For all the files of one look together, since a program may keep one open for good."""

    def __init__(self) -> None:
        self._seconds_left = _SECONDS

    def wait_for(self, path: str, modified: float) -> None:
        while self._applies(modified) and _is_open(path):
            self._pause()

    def read(self, path: str) -> bytes | None:
        """As `read_file`, but between two writes."""
        data = read_file(path)
        while self._applies(_modified(path)):
            is_open, earlier = _is_open(path), data
            data = read_file(path)
            if not is_open and data == earlier:
                break
            self._pause()
        return data

    def _applies(self, modified: float) -> bool:
        return self._seconds_left > 0 and abs(time.time() - modified) < _SECONDS

    def _pause(self) -> None:
        time.sleep(_PAUSE_SECONDS)
        self._seconds_left -= _PAUSE_SECONDS


def _modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def _is_open(path: str) -> bool:
    try:
        return kernel.is_open_for_writing(path)
    except OSError:  # reading it will name the cause
        return False
