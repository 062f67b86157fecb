import contextlib
import os
import subprocess
import sys

import pytest

from recollate.files import atomic, kernel
from recollate.files.atomic import FileMovedOn, Write, apply
from tests.platforms import as_on_windows

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs leases and an atomic swap")
RIVAL = """
import sys, time
for number in range(300):
    with open(sys.argv[1], "a") as file:
        file.write(f"rival {number}\\n")
    time.sleep(0.001)
"""


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "a.md"
    path.write_bytes(b"old\n")
    yield path
    assert not list(tmp_path.rglob("*.tmp"))


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


def interrupt(monkeypatch, module, name, path, before, after):
    """A rival appends to `path` just before, and just after, the next call of a function."""
    real = getattr(module, name)

    def interrupted(*arguments):
        monkeypatch.setattr(module, name, real)
        append(path, before)
        result = real(*arguments)
        if after:
            append(path, after)
        return result

    monkeypatch.setattr(module, name, interrupted)


@pytest.mark.parametrize("can_swap", [True, False])
def test_a_replaced_file_keeps_its_mode(note, monkeypatch, can_swap):
    if not can_swap:
        monkeypatch.setattr(kernel, "exchange", lambda *_: False)
    note.chmod(0o640)
    apply(Write(str(note), b"old\n", b"new\n"))
    assert (note.read_bytes(), note.stat().st_mode & 0o777) == (b"new\n", 0o640)


def test_a_removed_file_is_made_again_by_the_reverse(note):
    removal = Write(str(note), b"old\n", None, mode=0o600)
    apply(removal)
    assert not note.exists()
    apply(removal.reversed())
    assert (note.read_bytes(), note.stat().st_mode & 0o777) == (b"old\n", 0o600)


def test_a_write_to_a_symlink_reaches_its_target_and_keeps_the_link(note):
    link = note.with_name("CLAUDE.md")
    link.symlink_to("a.md")
    apply(Write(str(link), b"old\n", b"new\n"))
    assert (os.readlink(link), note.read_bytes()) == ("a.md", b"new\n")


def test_a_symlink_is_made_and_removed_without_its_target(note):
    link = note.with_name("CLAUDE.md")
    linking = Write(str(link), None, b"a.md", is_link=True)
    apply(linking)
    assert os.readlink(link) == "a.md"
    apply(linking.reversed())
    assert os.listdir(note.parent) == ["a.md"]


@pytest.mark.parametrize(
    ("before", "after"), [(b"stale", b"new"), (b"stale", None), (None, b"new")]
)
def test_a_file_that_is_not_as_expected_is_left_alone(note, before, after):
    with pytest.raises(FileMovedOn):
        apply(Write(str(note), before, after))
    assert note.read_bytes() == b"old\n"


def test_a_full_disk_leaves_the_old_file(note, monkeypatch):
    def full(_descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        apply(Write(str(note), b"old\n", b"new\n"))
    assert note.read_bytes() == b"old\n"


@on_linux
@pytest.mark.parametrize("after", [b"new\n", None])
def test_a_file_that_another_program_holds_open_stays_in_place(note, monkeypatch, after):
    monkeypatch.setattr(atomic, "_WAIT_FOR_WRITER_SECONDS", 0)
    with note.open("ab") as rival:
        with pytest.raises(FileMovedOn):
            apply(Write(str(note), b"old\n", after))
        rival.write(b"rival\n")
    assert note.read_bytes() == b"old\nrival\n"


@on_linux
@pytest.mark.parametrize("second", [b"", b"2\n"])
@pytest.mark.parametrize(
    ("module", "step", "after"), [(kernel, "exchange", b"new\n"), (os, "rename", None)]
)
def test_lines_appended_in_the_instant_of_our_write_survive(
    note, monkeypatch, module, step, after, second
):
    interrupt(monkeypatch, module, step, note, b"1\n", second)
    with pytest.raises(FileMovedOn):
        apply(Write(str(note), b"old\n", after))
    assert note.read_bytes() == b"old\n1\n" + second


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError])
@pytest.mark.parametrize(
    ("module", "step", "after"), [(kernel, "exchange", b"new\n"), (os, "rename", None)]
)
def test_a_displaced_file_that_we_fail_to_check_goes_back(
    note, monkeypatch, module, step, after, fault
):
    def failing(_):
        raise fault

    interrupt(monkeypatch, module, step, note, b"1\n", b"")
    monkeypatch.setattr(atomic, "_was_as_expected", failing)
    with pytest.raises(fault):
        apply(Write(str(note), b"old\n", after))
    assert note.read_bytes() == b"old\n1\n"


@on_linux
def test_another_person_s_file_stays_in_its_group(note, monkeypatch):
    def chown(_, user, group):
        if user != -1:
            raise PermissionError
        groups.append(group)

    groups = []
    monkeypatch.setattr(os, "chown", chown)
    apply(Write(str(note), b"old\n", b"new\n"))
    assert groups == [note.stat().st_gid]


@pytest.mark.parametrize("way", ["hard links", "ReplaceFileW"])
def test_appended_lines_survive_too_where_a_swap_takes_several_steps(note, monkeypatch, way):
    monkeypatch.setattr(kernel, "_rename_with_flags", lambda _: None)
    if way == "ReplaceFileW":
        as_on_windows(monkeypatch)
    interrupt(monkeypatch, kernel, "exchange", note, b"1\n", b"2\n")
    with pytest.raises(FileMovedOn):
        apply(Write(str(note), b"old\n", b"new\n"))
    assert note.read_bytes() == b"old\n1\n2\n"


@on_linux
def test_a_swap_that_displaced_an_open_file_is_taken_back_without_waiting(note, monkeypatch):
    exchange, opened = kernel.exchange, []

    def opening_first(*paths):
        opened or opened.append(note.open("ab"))
        return exchange(*paths)

    monkeypatch.setattr(kernel, "exchange", opening_first)
    monkeypatch.setattr(atomic.time, "sleep", lambda _: pytest.fail("Our text stood meanwhile."))
    with pytest.raises(FileMovedOn):
        apply(Write(str(note), b"old\n", b"new\n"))
    with opened[0] as rival:
        rival.write(b"rival\n")
    assert note.read_bytes() == b"old\nrival\n"


@pytest.mark.parametrize("faults", [[32, 1175, 1176], [50]], ids=["in use", "not supported"])
def test_on_windows_a_save_gets_past_a_reader_or_a_plain_file_system(note, monkeypatch, faults):
    as_on_windows(monkeypatch).faults += faults
    apply(Write(str(note), b"old\n", b"new\n"))
    assert note.read_bytes() == b"new\n"


def test_on_windows_a_file_that_was_moved_halfway_is_put_back(note, monkeypatch):
    as_on_windows(monkeypatch).faults.append(1177)
    with pytest.raises(FileMovedOn):
        apply(Write(str(note), b"old\n", b"new\n"))
    assert note.read_bytes() == b"old\n"


@on_linux
def test_a_rival_in_a_second_process_loses_nothing_and_nor_do_we(note):
    ours = []
    with subprocess.Popen([sys.executable, "-c", RIVAL, str(note)]) as rival:
        while rival.poll() is None:
            line, before = f"ours {len(ours)}", note.read_bytes()
            with contextlib.suppress(FileMovedOn):
                apply(Write(str(note), before, f"{line}\n".encode() + before))
                ours.append(line)
    theirs = [f"rival {number}" for number in range(300)]
    assert sorted(note.read_text().splitlines()) == sorted(["old", *ours, *theirs])
