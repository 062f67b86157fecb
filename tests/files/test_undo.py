import os
from pathlib import Path
from unittest.mock import Mock

import pytest

from recollate.files import atomic
from recollate.files.atomic import Write
from recollate.files.undo import undo
from tests.home import append

BEFORE, AFTER = "one\ntwo\nthree\nfour\n", "one\nthree\nfour\n"


@pytest.fixture
def note(tmp_path):
    yield tmp_path / "a.md"
    assert os.listdir(tmp_path) == ["a.md"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("now", "wanted"),
    [
        ("one\nthree\n4\n", "one\ntwo\nthree\n4\n"),
        ("one\ntwo\nthree\n4\n", "one\ntwo\nthree\n4\n"),
        ("one\n2\nthree\nfour\n", "one\n2\nthree\nfour\n"),
        ("anew\n", "anew\n"),
    ],
    ids=["edited after ours", "ours never made", "the same line edited", "rewritten"],
)
def test_only_our_change_is_taken_out_of_a_file(note, encoding, line_end, now, wanted):
    def saved(text):
        return text.replace("\n", line_end).encode(encoding)

    note.write_bytes(saved(now))
    for _ in range(2):
        undo(Write(str(note), saved(BEFORE), saved(AFTER)))
        assert note.read_bytes() == saved(wanted)


@pytest.mark.parametrize(
    ("after", "now"), [(b"new\n", b"new\n2\n"), (None, b"2\n")], ids=["replaced", "removed"]
)
def test_a_line_that_our_swap_displaced_is_joined_to_one_written_after_the_crash(note, after, now):
    write = Write(str(note), b"old\n", after)
    Path(write.temporary).write_bytes(b"old\n1\n")
    note.write_bytes(now)
    undo(write)
    assert note.read_bytes() == b"old\n1\n2\n"


def test_an_undoing_that_is_disturbed_is_tried_again(note, monkeypatch):
    def disturbed(write, apply=atomic.apply):
        monkeypatch.setattr(atomic, "apply", apply)
        append(note, "rival\n")
        apply(write)

    note.write_bytes(b"new\n")
    monkeypatch.setattr(atomic, "apply", disturbed)
    undo(Write(str(note), b"old\n", b"new\n"))
    assert note.read_bytes() == b"old\nrival\n"


def test_a_shortening_that_our_swap_displaced_is_put_back(note):
    write = Write(str(note), b"one\ntwo\n", b"new\n")
    Path(write.temporary).write_bytes(b"one\n")
    note.write_bytes(b"new\n")
    undo(write)
    assert note.read_bytes() == b"one\n"


def test_what_a_power_cut_left_of_a_staged_file_is_not_taken_for_a_rival_s(note):
    write = Write(str(note), b"one\ntwo\n", b"one\n")
    Path(write.temporary).write_bytes(b"\0" * 4)
    note.write_bytes(b"one\ntwo\n")
    undo(write)
    assert note.read_bytes() == b"one\ntwo\n"


def test_an_undoing_that_gives_up_keeps_what_our_swap_displaced(tmp_path, monkeypatch):
    write = Write(str(tmp_path / "a.md"), b"old\n", b"new\n")
    Path(write.temporary).write_bytes(b"old\n1\n")
    Path(write.path).write_bytes(b"new\n2\n")
    monkeypatch.setattr(atomic, "apply", Mock(side_effect=atomic.FileMovedOn(write.path)))
    with pytest.raises(OSError, match="keeps writing"):
        undo(write)
    assert Path(write.temporary).read_bytes() == b"old\n1\n"
