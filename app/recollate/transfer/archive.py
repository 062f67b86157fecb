"""Reading a zip that anyone may have made. It is checked whole first, and never unpacked to disk.

A name in it is only a key for `read`. An archive within it is a file like any other.
"""

import io
import os
import re
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from recollate import limits
from recollate.errors import Invalid, TooLarge
from recollate.files.disk import cause_of
from recollate.files.paths import fold

EXACT_TIME = struct.Struct("<HHBl")  # the extra field 0x5455: its id, size, flags and UTC time

_CHUNK = 1024 * 1024
_ENTRY_MARK, _END_MARK = b"PK\x01\x02", b"PK\x05\x06"
_ENCRYPTED, _UTF8 = 0x41, 0x800
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, struct.error, OverflowError)


class BadArchive(Invalid):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The archive is refused, and nothing was imported: {cause}.")


class Archive:
    def __init__(self, packed: ZipFile, entries: dict[str, ZipInfo]) -> None:
        self._packed = packed
        self._entries = entries
        self.names = sorted(entries)  # of files, with `/` between folders
        self.top_folder = ""  # the one that held everything, and is left out of the names

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def size(self, name: str) -> int:
        return self._entry(name).file_size

    def modified(self, name: str) -> float | None:
        """None where the packer gave no date, which it says with the format's first day."""
        entry = self._entry(name)
        extra = entry.extra
        while len(extra) >= EXACT_TIME.size:
            kind, size, flags, seconds = EXACT_TIME.unpack_from(extra)
            if kind == 0x5455 and size >= 5 and flags & 1:
                return float(seconds) if seconds > 0 else None
            extra = extra[4 + size :]
        if entry.date_time[:3] > (1980, 1, 1):
            with suppress(ValueError, OverflowError):
                return datetime(*entry.date_time).timestamp()  # noqa: DTZ001 (a zip has no zone)
        return None

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        if (size := self.size(name)) > limit:
            raise TooLarge(f"{_quoted(name)} has {size:,} bytes; the limit is {limit:,}.")
        with self.open(name) as file:
            return file.read(size)

    def open(self, name: str) -> IO[bytes]:
        return self._packed.open(self._entry(name))

    def _entry(self, name: str) -> ZipInfo:
        if name not in self._entries:
            raise BadArchive(f"it lacks {_quoted(name)}")
        return self._entries[name]


def is_archive(path: str | os.PathLike[str]) -> bool:
    """Also true of a damaged one, so that it is refused for what it is."""
    if not os.path.isfile(path):
        return False
    with suppress(OSError), open(path, "rb") as file:
        if file.read(4) in (b"PK\x03\x04", b"PK\x05\x06"):
            return True
    return os.fspath(path).lower().endswith(".zip")


@contextmanager
def open_archive(source: str | os.PathLike[str] | IO[bytes]) -> Iterator[Archive]:
    """Refuses with `BadArchive` or `TooLarge`. Every file of an archive that opens can be read."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            try:
                source = stack.enter_context(open(source, "rb"))
            except OSError as error:
                raise Invalid(f"{source} cannot be read: {cause_of(error)}.") from None
        size = _check_extent(source)
        try:
            packed = stack.enter_context(ZipFile(source))
        except (*_DAMAGE, NotImplementedError):
            source.seek(0)
            began = source.read(2) == b"PK"
            raise BadArchive("it is cut short or damaged" if began else "it is no zip") from None
        entries = _listed(packed.infolist(), size)
        _check_count(source, size, len(packed.infolist()))
        for entry in packed.infolist():
            _check_content(packed, entry)
        top = _top_folder(list(entries))
        archive = Archive(packed, {name[len(top) :]: entry for name, entry in entries.items()})
        archive.top_folder = top.rstrip("/")
        yield archive


def _check_extent(file: IO[bytes]) -> int:
    """Entries are counted before `ZipFile` makes an object of each, whatever the zip claims."""
    size = file.seek(0, io.SEEK_END)
    _check_bytes(size)
    file.seek(0)
    count, tail = 0, b""
    while chunk := file.read(_CHUNK):
        count += (tail + chunk).count(_ENTRY_MARK)
        tail = chunk[1 - len(_ENTRY_MARK) :]
        if count > limits.ARCHIVE_ENTRIES:
            raise TooLarge(f"The archive has more than {limits.ARCHIVE_ENTRIES:,} files.")
    return size


def _check_count(file: IO[bytes], size: int, listed: int) -> None:
    """One wrong length in the zip's directory hides the entries after it from `ZipFile`."""
    file.seek(max(0, size - _CHUNK))
    end_record = file.read().rpartition(_END_MARK)[2]
    stated = int.from_bytes(end_record[6:8], "little")
    if stated not in (listed % 0x10000, 0xFFFF):
        raise BadArchive(f"it is damaged, and lists {listed:,} of its {stated:,} files")


