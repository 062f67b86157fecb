"""Reading one of our exports. What it says is checked, since anyone may have written it."""

import base64
import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import ValidationError

from recollate import limits
from recollate.errors import Refusal
from recollate.files.disk import digest
from recollate.store.versions import patched
from recollate.transfer import records
from recollate.transfer.archive import BadArchive
from recollate.transfer.parcel import Parcel

Kind = TypeVar("Kind", bound=records.Record)

_LONGEST_LINE = 8 * 1024 * 1024


def is_export(parcel: Parcel) -> bool:
    """Also a damaged one, which must not pass for a folder of Markdown."""
    if records.FileRecord.file_name() in parcel.files:
        return True
    with suppress(Refusal):
        return records.FORMAT.encode() in parcel.files.read(records.MANIFEST)
    return False


class Export:
    def __init__(self, parcel: Parcel) -> None:
        self.files = parcel.files
        self.manifest = self._read_manifest()
        self.is_full = self.manifest.kind == "full"

    def read(self, kind: type[Kind], known: dict[str, Any] | None = None) -> Iterator[Kind]:
        """With `known`, the ids of the earlier sections, each reference is checked too."""
        name = kind.file_name()
        if name not in self.files:
            raise BadArchive(f"it lacks {name}")
        with self.files.open(name) as file:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
                if len(line) == _LONGEST_LINE:
                    raise BadArchive(f"line {number} of {name} is longer than 8 MiB")
                try:
                    if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                        yield kind.model_validate_json(line, context=known)
                except ValidationError as error:
                    raise BadArchive(f"in line {number} of {name}, {_fault(error)}") from None

    def check_sums(self) -> None:
        for name in (kind.file_name() for kind in records.SECTIONS):
            if name not in self.files:
                raise BadArchive(f"it lacks {name}")
            checksum = hashlib.sha256()
            with self.files.open(name) as file:
                while chunk := file.read(_LONGEST_LINE):
                    checksum.update(chunk)
            if checksum.hexdigest() != self.manifest.checksums.get(name):
                raise BadArchive(f"{name} does not match its checksum")

    def text(self, content: records.Text, earlier: bytes | None = None) -> bytes:
        """`earlier` is the version that a patch builds on."""
        if content.patch is not None:
            data = earlier and patched(earlier, decoded(content.patch), limits.FILE_BYTES)
            if not data:
                raise BadArchive("a patch in it is damaged, or has no version before it")
            return data
        if content.file is not None:
            if content.file not in self.files:
                raise BadArchive(f"it lacks “{content.file[:200]}”")
            return self.files.read(content.file)
        data = decoded(content.base64 or "") if content.text is None else content.text.encode()
        if len(data) > limits.FILE_BYTES:
            raise BadArchive(f"a text in it has {len(data):,} bytes, and the limit is 4 MiB")
        return data

    def versions(self) -> Iterator[tuple[records.VersionRecord, bytes]]:
        memory_id, data = "", b""
        for version in self.read(records.VersionRecord):
            data = self.text(version.content, data if version.memory == memory_id else None)
            if digest(data) != version.sha256:
                name = version.content.file
                what = f"“{name[:200]}”" if name else f"version {version.id}"
                raise BadArchive(f"{what} does not match its checksum")
            memory_id = version.memory
            yield version, data

    def _read_manifest(self) -> records.Manifest:
        if records.MANIFEST not in self.files:
            raise BadArchive(f"it lacks {records.MANIFEST}")
        try:
            written = json.loads(self.files.read(records.MANIFEST))
        except (ValueError, RecursionError):
            raise BadArchive(f"{records.MANIFEST} is not valid JSON") from None
        if not isinstance(written, dict) or written.get("format") != records.FORMAT:
            raise BadArchive(f"{records.MANIFEST} is not an export's manifest")
        if isinstance(version := written.get("version"), int) and version > records.VERSION:
            raise BadArchive(
                f"it has format {version}, from a newer Recollate than this one "
                f"({records.VERSION}). Upgrade Recollate first"
            )
        try:
            return records.Manifest.model_validate(written)
        except ValidationError as error:
            raise BadArchive(f"in {records.MANIFEST}, {_fault(error)}") from None


def decoded(written: str) -> bytes:
    try:
        return base64.b64decode(written, validate=True)
    except ValueError:
        raise BadArchive("a text in it is not valid base64") from None


def _fault(error: ValidationError) -> str:
    """Without the value, which may be a secret."""
    first = error.errors(include_input=False)[0]
    place = ".".join(str(part)[:40] for part in first["loc"]) or "the record"
    said = first["msg"].removeprefix("Value error, ")[:200]
    return f"{place} is wrong: {said[:1].lower()}{said[1:]}"
