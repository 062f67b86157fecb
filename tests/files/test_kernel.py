import ctypes
import os
import sys
from types import SimpleNamespace

import pytest

from recollate.files import kernel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux offers these")


def test_two_files_swap_places(tmp_path):
    first, second = tmp_path / "1", tmp_path / "2"
    first.write_text("1")
    second.write_text("2")
    assert kernel.exchange(str(first), str(second))
    assert (first.read_text(), second.read_text()) == ("2", "1")


def test_a_writer_is_seen_until_it_closes_the_file(tmp_path):
    path = tmp_path / "a.md"
    with path.open("w"):
        assert kernel.is_open_for_writing(str(path))
    with path.open():
        assert not kernel.is_open_for_writing(str(path))


def test_a_rename_replaces_no_file_that_came_after_the_last_look(tmp_path, monkeypatch):
    first, second = tmp_path / "1", tmp_path / "2"
    first.write_text("1")
    second.write_text("2")
    with monkeypatch.context() as patch, pytest.raises(FileExistsError):
        patch.setattr(os.path, "lexists", lambda _: False)
        kernel.rename_unless_taken(str(first), str(second))
    assert second.read_text() == "2"


@pytest.mark.parametrize(("kind", "is_told"), [("ext4", True), ("nfs4", False), ("cifs", False)])
def test_a_lease_that_a_server_refuses_tells_of_no_writer(tmp_path, monkeypatch, kind, is_told):
    path, mounts, device = tmp_path / "a.md", tmp_path / "mounts", tmp_path.stat().st_dev
    number = f"{os.major(device)}:{os.minor(device)}"
    mounts.write_text(f"36 35 {number} / /home rw,noatime shared:1 - {kind} host:/home rw\n")
    monkeypatch.setattr(kernel, "_MOUNTS", str(mounts))
    with path.open("w"):
        assert kernel.is_open_for_writing(str(path)) == is_told


def test_macos_is_asked_with_its_own_call_and_flags(monkeypatch):
    calls = []
    library = SimpleNamespace(renamex_np=lambda *arguments: calls.append(arguments) or 0)
    monkeypatch.setattr(ctypes, "CDLL", lambda *_, **__: library)
    monkeypatch.setattr(kernel, "sys", SimpleNamespace(platform="darwin"))
    assert kernel.exchange("a", "b")
    kernel.rename_unless_taken("a", "b")
    assert calls == [(b"a", b"b", 2), (b"a", b"b", 4)]  # RENAME_SWAP, RENAME_EXCL
