"""Writing the zip, one entry at a time."""

import hashlib
import re
import time
from collections.abc import Iterable
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from recollate.files.paths import fold
from recollate.transfer.archive import EXACT_TIME
from recollate.transfer.records import DATA_FOLDER, MANIFEST, Manifest, Record

_UNSAFE_IN_FILE = re.compile(r"[\\\x00-\x1f]|^(?=\.{0,2}$|__MACOSX$|\.DS_Store$)")
_UNSAFE_IN_FOLDER = re.compile(r'[\\/<>:"|?*\x00-\x1f]+')
_LONGEST_FOLDER = 60
_FIRST_ZIP_SECOND = 315_705_600  # 1980 has begun everywhere
_LAST_ZIP_SECOND = 2**31 - 1


class Packer:
    def __init__(self, packed: ZipFile) -> None:
        self._packed = packed
        self._taken = {fold(MANIFEST), fold(DATA_FOLDER)}
        self._checksums: dict[str, str] = {}

    def new_folder(self, title: str, within: str = "") -> str:
        """A name that any system takes, and that no other folder has."""
        name = _UNSAFE_IN_FOLDER.sub("-", title)[:_LONGEST_FOLDER].strip(" .-_") or "Folder"
        return self._free(f"{within}/{name}" if within else name)

    def add_file(self, folder: str, relative: str, data: bytes, modified: float) -> str:
        """Returns its name, which differs from the file's only where a zip cannot hold that."""
        parts = [_UNSAFE_IN_FILE.sub("_", part) for part in relative.split("/")]
        stem, dot, ending = parts[-1].rpartition(".")
        last, ending = (stem, dot + ending) if dot else (ending, "")
        name = self._free("/".join([folder, *parts[:-1], last]), ending)
        self._packed.writestr(_entry(name, modified), data)
        return name

    def add_records(self, kind: type[Record], records: Iterable[Record]) -> None:
        checksum = hashlib.sha256()
        with self._packed.open(_entry(kind.file_name(), time.time()), "w", force_zip64=True) as out:
            for record in records:
                line = record.model_dump_json(exclude_defaults=True).encode() + b"\n"
                checksum.update(line)
                out.write(line)
        self._checksums[kind.file_name()] = checksum.hexdigest()

    def add_manifest(self, manifest: Manifest) -> None:
        manifest.checksums = self._checksums
        text = manifest.model_dump_json(indent=2, exclude_defaults=True) + "\n"
        self._packed.writestr(_entry(MANIFEST, manifest.created), text)

    def _free(self, stem: str, ending: str = "") -> str:
        name, number = stem + ending, 1
        while fold(name) in self._taken:
            number += 1
            name = f"{stem} ({number}){ending}"
        self._taken.add(fold(name))
        return name


def _entry(name: str, modified: float) -> ZipInfo:
    seconds = int(min(max(modified, _FIRST_ZIP_SECOND), _LAST_ZIP_SECOND))
    entry = ZipInfo(name, time.localtime(seconds)[:6])
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o100600 << 16
    entry.extra = EXACT_TIME.pack(0x5455, 5, 1, seconds)
    return entry
