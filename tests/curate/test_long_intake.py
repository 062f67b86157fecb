"""A long intake commits seldom, unless somebody waits for the lock."""

import subprocess
import sys
import threading

import pytest

from recollate.curate.catching_up import catch_up as catching_up
from recollate.curate.catching_up import taking_in
from recollate.curate.catching_up.intake import Intake
from recollate.store.memories import count_memories
from tests.home import note, wait_until, write

WAITER = """
import pathlib, sys
from recollate.curate.writing.lock import WriteLock
with WriteLock(pathlib.Path(sys.argv[1])).held():
    pass
"""


@pytest.fixture(autouse=True)
def one_file_a_batch_and_no_hurry(monkeypatch):
    monkeypatch.setattr(taking_in, "_BATCH_FILES", 1)
    monkeypatch.setattr(taking_in, "_SHARE_AT_STAKE", 1e18)
    monkeypatch.setattr(taking_in, "_MOST_SECONDS_AT_STAKE", 3600)


def before_batch(monkeypatch, number, act):
    take, batches = Intake.take, []

    def after_acting(*arguments):
        batches.append(arguments)
        if len(batches) == number:
            act()
        return take(*arguments)

    monkeypatch.setattr(Intake, "take", after_acting)


def commits_of_a_catch_up(home):
    """How many files others could see after each."""
    seen = set()

    def look(_done, _total):
        with home.workspace.reading() as session:
            seen.add(count_memories(session))

    catching_up.catch_up(home.workspace, look)
    return sorted(seen - {0})


def test_batches_share_a_commit_and_what_they_learn_of_secrets(home):
    folder = home.remember("a", "b", "c")
    write(folder / "a.md", note("a", body="It is Zq8vN2xLp0Rt7WkY now.\n"))
    write(folder / "b.md", note("b", body="password: Zq8vN2xLp0Rt7WkY\n"))
    write(folder / "d.md", note("d", body="Try Zq8vN2xLp0Rt7WkY first.\n"))
    assert commits_of_a_catch_up(home) in ([5], [1, 5])
    assert home.names() == ["c"]
    assert home.operations() == ["found"]


def test_with_nobody_waiting_the_rest_is_one_commit(home):
    home.remember("a", "b", "c", "d")
    assert commits_of_a_catch_up(home) in ([5], [1, 5])


@pytest.mark.parametrize("where", ["thread", "process"])
def test_whoever_waits_gets_the_lock_after_the_batch_at_hand(home, monkeypatch, where):
    home.remember("a", "b", "c", "d")
    workspace = home.workspace

    def take_the_lock():
        if where == "process":
            subprocess.run([sys.executable, "-c", WAITER, workspace.folder], check=True)
        else:
            with workspace.locked():
                pass

    def start_waiting():
        waiter.start()
        wait_until(lambda: workspace.file.is_wanted)

    waiter = threading.Thread(target=take_the_lock)
    before_batch(monkeypatch, 3, start_waiting)
    assert commits_of_a_catch_up(home)[-2:] == [3, 5]
    waiter.join()


def test_what_an_interrupted_commit_held_is_taken_in_next_time(home, monkeypatch):
    home.remember("a", "b", "c", "d")

    def interrupt():
        raise KeyboardInterrupt

    before_batch(monkeypatch, 4, interrupt)
    with pytest.raises(KeyboardInterrupt):
        home.catch_up()
    home.catch_up()
    assert home.names() == ["a", "b", "c", "d"]
    assert home.operations("c") == ["found"]


def test_progress_is_told_without_the_lock_since_a_terminal_can_stall(home):
    home.remember("a", "b", "c", "d")
    lock, held = home.workspace.file._lock, []
    catching_up.catch_up(home.workspace, lambda *_: held.append(lock.is_mine))
    assert held and not any(held)
