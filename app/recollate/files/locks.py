"""Taking a lock file."""

from pathlib import Path

from filelock import BaseFileLock, Timeout

from recollate.files.disk import cause_of
from recollate.files.faults import Unwritable


def take(lock: BaseFileLock, seconds: float, poll_seconds: float = 0.05) -> bool:
    """False if another holds it for that long. filelock passes on every other error as it is."""
    try:
        lock.acquire(max(seconds, 0), poll_seconds)  # less than none would mean for ever
    except Timeout:  # itself an OSError
        return False
    except OSError as error:
        raise Unwritable(Path(lock.lock_file).parent, cause_of(error)) from None
    return True
