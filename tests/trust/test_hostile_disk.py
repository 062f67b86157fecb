"""Full, read-only and absent disks, and no file events. Each test is in namespaces of its own."""

import errno
import itertools
import os
import shutil
from collections import Counter
from contextlib import ExitStack

import pytest
from sqlmodel import Session

from recollate.curate.catching_up.watcher import Watcher
from recollate.curate.pin import pin
from recollate.curate.writing import commit
from recollate.errors import Unavailable
from recollate.files import atomic
from tests.console import Console, eventually
from tests.home import append, read, write
from tests.trust.doors import Api, Commands, Refused, Tools
from tests.trust.hardships import FULL, fact, files_in, mode, moved_away
from tests.trust.sandbox import sandboxed

LONG = "".join(f"Line {number} of a long note.\n" for number in range(600))


@sandboxed
def test_each_door_names_what_is_wrong_with_a_disk_and_still_reads(home, sandbox):
    sources = sandbox.disk(home.path / ".claude")
    data = sandbox.disk(home.data)
    folder = home.indexed("a", "b")
    with Console(home) as console:
        doors, page = [Commands(home), Api(console), Tools(home)], console.browser
        for hardship, cause, diagnosis in [
            (sources.full, FULL, "is full"),
            (sources.out_of_inodes, FULL, "is full"),
            (lambda: sandbox.read_only(folder), "read-only", "read-only file system"),
            (lambda: mode(folder, 0o500), "permission denied", "cannot read and write"),
            (lambda: moved_away(folder.parent), "is missing", "is missing"),
        ]:
            before = files_in(folder)
            with hardship():
                for door in doors:
                    with pytest.raises(Refused, match=cause) as refused:
                        door.edit(home.memory("a"), "Another text, which will not fit.\n")
                    assert str(folder) in str(refused.value)
                    assert "The text of a." in door.read("a")
                assert diagnosis in doors[0].run("doctor")
                doors[2].new(f"n{len(home.names())}", fact(len(home.names())))
            assert files_in(folder) == before

        with data.full():
            with pytest.raises(Refused, match=f"data folder .* {FULL}"):
                while True:  # until the log has used up the room that it held
                    doors[0].ask("checkpoint", "save", os.urandom(4).hex())
            append(folder / "b.md", LONG)
            for door in doors:
                with pytest.raises(Refused, match=f"data folder .* {FULL}"):
                    door.edit(home.memory("a"), LONG)
                assert "The text of a." in door.read("a")
            assert FULL in doors[0].remarks and FULL in doors[2].read("a")
            eventually(lambda: FULL in page.get("/memories").text)
        eventually(lambda: FULL not in page.get("/memories").text)
        assert "Line 599" in doors[1].read("b")

        with sandbox.read_only(home.data):
            for door in doors:
                with pytest.raises(Refused, match=r"data folder .*read-only"):
                    door.edit(home.memory("a"), LONG)
            assert all("The text of a." in door.read("a") for door in doors[1:])
            assert "read-only file system" in doors[0].run("doctor")
        doors[1].edit(home.memory("a"), LONG)


def on_a_disk(home, sandbox, place):
    """Returns a disk that holds the data folder, the sources, or both."""
    where = {"data": home.data, "source": home.path, "both": home.data.parent / "disk"}[place]
    disk = sandbox.disk(where)
    if place == "both":
        home.path, home.data = where / "home", where / "data"
        os.environ.update(home.environment)
        home.path.mkdir()
    folder = home.remember("a", "b")
    append(folder / "a.md", LONG)
    append(folder / "MEMORY.md", LONG)
    home.catch_up()
    return disk, folder


@pytest.mark.parametrize("place", ["data", "source", "both"])
@sandboxed
def test_a_save_is_whole_or_absent_however_little_room_is_left(
    home, sandbox, effort, figures, place
):
    """With more room each time, until it fits."""
    (disk, folder), door = on_a_disk(home, sandbox, place), Commands(home)
    memory, before = home.memory("a"), files_in(folder)
    step = 1 if place == "source" else effort.pick(quick=20, long=2)
    for refusals in range(200):
        home.close()  # the last to leave takes the database's log along
        try:
            with disk.full(but_pages=refusals * step):
                door.act("forget", memory)
            break
        except Refused as refused:
            assert FULL in str(refused), refusals
            assert (files_in(folder), home.operations()) == (before, ["found"]), refusals
    assert refusals
    assert (home.operations(), "a.md" in read(folder / "MEMORY.md")) == (["found", "forget"], False)
    figures["Saves on a full disk"]["refused for too little room"] += refusals


