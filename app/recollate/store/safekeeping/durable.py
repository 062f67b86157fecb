"""Putting the database's companion files on the disk, so that a power cut leaves them whole."""

import os
from contextlib import suppress
from pathlib import Path


def new_private_file(path: Path) -> Path:
    path.unlink(missing_ok=True)
    path.touch(0o600)
    return path


def put_in_place(finished: Path, path: Path) -> None:
    """Never for a database that this process has open: closing a file drops its POSIX locks."""
    with finished.open("r+b") as file:
        os.fsync(file.fileno())
    finished.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network mounts cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
