"""What the machine can refuse, in words: a full disk, a read-only folder, no more open files."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

from recollate.errors import Unavailable
from recollate.files.disk import cause_of

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_OF_THE_MACHINE = (
    *NO_ROOM,
    *(errno.EROFS, errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG),
    *(errno.EMFILE, errno.ENFILE, errno.EIO, errno.ESTALE, errno.ENOLCK),
)
_FULL = "no space left on device"
_PROBE_BYTES = _SPARE_BYTES = 256 * 1024
_COPIES = 3  # of a text: in the intent, in the history and in the search index


class Unwritable(Unavailable):
    """The data folder takes no writes just now. What is recorded can still be read."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"The data folder {folder} cannot be written: {cause}. "
            "Nothing can be changed or recorded until that is mended."
        )


class NotUndone(Unwritable):
    def __init__(self, error: OSError) -> None:
        Unavailable.__init__(
            self,
            f"A change failed, and cannot be undone yet: {cause_of(error)}. Free some space: "
            "Recollate then undoes it, and until then changes nothing else.",
        )


class HalfDone(Unavailable):
    def __init__(self, path: str, error: OSError) -> None:
        super().__init__(
            f"A change failed midway, and could not be undone in {path}: {cause_of(error)}. "
            "What stays of it is recorded as an outside edit, which you can revert."
        )


def require_room(folder: Path, size: int) -> None:
    """Before files are touched. The database would take the room that their undoing needs."""
    usage = shutil.disk_usage(folder)
    if usage.total and usage.free < size * _COPIES + _SPARE_BYTES:  # some mounts tell nothing
        raise Unwritable(folder, f"{_FULL} ({usage.free // 1024:,} KiB are free)")


def why_refused(error: BaseException | None, folder: Path) -> str | None:
    """Why SQLite could not write there. Mostly it says only "disk I/O error", so we try too."""
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_FULL":
        return _FULL
    if not name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
        return None
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_PROBE_BYTES))  # zeros may take no room
            probe.flush()
            os.fsync(probe.fileno())
    except OSError as error:
        return cause_of(error)
    return None


def as_refusal(error: OSError) -> Unavailable:
    """For each door, as the last resort. Any other error is a bug of ours, and is raised again."""
    if error.errno not in _OF_THE_MACHINE:
        raise error
    folder = os.path.dirname(error.filename) if isinstance(error.filename, str) else ""
    where = f"A file in {folder}" if folder else "A file"
    return Unavailable(f"{where} could not be used: {cause_of(error)}.")
