import io
import stat
import struct
import unicodedata
import warnings
import zipfile
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate import limits
from recollate.errors import Refusal, TooLarge
from recollate.transfer.archive import BadArchive, is_archive, open_archive

TEXT = b"Deploy from Monday to Thursday.\n" * 20


def zipped(*names, method=zipfile.ZIP_DEFLATED, mode=0o644):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed, warnings.catch_warnings(action="ignore"):
        for name in names:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            packed.writestr(entry, TEXT, method)
    return buffer.getvalue()


def claiming(data, offset, value, shape="<L"):
    """With one field of the last entry in the zip's directory replaced."""
    changed = bytearray(data)
    struct.pack_into(shape, changed, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def contents(data):
    with open_archive(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.names}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"just text", "no zip"),
        (zipped("a.md")[:-30], "cut short"),
        (zipped("a.md", method=zipfile.ZIP_STORED).replace(b"Monday", b"Sunday"), "checksum"),
        (claiming(zipped("a.md"), 8, 1, "<H"), "encrypted"),
        (zipped("a.md", "/notes/b.md"), "absolute"),
        (zipped("C:/notes/b.md"), "absolute"),
        (zipped("a/../../b.md"), "leads out"),
        (zipped("a\\b.md"), "backslash"),
        (zipped("a?.md").replace(b"a?.md", b"a\0.md"), "null character"),
        (zipped("a.md", mode=stat.S_IFLNK | 0o777), "symbolic link"),
        (zipped("a.md", "a.md"), "two files"),
        (zipped("a.md", "./A.md"), "two files"),
        (zipped("é.md", unicodedata.normalize("NFD", "é.md")), "two files"),
        (zipped("a.md", method=zipfile.ZIP_BZIP2), "another method"),
        (claiming(zipped("a.md"), 24, 10), "size"),
        (claiming(claiming(zipped("a.md"), 24, 10), 16, zlib.crc32(TEXT[:10])), "size"),
        (claiming(zipped("a.md"), 24, 5000), "size"),
        (claiming(zipped("a.md"), 20, 5000), "overlap"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_hostile_archive_is_refused_with_the_cause(data, cause):
    with pytest.raises(BadArchive, match=cause):
        contents(data)


def test_a_bomb_is_refused_by_what_it_states():
    with pytest.raises(TooLarge, match="1 GiB"):
        contents(claiming(zipped("a.md"), 24, limits.ARCHIVE_BYTES + 1))


def test_too_many_files_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_ENTRIES", 2)
    with pytest.raises(TooLarge, match="more than 2 files"):
        contents(zipped("a.md", "b.md", "c.md"))


def test_an_archive_zipped_again_on_a_mac_reads_the_same():
    data = zipped("x/", "x/a.md", "x/b/??.md", "x/.DS_Store", "__MACOSX/x/._a.md")
    assert contents(data.replace(b"??.md", "é.md".encode())) == {"a.md": TEXT, "b/é.md": TEXT}


def test_a_file_past_its_limit_is_not_read():
    with open_archive(io.BytesIO(zipped("a.md"))) as archive, pytest.raises(TooLarge):
        archive.read("a.md", 10)


def test_a_cut_archive_is_still_taken_for_one(tmp_path):
    (tmp_path / "upload").write_bytes(zipped("a.md")[:40])
    (tmp_path / "note.md").write_text("PKI is ours")
    assert is_archive(tmp_path / "upload")
    assert not is_archive(tmp_path / "note.md")


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.data())
def test_any_changed_byte_is_refused_or_leaves_the_text_as_it_was(data):
    packed = bytearray(zipped("a.md", "b.md"))
    packed[data.draw(st.integers(0, len(packed) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        read = contents(bytes(packed))
    except Refusal:
        return
    assert read == {"a.md": TEXT, "b.md": TEXT}
