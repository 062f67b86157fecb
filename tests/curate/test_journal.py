"""Plans that fail halfway, or that a rival disturbs. Real kills are in tests/trust/."""

import errno
import os
import sys
import threading
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest
from sqlmodel import select

from recollate.curate.catching_up.watcher import Watcher
from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.workspace import Workspace
from recollate.curate.writing import commit, journal
from recollate.errors import Unavailable
from recollate.files import atomic, disk, patience
from recollate.files.atomic import FileMovedOn, Write
from recollate.files.faults import HalfDone
from recollate.store.database import connect
from recollate.store.tables import Intent
from tests.home import append, read, wait_until, write

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs leases")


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


def test_a_kill_while_undoing_a_killed_plan_leaves_no_half_written_file(home, folder, monkeypatch):
    before, apply, applied = home.files(), atomic.apply, []

    def stop_short(planned):
        if applied:
            write(Path(planned.temporary), planned.after[:9])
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


def test_a_rival_s_change_is_not_undone_for_being_like_one_that_we_never_made(home, folder):
    a, b = folder / "a.md", folder / "b.md"
    writes = [Write(str(a), b"Not what it holds", b"New"), Write(str(b), b.read_bytes(), None)]
    b.unlink()
    with home.workspace.writing() as session:
        with pytest.raises(FileMovedOn):
            journal.carry_out(session, writes)
        journal.roll_back(session)
    assert not b.exists()


def test_a_running_console_clears_up_after_a_process_that_left_only_a_temporary_file(home, folder):
    (watcher := Watcher(home.workspace)).start()
    try:
        wait_until(lambda: watcher.progress is None)
        watcher._look_at_everything = lambda: False  # which takes the lock only on some news
        left = Write(str(folder / "z.md"), None, b"New")
        with home.workspace.locked(), home.workspace.reading() as session:
            journal.carry_out(session, [left])
            os.rename(left.path, left.temporary)
        wait_until(lambda: not os.path.exists(left.temporary))
    finally:
        watcher.stop()


@on_linux
def test_a_file_that_is_written_in_slow_pieces_is_recorded_once_it_is_closed(home, folder):
    with (folder / "a.md").open("wb", buffering=0) as file:
        file.write(b"One half, ")
        finishing = threading.Timer(0.3, lambda: (file.write(b"and the other.\n"), file.close()))
        finishing.start()
        home.catch_up()
        finishing.join()
    home.catch_up()
    assert home.operations("a") == ["found", "edit"]


@on_linux
def test_a_file_that_is_never_closed_is_recorded_all_the_same(home, folder, monkeypatch):
    monkeypatch.setattr(patience, "_SECONDS", 0.2)
    with (folder / "a.md").open("ab", buffering=0) as file:
        file.write(b"Wombat\n")
        home.catch_up()
        assert home.search("wombat") == ["a"]
    assert read(folder / "a.md").endswith("Wombat\n")


@pytest.mark.parametrize(
    ("module", "name", "fault", "cause"),
    [
        (atomic, "apply", FileMovedOn("a.md"), "another program keeps writing"),
        (disk, "_read_regular", OSError(errno.EIO, "Input/output error"), "input/output error"),
    ],
    ids=["held by a rival", "unreadable"],
)
def test_a_write_that_cannot_be_undone_is_not_passed_over_in_silence(
    home, folder, monkeypatch, module, name, fault, cause
):
    note = folder / "a.md"
    with home.workspace.writing() as session, monkeypatch.context() as patch:
        journal.carry_out(session, [Write(str(note), note.read_bytes(), b"New")])
        patch.setattr(module, name, Mock(side_effect=fault))
        with pytest.raises(HalfDone, match=f"a.md: {cause}"):
            journal.roll_back(session)
    assert note.read_bytes() == b"New"


def test_an_index_that_only_grew_is_stored_once_and_still_undone(home):
    index = home.indexed("a") / "MEMORY.md"
    before = index.read_bytes()
    with home.workspace.locked(), home.workspace.reading() as session:
        journal.carry_out(session, [Write(str(index), before, before + b"More.\n")])
        session.rollback()
        assert session.exec(select(Intent.after)).all() == [b"More.\n"]
    assert index.read_bytes() != before
    with home.workspace.locked():
        assert index.read_bytes() == before


LONG = "Some words that point nowhere.\n" * 1_000


@pytest.mark.parametrize("rewrite", [lambda old: old + b"More.\n", lambda old: b"# Top\n" + old])
@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_long_text_is_copied_only_if_the_history_lacks_it(home, rewrite, is_recorded):
    append(index := home.remember("a") / "MEMORY.md", LONG)
    home.catch_up()
    if not is_recorded:
        append(index, "Later.\n")
    before, versions = index.read_bytes(), {str(index): home.memory(str(index)).version_id}
    with home.workspace.locked(), home.workspace.reading() as session:
        journal.carry_out(session, [Write(str(index), before, rewrite(before))], versions)
        session.rollback()
        assert session.exec(select(Intent.before)).all() == [None if is_recorded else before]
    assert index.read_bytes() == rewrite(before)
    with home.workspace.locked():
        assert index.read_bytes() == before


def test_a_file_whose_earlier_version_is_lost_is_left_as_it_is(home):
    path = home.indexed("a") / "a.md"
    data = path.read_bytes()
    with home.workspace.writing() as session:
        lost = {"before_version": 999, "is_link": False, "temporary_name": ".t.tmp"}
        session.add(Intent(position=0, path=str(path), after=data, **lost))
    with home.workspace.locked(), home.workspace.reading() as session:
        assert not journal.is_open(session)
    assert path.read_bytes() == data


def test_a_long_memory_is_put_back_even_if_its_history_is_lost(home, monkeypatch):
    home.remember("x", project="blog")
    append(path := home.remember("a") / "a.md", LONG)
    home.catch_up()
    data, version_id = path.read_bytes(), home.memory("a").version_id
    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):
        killed.setattr(commit, "_record", Mock(side_effect=KeyboardInterrupt))
        killed.setattr(journal, "roll_back", lambda session: session.rollback())
        home.do(move, home.ids("a"), home.scope("blog").id)
    with closing(connect(home.workspace.file.path)) as database:
        database.execute("DELETE FROM version WHERE id = ?", [version_id])
    with home.workspace.locked():
        assert path.read_bytes() == data