@pytest.mark.parametrize("place", ["data", "source", "both"])
@sandboxed
def test_a_save_is_whole_or_absent_at_whichever_stage_the_disk_fills(
    home, sandbox, monkeypatch, figures, place
):
    """Another program takes all the room at the nth commit or sync, and all that is freed later."""
    (disk, folder), door = on_a_disk(home, sandbox, place), Commands(home)
    memory, before, refusals = home.memory("a"), files_in(folder), 0

    def after_a_count(step):
        def counted(*arguments):
            if next(stages) >= stage:
                filled.enter_context(disk.full())
            return step(*arguments)

        return counted

    for stage in range(50):
        home.catch_up()
        home.close()
        with monkeypatch.context() as patch, ExitStack() as filled:
            stages = itertools.count()
            patch.setattr(os, "fsync", after_a_count(os.fsync))
            patch.setattr(Session, "commit", after_a_count(Session.commit))
            try:
                door.act("forget", memory)
                break
            except Refused as refused:
                assert FULL in str(refused), stage
                is_undone, refusals = "undone yet" not in str(refused), refusals + 1
        if not is_undone:
            home.catch_up()
        assert (files_in(folder), home.operations()) == (before, ["found"]), stage
    assert refusals and home.operations() == ["found", "forget"]
    figures["Saves on a full disk"]["refused as it filled midway"] += refusals


@pytest.mark.parametrize("how", ["moved", "unplugged", "closed", "project"])
@sandboxed
def test_a_source_that_returns_has_its_ids_and_pins_and_is_watched(home, sandbox, how):
    folder = home.remember("a", "b")
    rules = home.project() / "CLAUDE.md"
    rules.write_text("Rules.\n")
    home.catch_up()
    home.do(pin, home.ids("b"))
    ids, before = home.ids("a", "b", rules), files_in(folder)
    absence = {
        "moved": lambda: moved_away(home.path / ".claude"),
        "unplugged": lambda: sandbox.unplugged(folder),
        "closed": lambda: mode(folder.parent, 0),
        "project": lambda: moved_away(home.project().parent),
    }[how]
    with ExitStack() as running:
        (watcher := Watcher(home.workspace)).start()
        running.callback(watcher.stop)
        eventually(lambda: watcher.progress is None)
        with absence():
            home.catch_up()
            watcher.wake()
            assert home.sources()[folder].problem or "missing" in (
                home.memory(each).status for each in ids
            )
        append(rules, "Gnu\n")
        append(folder / "a.md", "Gnu\n")
        eventually(lambda: len(home.search("gnu")) == 2)
        append(folder / "a.md", "Zebra\n")
        eventually(lambda: home.search("zebra"))
        assert (watcher.problem, watcher.why_polling) == (None, None)
    assert home.ids("a", "b", rules) == ids
    assert (home.memory("b").pinned, home.sources()[folder].problem) == (True, None)
    assert files_in(folder)["MEMORY.md"] == before["MEMORY.md"]


@pytest.mark.parametrize(("kind", "count"), [("watches", 1), ("instances", 0)])
@sandboxed
def test_with_no_inotify_left_it_says_so_polls_and_asks_again(
    home, sandbox, monkeypatch, kind, count
):
    monkeypatch.setattr("recollate.curate.catching_up.watcher._ASK_AGAIN_SECONDS", 0.5)
    folder = home.indexed("a")
    sandbox.limit_inotify(kind, count)
    (watcher := Watcher(home.workspace)).start()
    assert f"no inotify {kind}" in eventually(lambda: watcher.why_polling)
    append(folder / "a.md", "Zebra\n")
    eventually(lambda: home.search("zebra"))
    assert f"of {count} in use. Without them" in " ".join(Commands(home).run("doctor").split())
    sandbox.limit_inotify(kind, 1000)
    eventually(lambda: not watcher.is_polling)
    watcher.stop()


