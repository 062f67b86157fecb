"""Reading memory files, whatever else may lie under their names."""

import errno
import hashlib
import os
import stat
import time

from recollate import limits
from recollate.errors import Unavailable

# A FIFO named x.md must not block the open.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_SECOND = 1_000_000_000
_UNSETTLED = "?"


class Unreadable(Unavailable):
    """The message is the cause, as a sentence about the file."""


def read_file(path: str, limit: int = limits.FILE_BYTES) -> bytes | None:
    """None when there is no such file."""
    try:
        descriptor = os.open(path, _READ_FLAGS)
        try:
            return _read_regular(descriptor, limit)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unreadable(f"It cannot be read: {cause_of(error)}.") from error


def cause_of(error: OSError) -> str:
    if error.errno == errno.ELOOP:
        return "its symbolic links lead in a circle"
    return (error.strerror or str(error)).lower()


def stands_for_a_file(path: str) -> bool:
    """A file, or a pipe or a loop of links in a file's place, of which a reader should be told."""
    try:
        mode = os.stat(path).st_mode
    except OSError as error:
        return error.errno == errno.ELOOP
    except ValueError:
        return False
    return stat.S_ISREG(mode) or stat.S_ISFIFO(mode)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def signature(status: os.stat_result) -> str:
    """Changes whenever the file does. Unsettled while a second write could still go unseen."""
    modified, changed, now = status.st_mtime_ns, status.st_ctime_ns, time.time_ns()
    tick = _SECOND // 20 if modified % _SECOND else 2 * _SECOND
    if -tick < now - modified < tick or -tick < now - changed < tick:
        return f"{status.st_ino}:{_UNSETTLED}"
    return f"{status.st_ino}:{status.st_size}:{modified}:{changed}"


def still_has(earlier: str, status: os.stat_result) -> bool:
    """A signature that has settled stays so, which saves asking the clock."""
    return earlier == f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def signature_at(path: str) -> str:
    """Empty when there is nothing to look at."""
    try:
        return signature(os.stat(path))
    except (OSError, ValueError):
        return ""


def is_unchanged(earlier: str, now: str) -> bool:
    """Whether two signatures prove that the file need not be read again."""
    return earlier == now and not now.endswith(_UNSETTLED)


def inode_of(file_signature: str) -> str:
    return file_signature.partition(":")[0]


def exists_as_spelled(path: str) -> bool:
    """False also after a rename that changed only letter case, on macOS and Windows."""
    try:
        return os.path.exists(path) and os.path.basename(path) in os.listdir(os.path.dirname(path))
    except OSError:
        return True


def _read_regular(descriptor: int, limit: int) -> bytes:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        kind = "a named pipe, " if stat.S_ISFIFO(status.st_mode) else ""
        raise Unreadable(f"It is {kind}not a regular file.")
    data = b""
    while max(len(data), status.st_size) <= limit:
        piece = os.read(descriptor, max(status.st_size + 1, 4096))
        if not piece:
            return data
        data += piece
    raise Unreadable(f"It is larger than {limit // 2**20} MiB, so it is not read.")
