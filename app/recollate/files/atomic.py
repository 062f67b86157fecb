"""Replacing one file, whole or not at all, and only if it still holds what we expect."""

import contextlib
import errno
import os
import secrets
import shutil
import stat
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import groupby

from recollate import limits
from recollate.errors import Conflict
from recollate.files import kernel
from recollate.files.disk import Unreadable, read_file

_WAIT_FOR_WRITER_SECONDS = 1.0
_STAGED_TOGETHER = 16


class FileMovedOn(Conflict):
    """Another program wrote the file after the plan was made. Its write is intact."""

    def __init__(self, path: str) -> None:
        super().__init__(f"Another program is changing {os.path.basename(path)}. Try again.")


def _temporary_name() -> str:
    return f".recollate-{secrets.token_hex(8)}.tmp"  # agents load what ends in .md


@dataclass(frozen=True)
class Write:
    """None stands for no file. With `is_link`, the bytes are a symlink's target."""

    path: str
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    mode: int | None = None  # for a file that is created
    is_link: bool = False
    temporary_name: str = field(default_factory=_temporary_name)

    @property
    def target(self) -> str:
        """New text goes to a symlink's target, so that the link stays one."""
        if self.is_link or None in (self.before, self.after) or not os.path.islink(self.path):
            return self.path
        return os.path.realpath(self.path)

    @property
    def temporary(self) -> str:
        return os.path.join(os.path.dirname(self.target), self.temporary_name)

    def reversed(self) -> "Write":
        return replace(self, before=self.after, after=self.before)

    def current(self) -> bytes | None:
        if self.is_link and os.path.islink(self.path):
            return os.fsencode(os.readlink(self.path))
        return read_file(self.path, limits.CONFIG_BYTES)


def apply(write: Write) -> None:
    write = replace(write, path=write.target)
    _put_in_place(write)
    sync_folder(os.path.dirname(write.path))


def _put_in_place(write: Write) -> None:
    try:
        if write.is_link:
            _relink(write)
        elif write.after is None:
            _remove(write)
        elif write.before is None:
            _create(write, write.after)
        else:
            _replace(write, write.after)
    except (FileExistsError, FileNotFoundError, Unreadable):
        raise FileMovedOn(write.path) from None
    except OSError as error:
        if error.errno and not error.filename:  # as of a full disk
            error.filename = write.path
        raise
    finally:
        discard_temporary(write)


def apply_all(writes: Sequence[Write], on_done: Callable[[Write], object]) -> None:
    """In their order. A long run of new files shares its waits for the disk."""
    for is_new, group in groupby(writes, _is_creation):
        run = list(group)
        if is_new and len(run) > _STAGED_TOGETHER:
            _create_all(run, on_done)
        else:
            for write in run:
                apply(write)
                on_done(write)


def _is_creation(write: Write) -> bool:
    return write.before is None and write.after is not None and not write.is_link


def _create_all(writes: Sequence[Write], on_done: Callable[[Write], object]) -> None:
    def create(share: Sequence[Write]) -> None:
        for write in share:
            _put_in_place(write)
            on_done(write)

    # Leaving the pool waits for every thread, so none writes while a failure is undone.
    with ThreadPoolExecutor(_STAGED_TOGETHER) as pool:
        for start in range(0, len(writes), _STAGED_TOGETHER**2):
            some = writes[start : start + _STAGED_TOGETHER**2]
            list(pool.map(create, (some[at::_STAGED_TOGETHER] for at in range(_STAGED_TOGETHER))))
    for folder in {os.path.dirname(write.path) for write in writes}:
        sync_folder(folder)


def discard_temporary(write: Write) -> None:
    with contextlib.suppress(OSError):
        kernel.end_exchange(write.temporary, write.target)
        try:
            os.unlink(write.temporary)
        except PermissionError:  # Windows deletes no read-only file
            os.chmod(write.temporary, stat.S_IREAD | stat.S_IWRITE)
            os.unlink(write.temporary)


def _expect(write: Write) -> None:
    if write.current() != write.before:
        raise FileMovedOn(write.path)


def _expect_at_rest(write: Write) -> None:
    """A program that holds the file open would go on writing to the one that we move aside."""
    if _once_closed(write.path) != write.before:
        raise FileMovedOn(write.path)


def _relink(write: Write) -> None:
    _expect(write)
    if write.before is not None:
        os.unlink(write.path)
    if write.after is not None:
        os.symlink(os.fsdecode(write.after), write.path)


