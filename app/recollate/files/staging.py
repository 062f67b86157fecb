"""Writing a large file that appears whole, and of which a killed process leaves nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from recollate.files.atomic import Write, move_unless_taken, sync_folder

_DESCRIPTORS = "/proc/self/fd"
_PRIVATE = 0o600


@contextmanager
def staged(path: str, *, overwrite: bool) -> Iterator[IO[bytes]]:
    """Only its owner can read it. Off Linux, a kill leaves a temporary file beside `path`."""
    temporary = Write(os.path.abspath(path), None, None).temporary
    unnamed = _open_unnamed(os.path.dirname(temporary))

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags, _PRIVATE) if unnamed is None else unnamed

    try:
        with open(temporary, "xb", opener=opener) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed is not None:
                # The path is absolute, but only with a folder's descriptor is the link followed.
                os.link(f"{_DESCRIPTORS}/{unnamed}", temporary, src_dir_fd=unnamed)
        (os.replace if overwrite else move_unless_taken)(temporary, path)
        sync_folder(os.path.dirname(temporary))
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _open_unnamed(folder: str) -> int | None:
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_DESCRIPTORS):
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, _PRIVATE)
    return None
