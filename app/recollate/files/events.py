"""File events for some folders, and why there are none. All that we know of watchfiles is here."""

import math
import os
import threading
import time
from collections.abc import Generator, Iterable

import watchfiles

from recollate.files.paths import is_storable

_TICK_MILLISECONDS = 600
_QUIET_MILLISECONDS = 80  # so that a write in a few pieces is one change
_LONGEST_BURST_MILLISECONDS = 600
_OVERDUE_SECONDS = 5.0
_PAUSE_SECONDS = 0.5
_CAUSES = {
    "watch limit": "no inotify watches are left (fs.inotify.max_user_watches)",
    "os error 24": "no inotify instances or open files are left (fs.inotify.max_user_instances)",
}


class NoEvents(Exception):
    """The message is the cause."""


class _Alarm:
    """watchfiles times its ticks by the wall clock: set back an hour, that is an hour's silence."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self.due = math.inf

    def is_set(self) -> bool:
        if self.due == math.inf:  # setting up many watches takes its time
            self.due = time.monotonic() + _OVERDUE_SECONDS
        return self._stop.is_set() or time.monotonic() > self.due


def watchable(folders: Iterable[str]) -> dict[str, tuple[int, int]]:
    """Each with its device and inode: a watch stays with those, whatever takes over the path.

    `ignore_permission_denied` is no way to pass over a closed folder. It hides every other
    error too, the limit on watches among them.
    """
    found = {}
    for folder in filter(is_storable, folders):
        try:
            status = os.stat(folder)
        except OSError:
            continue
        if os.access(folder, os.R_OK):
            found[folder] = status.st_dev, status.st_ino
    return found


def changes_in(folders: Iterable[str], stop: threading.Event) -> Generator[set[str], None, None]:
    """The changed paths, maybe none, at every tick. It ends when events may have been lost.

    But watchfiles does not tell when inotify's queue overflows, so a caller must also look.
    """
    alarm = _Alarm(stop)
    try:
        for changes in watchfiles.watch(
            *folders,
            watch_filter=None,  # the default would ignore a source under, say, .venv
            recursive=False,
            force_polling=False,  # its own polling misses writes within one second
            stop_event=alarm,
            step=_QUIET_MILLISECONDS,
            debounce=_LONGEST_BURST_MILLISECONDS,
            rust_timeout=_TICK_MILLISECONDS,
            yield_on_timeout=True,
            debug=False,  # else a variable makes it print every path
            ignore_permission_denied=False,
            raise_interrupt=False,
        ):
            yield {path for _, path in changes}
            alarm.due = math.inf
    except (OSError, RuntimeError) as error:
        said = str(error)
        # A folder left before it could be watched, or an event named a file that is not UTF-8.
        if isinstance(error, FileNotFoundError) or said.startswith("Unable to decode path"):
            stop.wait(_PAUSE_SECONDS)
            return
        known = (cause for words, cause in _CAUSES.items() if words in said)
        raise NoEvents(next(known, f"the system says “{said.partition(' about [')[0]}”")) from None
