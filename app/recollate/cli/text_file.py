"""The text that `--text-file` names."""

import os
import sys

from recollate import limits
from recollate.errors import Invalid, NotFound, TooLarge
from recollate.files.disk import cause_of
from recollate.files.encoding import NotText, decode

_STANDARD_INPUT = "-"


def read_text(path: str) -> str:
    """Pipes are welcome, so the limit is on what is read and not on a size asked for first."""
    name = "Standard input" if path == _STANDARD_INPUT else path
    try:
        data = _first_bytes(path, limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise NotFound(f"There is no text file {path}.") from None
    except OSError as error:
        raise Invalid(f"{name} cannot be read: {cause_of(error)}.") from None
    if len(data) > limits.FILE_BYTES:
        raise TooLarge(f"{name} is larger than 4 MiB, the limit for a memory file.")
    try:
        return decode(data)[0]
    except NotText as error:
        raise Invalid(f"{name} cannot be used. {error}") from None


def _first_bytes(path: str, count: int) -> bytes:
    if path != _STANDARD_INPUT:
        with open(os.path.expanduser(path), "rb") as file:
            return file.read(count)
    if sys.stdin is None:
        raise OSError("it is closed")
    return sys.stdin.buffer.read(count)
