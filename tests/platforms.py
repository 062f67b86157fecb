"""A stand-in for Windows' kernel32, which does what its documentation says."""

import os
from types import SimpleNamespace

from recollate.files import kernel, windows


class Kernel32:
    def __init__(self):
        self.faults = []  # the error codes of the next calls
        self.last_error = 0

    def ReplaceFileW(self, replaced, replacement, backup, _flags, _exclude, _reserved):
        self.last_error = self.faults.pop(0) if self.faults else 0
        if not os.path.exists(replaced):
            self.last_error = 2
        if self.last_error in (0, 1177):
            os.rename(replaced, backup)
        if self.last_error == 0:
            os.rename(replacement, replaced)
        return int(self.last_error == 0)


def as_on_windows(monkeypatch):
    library = Kernel32()
    monkeypatch.setattr(windows, "_kernel32", lambda: library)
    errors = SimpleNamespace(get_last_error=lambda: library.last_error)
    monkeypatch.setattr(windows, "_ctypes", errors)
    monkeypatch.setattr(kernel, "_rename_with_flags", lambda _: None)
    monkeypatch.setattr(kernel, "_replace_keeping", windows.replace_keeping)
    return library
