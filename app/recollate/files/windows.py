"""The two calls of Windows that `kernel` needs and Python lacks."""

import ctypes
import errno
import time
from functools import cache
from typing import Any

_GENERIC_READ = 0x80000000
_SHARE_READ_AND_DELETE = 0x1 | 0x4
_OPEN_EXISTING = 3
_INVALID_HANDLE = ctypes.c_void_p(-1).value
_IGNORE_MERGE_ERRORS = 0x2

_NOT_FOUND = (2, 3)
_SHARING_VIOLATION = 32
_IN_USE = (_SHARING_VIOLATION, 1175, 1176)  # after these, both files still have their names
_MOVED_HALFWAY = 1177
_TRIES = 50
_PAUSE_SECONDS = 0.02

_ctypes: Any = ctypes  # whose Windows half a type checker does not know elsewhere


def replace_keeping(source: str, path: str, spare: str) -> bool:
    """Puts `source` at `path`, and what lay there at `spare`. False if a rename must do."""
    for _ in range(_TRIES):
        if _kernel32().ReplaceFileW(path, source, spare, _IGNORE_MERGE_ERRORS, None, None):
            return True
        code = _ctypes.get_last_error()
        if code in _NOT_FOUND:
            raise FileNotFoundError(errno.ENOENT, "No such file", path)
        if code == _MOVED_HALFWAY:
            raise FileExistsError(errno.EEXIST, "Another program took the file's name", path)
        if code not in _IN_USE:
            return False
        time.sleep(_PAUSE_SECONDS)  # a reader, such as a virus scanner, soon lets go
    raise PermissionError(errno.EACCES, "Another program holds the file open", path)


def is_open_for_writing(path: str) -> bool:
    """Windows refuses an open that would deny others what one of them already has."""
    handle = _kernel32().CreateFileW(
        path, _GENERIC_READ, _SHARE_READ_AND_DELETE, None, _OPEN_EXISTING, 0, None
    )
    if handle == _INVALID_HANDLE:
        return bool(_ctypes.get_last_error() == _SHARING_VIOLATION)
    _kernel32().CloseHandle(handle)
    return False


@cache
def _kernel32() -> Any:
    """A copy of our own, so that these argument types reach no other library."""
    library = _ctypes.WinDLL("kernel32", use_last_error=True)
    name, number, pointer = ctypes.c_wchar_p, ctypes.c_uint32, ctypes.c_void_p
    library.ReplaceFileW.argtypes = name, name, name, number, pointer, pointer
    library.CreateFileW.argtypes = name, number, number, pointer, number, number, pointer
    library.CreateFileW.restype = pointer
    library.CloseHandle.argtypes = (pointer,)
    return library