def _check_displaced(write: Write, put_back: Callable[[Write], None]) -> None:
    """The file that we moved aside is about to be deleted, so in any doubt it goes back."""
    try:
        if not _was_as_expected(write):
            raise FileMovedOn(write.path)
    except BaseException:
        put_back(write)
        raise


def _was_as_expected(write: Write) -> bool:
    """With no wait, since others can see our text meanwhile."""
    return _once_closed(write.temporary, waits=False) == write.before


def _create(write: Write, data: bytes) -> None:
    _stage(write.temporary, data, write.mode)
    move_unless_taken(write.temporary, write.path)


def _remove(write: Write) -> None:
    _expect_at_rest(write)
    os.rename(write.path, write.temporary)
    _check_displaced(write, _move_back)


def _move_back(write: Write) -> None:
    try:
        move_unless_taken(write.temporary, write.path)
    except FileExistsError:
        _rejoin(write)


def _rejoin(write: Write) -> None:
    """The rival wrote to the file that we moved aside, and then began a new one."""
    first, second = (
        read_file(p, limits.CONFIG_BYTES) or b"" for p in (write.temporary, write.path)
    )
    is_one_text = rejoined(write.before or b"", first, second) != second
    if is_one_text and kernel.exchange(write.temporary, write.path):
        _append(write.path, _once_closed(write.temporary) or b"")


def rejoined(before: bytes, first: bytes, second: bytes) -> bytes:
    """What a rival's two files come to. The second stands alone, unless both were appends."""
    return first + second if first.startswith(before) and not second.startswith(before) else second


def _append(path: str, data: bytes) -> None:
    with open(path, "ab") as file:
        file.write(data)


def _replace(write: Write, data: bytes) -> None:
    status = os.stat(write.path)
    if not os.access(write.path, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only", write.path)
    _stage(write.temporary, data, stat.S_IMODE(status.st_mode))
    _copy_ownership(write, status)
    _expect_at_rest(write)
    if kernel.exchange(write.temporary, write.path):
        _check_displaced(write, _give_way)
    else:
        os.replace(write.temporary, write.path)


def _give_way(write: Write) -> None:
    """A write fell between our check and our swap: swap it back in."""
    kernel.exchange(write.temporary, write.path)
    displaced, ours = _once_closed(write.temporary), write.after or b""
    if displaced is None or displaced == ours:
        return
    # The rival wrote again, to our file, in the instant that it stood there.
    if displaced.startswith(ours):
        _append(write.path, displaced[len(ours) :])
    else:
        os.replace(write.temporary, write.path)


def _once_closed(path: str, *, waits: bool = True) -> bytes | None:
    """The bytes of a file. None if a writer will not let go of it."""
    deadline = time.monotonic() + _WAIT_FOR_WRITER_SECONDS
    while kernel.is_open_for_writing(path):
        if not waits or time.monotonic() > deadline:
            return None
        time.sleep(0.005)
    try:
        return read_file(path, limits.CONFIG_BYTES)
    except Unreadable:
        return None


def _stage(path: str, data: bytes, mode: int | None) -> None:
    def opener(name: str, flags: int) -> int:
        return os.open(name, flags, 0o666 if mode is None else 0o600)

    with open(path, "xb", opener=opener) as file:
        file.write(data)
        file.flush()
        if mode is not None:
            os.chmod(path, mode)
        os.fsync(file.fileno())


def _copy_ownership(write: Write, status: os.stat_result) -> None:
    """Owner, flags and extended attributes, as far as we are allowed."""
    with contextlib.suppress(OSError):
        if hasattr(os, "chown"):
            os.chown(write.temporary, -1, status.st_gid)  # which takes less right than the owner
            os.chown(write.temporary, status.st_uid, -1)
    with contextlib.suppress(OSError):
        shutil.copystat(write.path, write.temporary)
        os.utime(write.temporary)


def move_unless_taken(source: str, path: str) -> None:
    try:
        os.link(source, path)
    except FileExistsError:
        raise
    except OSError:  # a file system with no hard links
        kernel.rename_unless_taken(source, path)


def make_folder(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    sync_folder(os.path.dirname(folder))


def sync_folder(folder: str | os.PathLike[str]) -> None:
    with contextlib.suppress(OSError):  # Windows and some network mounts cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