@sandboxed
def test_with_no_room_at_all_the_console_and_the_doctor_say_so(home, sandbox):
    disk, door = sandbox.disk(home.data), Commands(home)
    home.indexed("a")
    home.close()
    for hardship in (disk.full, disk.out_of_inodes):
        with hardship():
            with pytest.raises(Refused, match=FULL):
                door.ask("serve", "--no-browser", "--port", 0)
            assert "Free some space" in door.run("doctor")
    assert (door.read("a"), home.operations()) == ("The text of a.\n", ["found"])


# Where there are no namespaces, these stand in for the above.


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EDQUOT])
@pytest.mark.parametrize("survived", [0, 1])
def test_an_error_at_any_file_of_a_save_is_named_and_undone(home, monkeypatch, code, survived):
    folder = home.indexed("a")
    before, sync, calls = files_in(folder), os.fsync, Counter()

    def failing(descriptor):
        calls["files"] += (is_file := not os.path.isdir(descriptor))
        if is_file and calls["files"] == survived + 1:
            raise OSError(code, os.strerror(code))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", failing)
    with pytest.raises(Refused, match=os.strerror(code).lower()):
        Commands(home).new("b", "Some text.\n")
    assert files_in(folder) == before


def test_a_database_that_may_not_grow_is_named_and_still_read(home):
    resource = pytest.importorskip("resource")
    folder, tools = home.indexed("a"), Tools(home)
    append(folder / "a.md", "Zebra\n")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, limits[1]))
    try:
        answer = tools.read("a")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "file too large" in answer and "The text of a." in answer
    assert "Zebra" in tools.read("a")


def test_a_lock_that_cannot_be_taken_names_the_cause(home):
    home.indexed("a")
    (lock := home.workspace.folder / "write.lock").unlink(missing_ok=True)
    lock.mkdir()
    with pytest.raises(Unavailable, match="cannot be written"):
        home.do(pin, home.ids("a"))


def test_a_missing_folder_is_not_made_anew_by_a_save(home):
    notes, door = home.project() / "notes", Commands(home)
    for name in "ab":
        write(notes / f"{name}.md", f"The text of {name}.\n")
    door.ask("add", notes)
    door.act("forget", home.memory("a"))
    shutil.rmtree(notes)
    with pytest.raises(Refused, match="is missing"):
        door.act("unforget", home.memory("a"))
    assert not notes.exists()


def test_a_change_that_there_is_no_room_to_undo_is_undone_later(home, monkeypatch):
    folder, door = home.indexed("a", "b"), Commands(home)
    before = files_in(folder)

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(commit, "_record", lambda *_: patch.setattr(os, "fsync", full) or full())
        with pytest.raises(Refused, match=f"cannot be undone yet: {FULL}"):
            door.act("forget", home.memory("a"))
        assert "The text of a." in door.read("a") and "cannot be undone yet" in door.remarks
    door.read("a")
    assert (files_in(folder), home.operations()) == (before, ["found"])


@sandboxed
def test_a_disk_that_turns_read_only_midway_is_not_said_to_be_unchanged(home, sandbox, monkeypatch):
    sandbox.disk(home.path / ".claude")
    folder, door = home.indexed("a", "b"), Commands(home)
    with monkeypatch.context() as patch, ExitStack() as failing:

        def apply_then_fail(write, apply=atomic.apply):
            patch.undo()
            apply(write)
            failing.enter_context(sandbox.read_only(folder))

        patch.setattr(atomic, "apply", apply_then_fail)
        with pytest.raises(Refused, match=r"could not be undone .*MEMORY\.md: .*read-only"):
            door.act("forget", home.memory("a"))
        Tools(home).new("c", "The rest keeps working.\n")
    assert "The text of a." in door.read("a") and "a.md" not in read(folder / "MEMORY.md")
    assert "forget" not in home.operations() and "edit" in home.operations()
