"""What was handed in to be imported: a folder, a zip or one file, all read alike."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from recollate import limits
from recollate.errors import Invalid, NotFound, TooLarge
from recollate.files.disk import Unreadable, cause_of, stands_for_a_file
from recollate.files.paths import is_storable, is_within, relative_link
from recollate.files.walk import walk
from recollate.transfer.archive import Archive, is_archive, open_archive

# What some reader has a use for. A folder's other files are not even counted.
ENDINGS = (".md", ".markdown", ".json", ".jsonl", ".db", ".db-wal")


class LooseFiles:
    """Files on disk, with the methods of `Archive`."""

    def __init__(self, paths: dict[str, str], folder: str | None = None) -> None:
        self.names = sorted(paths)
        self.paths = paths
        self._folder = folder

    def __contains__(self, name: str) -> bool:
        return name in self.paths

    def size(self, name: str) -> int:
        return self._status(name).st_size

    def modified(self, name: str) -> float | None:
        return self._status(name).st_mtime

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        if (size := self.size(name)) > limit:
            raise TooLarge(f"“{name}” has {size:,} bytes; the limit is {limit:,}.")
        with self.open(name) as file:
            return file.read(size)

    def open(self, name: str) -> IO[bytes]:
        self._status(name)
        try:
            return open(self.paths[name], "rb")
        except OSError as error:
            raise Unreadable(f"“{name}” cannot be read: {cause_of(error)}.") from None

    def _status(self, name: str) -> os.stat_result:
        if name not in self.paths:
            raise Unreadable(f"“{name}” is missing.")
        if self._folder and not is_within(self.paths[name], self._folder):
            raise Unreadable(f"“{name}” is a link that leads out of the folder.")
        try:
            status = os.stat(self.paths[name])
        except OSError as error:
            raise Unreadable(f"“{name}” cannot be read: {cause_of(error)}.") from None
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(f"“{name}” is not a regular file.")
        return status


@dataclass(frozen=True)
class Parcel:
    name: str  # what its owner calls it
    files: Archive | LooseFiles
    scratch: Path  # where a reader may make a temporary folder
    folder_name: str = ""  # of the folder that was given or zipped
    is_one_file: bool = False
    is_in_place: bool = False  # neither uploaded nor zipped, so nothing was left behind
    unreadable: tuple[tuple[str, str], ...] = ()  # folders in it, each with the cause

    def real_path(self, name: str) -> str | None:
        files = self.files
        return files.paths[name] if self.is_in_place and isinstance(files, LooseFiles) else None


@contextmanager
def open_parcel(path: str, scratch: Path, name: str | None = None) -> Iterator[Parcel]:
    """`name` is for an upload, whose `path` is a temporary one."""
    if "\0" in path or not (os.path.exists(path) or stands_for_a_file(path)):
        raise NotFound(f"There is no file or folder {path}.")
    real_path = os.path.realpath(path)
    is_in_place = name is None
    name = name or os.path.basename(os.path.abspath(path))
    if not is_storable(name):
        raise Invalid("Its name is not valid UTF-8. Rename it.")
    if os.path.isdir(path):
        yield _folder(real_path, name, scratch)
    elif is_archive(path) or (name.lower().endswith(".zip") and os.path.isfile(path)):
        with open_archive(path) as archive:
            yield Parcel(name, archive, scratch, archive.top_folder)
    else:
        files = LooseFiles({name: real_path})
        _check_extent(1, files.size(name))
        yield Parcel(name, files, scratch, is_one_file=True, is_in_place=is_in_place)


def _folder(folder: str, name: str, scratch: Path) -> Parcel:
    listing = walk(folder, folder, endings=ENDINGS)
    if cause := listing.unreadable.get(folder):
        raise Unreadable(f"{name} cannot be read: {cause}.")
    paths = {relative_link(folder, path): os.path.realpath(path) for path in listing.files}
    inside = [path for path in paths.values() if is_within(path, folder) and os.path.isfile(path)]
    _check_extent(len(paths), sum(map(os.path.getsize, inside)))
    unreadable = tuple(
        (relative_link(folder, path), cause.replace("its repository", "the folder"))
        for path, cause in sorted(listing.unreadable.items())
    )
    files = LooseFiles(paths, folder)
    return Parcel(name, files, scratch, name, is_in_place=True, unreadable=unreadable)


def _check_extent(count: int, size: int) -> None:
    if count > limits.ARCHIVE_ENTRIES:
        raise TooLarge(f"It has {count:,} files; the limit is {limits.ARCHIVE_ENTRIES:,}.")
    if size > limits.ARCHIVE_BYTES:
        raise TooLarge(f"It has {size:,} bytes; the limit for an import is 1 GiB.")
