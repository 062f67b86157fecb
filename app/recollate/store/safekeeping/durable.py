"""Putting the database's companion files on the disk, so that a power cut leaves them whole."""

import os
from pathlib import Path

from recollate.files.atomic import sync_folder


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
