"""Taking back one write, however far it got, and keeping what others have written since."""

import errno
import os
from contextlib import suppress
from dataclasses import replace

from recollate import limits
from recollate.errors import Invalid
from recollate.files import atomic, kernel
from recollate.files.atomic import FileMovedOn, Write
from recollate.files.disk import read_file
from recollate.files.encoding import decode
from recollate.files.merge import merge

_TRIES = 5


def undo(write: Write) -> None:
    """Can itself be cut short, and is then simply done again."""
    # Under a name of its own, so that what it stages is never taken for another program's text.
    way_back = replace(write, temporary_name=write.temporary_name.replace(".tmp", "-undo.tmp"))
    atomic.discard_temporary(way_back)
    displaced = _displaced_by(write)
    if displaced is None:
        atomic.discard_temporary(write)
    elif write.current() == write.after:
        os.replace(write.temporary, write.target)  # that very file, which may still be open
        return
    _go_back(way_back, displaced)
    atomic.discard_temporary(write)


def _displaced_by(write: Write) -> bytes | None:
    """What another program wrote in the instant before our swap."""
    kernel.end_exchange(write.temporary, write.target)
    aside = read_file(write.temporary, limits.CONFIG_BYTES)
    # With no swap made, it is what we staged, of which a power cut can leave anything.
    if aside is None or write.before is None or write.current() == write.before:
        return None
    # A beginning of our own text is what a writer leaves that was killed while it staged.
    is_ours = aside == write.before or (write.after or b"").startswith(aside)
    return None if is_ours and not kernel.is_open_for_writing(write.temporary) else aside


def _go_back(write: Write, displaced: bytes | None) -> None:
    before = displaced or write.before
    for _ in range(_TRIES):
        now = write.current()
        wanted = _without(before, write.after, now)
        if displaced and now is not None and write.after is None:
            wanted = atomic.rejoined(write.before or b"", displaced, now)
        with suppress(FileMovedOn):
            if wanted != now:
                atomic.apply(replace(write, before=now, after=wanted))
            return
    raise OSError(errno.EBUSY, "Another program keeps writing to it", write.path)


def _without(before: bytes | None, after: bytes | None, now: bytes | None) -> bytes | None:
    """`now` less the change from `before` to `after`. As it is, unless it clearly holds that."""
    if now == after:
        return before
    if before is None or after is None or now is None or now == before:
        return now
    if now.startswith(after) and (len(before) < len(after) or not now.startswith(before)):
        return before + now[len(after) :]
    try:
        (old, _), (new, _), (text, encoding) = map(decode, (before, after, now))
        if merge(old, new, text).text != text:
            return now
        merged = merge(new, old, text)
        return now if merged.conflicts else encoding.encode(merged.text)
    except Invalid:
        return now