def _check_bytes(size: int) -> None:
    if size > limits.ARCHIVE_BYTES:
        raise TooLarge(f"The archive unpacks to {size:,} bytes or more; the limit is 1 GiB.")


def _listed(entries: list[ZipInfo], packed_size: int) -> dict[str, ZipInfo]:
    _check_bytes(sum(entry.file_size for entry in entries))
    if sum(entry.compress_size for entry in entries) > packed_size:
        raise BadArchive("its files overlap, or claim more bytes than it has")
    files: dict[str, ZipInfo] = {}
    folded: set[str] = set()
    for entry in entries:
        name = _name_of(entry)
        if fault := _fault_of_name(name) or _fault_of_entry(entry):
            raise BadArchive(f"{_quoted(name)} {fault}")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if name.endswith("/") or not parts or "__MACOSX" in parts or parts[-1] == ".DS_Store":
            continue
        name = "/".join(parts)
        if fold(name) in folded:
            raise BadArchive(f"two files are called {_quoted(name)}, in some case or Unicode form")
        folded.add(fold(name))
        files[name] = entry
    return files


def _name_of(entry: ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 without saying so."""
    if not entry.flag_bits & _UTF8:
        with suppress(UnicodeError):
            return entry.orig_filename.encode("cp437").decode()
    return entry.orig_filename


def _fault_of_name(name: str) -> str | None:
    if re.match(r"/|[A-Za-z]:/", name):
        return "is an absolute path"
    if "\\" in name:
        return "has a backslash in its path"
    if ".." in name.split("/"):
        return "leads out of the archive"
    return "has a null character in its name" if "\0" in name else None


def _fault_of_entry(entry: ZipInfo) -> str | None:
    kind = stat.S_IFMT(entry.external_attr >> 16)
    if kind == stat.S_IFLNK:
        return "is a symbolic link"
    # `zip` gives what it read from a pipe the pipe's mode.
    if kind not in (0, stat.S_IFREG, stat.S_IFDIR, stat.S_IFIFO):
        return "is no ordinary file"
    if entry.flag_bits & _ENCRYPTED:
        return "is encrypted"
    # `zipfile` puts no bound on what a piece of bzip2 or LZMA unpacks to.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "is packed by another method than deflate"
    return None


def _check_content(packed: ZipFile, entry: ZipInfo) -> None:
    """`zipfile` stops at the stated size, so it is asked for one byte more."""
    name, stated, size = _name_of(entry), entry.file_size, 0
    entry.file_size += 1
    try:
        with packed.open(entry) as file:
            while chunk := file.read(_CHUNK):
                size += len(chunk)
    except (*_DAMAGE, NotImplementedError) as error:
        fault = "its checksum or size is wrong" if "CRC" in str(error) else "it cannot be unpacked"
        raise BadArchive(f"{_quoted(name)} is damaged, {fault}") from None
    finally:
        entry.file_size = stated
    if size != stated:
        raise BadArchive(f"{_quoted(name)} does not have the size that it states")


def _top_folder(names: list[str]) -> str:
    tops = {"".join(name.partition("/")[:2]) for name in names}
    return top if len(tops) == 1 and (top := tops.pop()).endswith("/") else ""


def _quoted(name: str) -> str:
    return f"“{name[:200]}”"
