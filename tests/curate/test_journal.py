"""A real kill at each step of the write path, and other processes writing the same file."""

import os
import shutil
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest

from recollate.curate.forget import forget
from recollate.curate.workspace import Workspace
from recollate.errors import Unavailable
from recollate.files import atomic
from tests.home import append, read, write

WRITER = [sys.executable, str(Path(__file__).with_name("writer.py"))]
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")


def kills(home, action):
    """Yields after a kill at each step in turn, from the same start, and last after no kill."""
    home.close()
    start = shutil.copytree(home.path.parent, home.path.parent.with_suffix(".start"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*WRITER, "kill"], **pipes) as writer:
        for step in count(1):
            home.close()
            shutil.rmtree(home.path.parent)
            shutil.copytree(start, home.path.parent)
            print(action, step, file=writer.stdin, flush=True)
            status = int(writer.stdout.readline())
            assert status in (0, -signal.SIGKILL)
            yield
            if status == 0:
                assert step > 3
                return


@pytest.fixture
def folder(home):
    home.project("blog")
    folder = home.remember("a", "b", "c")
    append(folder / "b.md", "[[a]]\n")
    append(folder / "c.md", "Quokka\n")
    home.catch_up()
    return folder


def state(home):
    home.catch_up()
    return sorted(home.path.rglob("*")), home.files(), home.names(), home.operations()


@forks
@pytest.mark.parametrize("action", ["save", "rename", "forget", "new", "bulk"])
def test_after_a_kill_a_plan_is_whole_or_absent(home, folder, action):
    before = state(home)
    *killed, whole = [state(home) for _ in kills(home, action)]
    assert whole != before
    assert killed == [before] * killed.count(before) + [whole] * killed.count(whole)


@forks
@pytest.mark.parametrize("action", ["save", "bulk"])
def test_an_outside_edit_made_after_a_kill_is_never_overwritten(home, folder, action):
    for _ in kills(home, action):
        write(folder / "a.md", "Rewritten outside\n")
        append(folder / "MEMORY.md", "- Appended outside\n")
        home.catch_up()
        index = read(folder / "MEMORY.md")
        assert read(folder / "a.md") == "Rewritten outside\n"
        assert index.endswith("- [c](c.md) — About c\n- Appended outside\n")
        assert index.count("(b.md)") == (folder / "b.md").exists()
        assert all(path.suffix == ".md" for path in folder.iterdir())


@forks
def test_after_a_kill_a_purge_is_absent_or_is_finished_at_the_next_start(home, folder):
    (folder / "c.md").unlink()
    home.catch_up()
    for _ in kills(home, "purge"):
        if "purge" in home.operations():
            stored = b"".join(path.read_bytes() for path in home.data.rglob("*.db*"))
            assert b"quokka" not in stored.lower() and b"About c" not in stored
        else:
            assert home.memory("c").status == "missing"
        assert all(path.suffix == ".md" for path in folder.iterdir())


def test_a_kill_while_undoing_a_killed_plan_leaves_no_half_written_file(home, folder, monkeypatch):
    before, apply, applied = home.files(), atomic.apply, []

    def stop_short(planned):
        if applied:
            write(Path(applied[0].temporary), applied[0].before[:9])
            raise KeyboardInterrupt
        applied.append(planned)
        apply(planned)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(atomic, "apply", stop_short)
        home.edit("a", description="New")
    Workspace().close()
    assert home.files() == before


def test_a_write_that_fails_halfway_changes_nothing(home, folder, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = state(home)
    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="no space"):
        patch.setattr(os, "rename", full)
        home.do(forget, home.ids("a"))
    assert state(home) == before


def test_nothing_is_lost_when_three_processes_write_one_file(home, folder):
    writers = [subprocess.Popen([*WRITER, "add", label, "15"]) for label in ("One", "Two")]
    lines = [f"{label} {number}" for label in ("One", "Two") for number in range(15)]
    while any(writer.poll() is None for writer in writers):
        lines.append(f"Outside {len(lines)}")
        append(folder / "a.md", f"{lines[-1]}\n")
        time.sleep(0.07)
    assert [writer.returncode for writer in writers] == [0, 0]
    assert sorted(read(folder / "a.md").split("The text of a.\n")[1].splitlines()) == sorted(lines)
