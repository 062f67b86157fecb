"""What each platform offers for replacing a file that another program may be writing."""

import errno
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

_AT_FDCWD = -100
_SWAP = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS
_NO_REPLACE = {"linux": 1, "darwin": 4}  # RENAME_NOREPLACE, RENAME_EXCL
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM)
_MOUNTS = "/proc/self/mountinfo"
_SERVED = (b"nfs", b"cifs", b"smb")


def exchange(first: str, second: str) -> bool:
    """Swap two files. False where the platform or file system cannot.

    Linux and macOS mostly do it in one step. Otherwise `second` passes through a spare name, and
    `end_exchange` clears up after a crash.
    """
    if _rename(first, second, _SWAP):
        return True
    spare = _spare_name(first)
    if not _replace_keeping(first, second, spare):
        return False
    os.rename(spare, first)
    return True


def end_exchange(first: str, second: str) -> None:
    """Leaves one that was cut short as if it were done or, with `second` gone, never begun."""
    if os.path.lexists(spare := _spare_name(first)):
        os.replace(spare, first if os.path.lexists(second) else second)


def rename_unless_taken(source: str, path: str) -> None:
    if not _rename(source, path, _NO_REPLACE.get(sys.platform, 0)):
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)
        os.rename(source, path)  # which on Windows replaces nothing


def is_open_for_writing(path: str) -> bool:
    """Whether some program holds the file open to write. False where there is no telling."""
    if sys.platform == "win32":
        from recollate.files import windows

        return windows.is_open_for_writing(path)
    if sys.platform != "linux":
        return False
    import fcntl

    # A FIFO that took the file's place must not block the open.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        # A broken lease sends SIGIO, which would end the process; SIGURG is ignored.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return error.errno == errno.EAGAIN and not _is_on_a_server(descriptor)
    finally:
        os.close(descriptor)  # which ends the lease
    return False


def _is_on_a_server(descriptor: int) -> bool:
    """NFS and SMB refuse a lease whenever the server has granted none, writer or no writer."""
    device = os.fstat(descriptor).st_dev
    number = b"%d:%d" % (os.major(device), os.minor(device))
    with suppress(OSError), open(_MOUNTS, "rb") as mounts:
        for line in mounts:
            if line.split()[2] == number:
                return line.partition(b" - ")[2].startswith(_SERVED)
    return False


def _spare_name(path: str) -> str:
    stem, ending = os.path.splitext(path)
    return f"{stem}-old{ending}"


def _replace_keeping(source: str, path: str, spare: str) -> bool:
    """Puts `source` at `path`, and what lay there at `spare`."""
    if sys.platform == "win32":
        from recollate.files import windows

        return windows.replace_keeping(source, path, spare)
    try:
        os.link(path, spare)
    except FileNotFoundError:
        raise
    except OSError:  # a file system with no hard links
        return False
    os.replace(source, path)
    return True


def _rename(source: str, path: str, flags: int) -> bool:
    """False where these flags are unknown."""
    rename = _rename_with_flags(sys.platform)
    if rename is None:
        return False
    import ctypes

    if rename(os.fsencode(source), os.fsencode(path), flags) == 0:
        return True
    code = ctypes.get_errno()
    if code in _UNSUPPORTED:
        return False
    raise OSError(code, os.strerror(code), path)


@cache
def _rename_with_flags(platform: str) -> Callable[[bytes, bytes, int], int] | None:
    if platform not in _NO_REPLACE:
        return None
    import ctypes

    library = ctypes.CDLL(None, use_errno=True)
    if platform == "darwin":
        return getattr(library, "renamex_np", None)
    renameat2 = getattr(library, "renameat2", None)
    return renameat2 and (lambda old, new, flags: renameat2(_AT_FDCWD, old, _AT_FDCWD, new, flags))
