import os

import pytest

from recollate import limits
from recollate.files import disk


def test_a_file_is_read_whole_and_a_missing_one_is_none(tmp_path):
    (tmp_path / "a.md").write_bytes(b"a" * limits.FILE_BYTES)
    assert len(disk.read_file(str(tmp_path / "a.md"))) == limits.FILE_BYTES
    assert disk.read_file(str(tmp_path / "b.md")) is None


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_bytes(b"a" * (limits.FILE_BYTES + 1)), "larger than 4 MiB"),
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: path.symlink_to(path), "symbolic links"),
    ],
)
def test_what_cannot_be_read_names_its_cause(tmp_path, make, cause):
    make(tmp_path / "a.md")
    with pytest.raises(disk.Unreadable, match=cause):
        disk.read_file(str(tmp_path / "a.md"))


@pytest.mark.parametrize("modified", [1, 4_000_000_000])
def test_a_signature_is_trusted_only_once_the_last_write_is_past(tmp_path, monkeypatch, modified):
    os.utime(tmp_path, (modified, modified))
    status = tmp_path.stat()
    monkeypatch.setattr(disk.time, "time_ns", lambda: status.st_ctime_ns)
    fresh = disk.signature(status)
    monkeypatch.setattr(disk.time, "time_ns", lambda: status.st_ctime_ns + 10**10)
    settled = disk.signature(status)
    assert not disk.is_unchanged(fresh, fresh)
    assert disk.is_unchanged(settled, settled)
    assert disk.inode_of(fresh) == disk.inode_of(settled)
