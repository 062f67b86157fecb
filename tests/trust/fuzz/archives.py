"""A zip's bytes."""

import io
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from recollate.errors import Refusal
from recollate.transfer.archive import EXACT_TIME, open_archive


def zipped(files, method=ZIP_STORED, *, is_64=False):
    with ZipFile(buffer := io.BytesIO(), "w") as packed:
        for name, data in files.items():
            entry = ZipInfo(name, (2026, 1, 5, 12, 0, 0))
            entry.compress_type = method
            entry.extra = EXACT_TIME.pack(0x5455, 5, 1, 1_700_000_000) * is_64
            with packed.open(entry, "w", force_zip64=is_64) as file:
                file.write(data)
    return buffer.getvalue()


SEEDS = [
    zipped({}),
    zipped({"a.md": b""}),
    zipped({"top/a.md": b"Text " * 9, "top/é/b.md": b"B"}, ZIP_DEFLATED),
    zipped({"xx/a.md": b"A", "b/": b""}, is_64=True),
]
WORDS = [
    *(b"PK\1\2", b"PK\3\4", b"PK\5\6", b"PK\6\6", b"PK\6\7", b"\xff\xff\xff\xff", b"\1\0\x08\0"),
    *(b"up\5\0", b"UT\5\0", "../", "/", "\\", "C:/", "\0", "__MACOSX/"),
]


def check(data):
    is_open = False
    try:
        with open_archive(io.BytesIO(data)) as archive:
            is_open = True
            for name in archive.names:
                assert {"", ".", ".."}.isdisjoint(name.split("/")), "names stay inside"
                assert len(archive.read(name)) == archive.size(name)
                archive.modified(name)
                name.encode()
    except Refusal:
        assert not is_open, "every file of an archive that opens can be read"
