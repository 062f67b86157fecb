"""Damaged databases, each in a folder of its own. Only a purge deletes them."""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from recollate.files.atomic import sync_folder

FOLDER = "damaged"
_NOTE = "what-happened.txt"


def folders_aside(database: Path) -> list[Path]:
    return sorted(path for path in database.with_name(FOLDER).glob("*") if path.is_dir())


def next_folder_aside(database: Path) -> Path:
    """The one that a killed process had begun to fill, if there is one."""
    folders = folders_aside(database)
    is_unfinished = folders and not (folders[-1] / _NOTE).exists()
    if is_unfinished and not (database.exists() and any(folders[-1].iterdir())):
        return folders[-1]
    name = f"{len(folders) + 1:03}-{time.strftime('%Y%m%d-%H%M%S')}"
    return database.with_name(FOLDER) / name


def set_aside(database: Path, folder: Path, backups: Iterable[Path]) -> None:
    """The database goes first, so that nobody can open it and start another log.

    A process that still has it open keeps to the moved files. SQLite then neither merges nor
    deletes a log on closing.
    """
    folder.parent.mkdir(0o700, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    companions = (Path(f"{database}{ending}") for ending in ("-wal", "-shm", "-journal"))
    for path in (database, *companions, *backups):
        with suppress(FileNotFoundError):
            path.replace(folder / path.name)
    for each in (folder, folder.parent, database.parent):
        sync_folder(each)


def close_folder(folder: Path, note: str) -> None:
    """Once there is a database again."""
    with suppress(OSError):
        (folder / _NOTE).write_text(f"{note}\n", encoding="utf-8")


def discard_aside(database: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(database.with_name(FOLDER))
    sync_folder(database.parent)
