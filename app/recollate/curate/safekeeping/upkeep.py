"""Making the daily backup, in a way that keeps nobody waiting."""

import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from recollate.curate.safekeeping.database_file import DatabaseFile
from recollate.errors import Refusal
from recollate.store.safekeeping.backups import Occasion, Unsound, backup_lock, is_due, make_backup
from recollate.store.wiping.wipe import finish_wipe

log = logging.getLogger(__name__)

FAILURE = "backup-failed.txt"
_SMALL_BYTES = 2 * 2**20  # is done sooner than a process has started
_RETRY_SECONDS = 3600
_FIRST_LOOK_SECONDS = 5.0
_LOOK_SECONDS = 30.0


def back_up_soon(file: DatabaseFile) -> None:
    """If it is due. A large database gets a process of its own, which outlives a command."""
    with suppress(OSError):
        if not is_due(file.path) or _has_just_failed(file.path):
            return
        if file.path.stat().st_size <= _SMALL_BYTES:
            back_up(file)
            return
        with backup_lock(file.path, wait=False) as is_free:
            if not is_free:
                return
        nothing = subprocess.DEVNULL
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, file.path.parent],
            stdin=nothing,
            stdout=nothing,
            stderr=nothing,
            cwd=file.path.anchor,
            start_new_session=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()


def back_up(file: DatabaseFile) -> None:
    """If it is due. It reads everything, and so finds damage that no query has met."""
    failure = file.path.with_name(FAILURE)
    try:
        with file.tending(), backup_lock(file.path, wait=False) as is_ours:
            if is_ours and is_due(file.path):
                _back_up(file)
                failure.unlink(missing_ok=True)
    except Refusal as refusal:
        log.warning("The daily backup failed. `recollate doctor` says why.")
        with suppress(OSError):
            failure.write_text(str(refusal), encoding="utf-8")


def _back_up(file: DatabaseFile) -> None:
    if file.mend(thorough=False):
        return  # until the files have been indexed afresh
    finish_wipe(file.engine, file.held)
    with file.held():
        file.note_roster()  # in case that has been damaged
    try:
        make_backup(file.path, Occasion.DAILY)
    except Unsound:
        if not file.mend(thorough=True, with_index=True):
            raise Refusal("Its copy came out damaged, so the disk may be failing.") from None


def _has_just_failed(database: Path) -> bool:
    failure = database.with_name(FAILURE)
    return failure.exists() and abs(time.time() - failure.stat().st_mtime) < _RETRY_SECONDS


class Upkeep:
    """For a process that stays. Its connections answer from their caches, so it looks anew."""

    def __init__(self, file: DatabaseFile) -> None:
        self._file = file
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="upkeep", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        seconds = _FIRST_LOOK_SECONDS
        while not self._stop.wait(seconds):
            seconds = _LOOK_SECONDS
            with suppress(Refusal):  # the next request meets it too
                if self._file.path.parent.exists():
                    self._file.follow()
                    self._file.mend(thorough=False)
                    back_up_soon(self._file)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    if (folder := Path(sys.argv[1])).exists():
        with closing(DatabaseFile(folder)) as opened:
            back_up(opened)
