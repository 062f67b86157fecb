import os
import shutil
import sys
import time

import pytest
import watchfiles

from recollate.curate.catching_up import watcher as watching
from recollate.curate.catching_up.watcher import Watcher
from recollate.files import events
from tests.home import append, note, wait_until, write


@pytest.fixture
def watch(home, monkeypatch):
    """Starts a watcher. Unless told otherwise it has no safety net, so only events can serve."""
    watchers = []

    def start(safety_net=3600):
        monkeypatch.setattr(watching, "_SAFETY_NET", (safety_net, 0))
        rested = []
        watchers.append(Watcher(home.workspace, when_idle=lambda: rested.append(True)))
        watchers[0].start()
        wait_until(lambda: rested)
        return watchers[0]

    yield start
    for watcher in watchers:
        watcher.stop()
        assert watcher.problem is None


def wait_for_word(home, word, *names):
    wait_until(lambda: home.search(word) == list(names))


def test_outside_changes_under_a_dot_folder_are_recorded(home, watch):
    folder = home.remember("a")
    watch()
    write(folder / "a.md.tmp", note("a", body="Zebra\n"))
    os.replace(folder / "a.md.tmp", folder / "a.md")
    wait_for_word(home, "zebra", "a")
    (folder / "a.md").rename(folder / "b.md")
    wait_until(lambda: home.memory("a").path.endswith("b.md"))
    (folder / "b.md").unlink()
    wait_for_word(home, "zebra")
    assert home.operations() == ["found", "edit", "rename", "delete"]


@pytest.mark.parametrize(
    "place",
    [
        lambda home: home.auto_memory("blog"),
        lambda home: home.auto_memory() / "new" / "deeper",
        lambda home: home.path / "code/shop/docs/project_notes",
        lambda home: home.path / ".claude/agent-memory/reviewer",
    ],
    ids=["project", "sub-folder", "notes", "subagent"],
)
def test_a_new_folder_is_found_and_then_watched(home, watch, place):
    home.remember("a")
    watch()
    path = write(place(home) / "n.md", note("n", body="Zebra\n"))
    wait_for_word(home, "zebra", "n")
    for word in ("gnu", "yak"):
        append(path, f"{word}\n")
        wait_for_word(home, word, "n")


def test_an_edit_needs_no_look_at_the_rest_of_its_folder(home, watch, monkeypatch):
    folder = home.remember("a", "b")
    watch()
    monkeypatch.setattr(watching, "catch_up_sources", None)
    append(folder / "a.md", "Zebra\n")
    wait_for_word(home, "zebra", "a")


def test_an_agent_that_is_installed_later_is_found(home, watch):
    watch()
    home.remember("zebra")
    wait_for_word(home, "zebra", "zebra")


@pytest.mark.parametrize("is_noticed", [True, False])
def test_a_folder_that_is_deleted_and_made_again_is_still_watched(home, watch, is_noticed):
    folder = home.remember("a")
    watch()
    shutil.rmtree(folder)
    if is_noticed:
        wait_until(lambda: home.sources()[folder].problem)
    home.remember("a")
    for word in ("gnu", "yak", "zebra"):
        append(folder / "a.md", f"{word}\n")
        wait_for_word(home, word, "a")


def test_the_target_of_a_link_is_watched(home, watch):
    target = write(home.path / "dotfiles" / "style.txt", note("style"))
    (home.remember("a") / "style.md").symlink_to(target)
    watch()
    append(target, "Zebra\n")
    wait_for_word(home, "zebra", "style")


def test_folders_are_polled_when_only_other_files_bring_events(home, watch, monkeypatch):
    def deaf(*_folders, stop_event, **_options):
        while not stop_event.is_set():
            time.sleep(0.02)
            yield {(watchfiles.Change.modified, str(home.path / ".bash_history"))}

    monkeypatch.setattr(watchfiles, "watch", deaf)
    folder = home.remember("a")
    watcher = watch(safety_net=0.1)
    for number in range(30):  # one that falls just as the watches are set up anew does not count
        append(folder / "a.md", f"zebra{number}\n")
        wait_for_word(home, f"zebra{number}", "a")
        if watcher.is_polling:
            break
    assert watcher.is_polling


def test_folders_are_polled_when_no_watch_can_be_set_up(home, watch, monkeypatch):
    def exhausted(*_folders, **_options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", exhausted)
    folder = home.remember("a")
    watcher = watch()
    assert "no inotify watches are left" in watcher.why_polling
    append(folder / "a.md", "Zebra\n")
    wait_for_word(home, "zebra", "a")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes such names")
def test_names_that_are_not_utf_8_do_not_end_the_events(home, watch):
    folder = home.remember("a")
    (home.path / "\udcff").mkdir()
    watcher = watch()
    (home.path / "\udcfe.txt").touch()
    for word in ("gnu", "zebra"):
        append(folder / "a.md", f"{word}\n")
        wait_for_word(home, word, "a")
    assert not watcher.is_polling


def test_a_folder_whose_parent_was_swapped_for_a_copy_is_watched_anew(home, watch):
    folder = home.remember("a")
    watcher = watch(safety_net=0.5)
    shutil.copytree(home.path / ".claude", home.path / "copy")
    (home.path / ".claude").rename(home.path / "old")
    (home.path / "copy").rename(home.path / ".claude")
    for word in ("gnu", "yak", "zebra"):
        append(folder / "a.md", f"{word}\n")
        wait_for_word(home, word, "a")
    assert not watcher.is_polling


def test_a_tick_that_waits_for_a_clock_that_was_set_back_is_given_up(home, watch, monkeypatch):
    def stuck(*_folders, stop_event, **_options):
        yield set()
        while not stop_event.is_set():
            time.sleep(0.02)

    monkeypatch.setattr(watchfiles, "watch", stuck)
    monkeypatch.setattr(events, "_OVERDUE_SECONDS", 0.1)
    folder = home.remember("a")
    watch()
    append(folder / "a.md", "Zebra\n")
    wait_for_word(home, "zebra", "a")


def calls_of(monkeypatch, name):
    calls, real = [], getattr(watching, name)
    monkeypatch.setattr(watching, name, lambda *given: calls.append(given) or real(*given))
    return calls


def test_a_save_by_way_of_a_temporary_file_lists_no_folder(home, watch, monkeypatch):
    folder = home.remember("a", "b")
    watch()
    listings = calls_of(monkeypatch, "catch_up_sources")
    home.edit("a", text="Gnu\n")
    write(folder / "b.md.tmp.1.2", note("b", body="Zebra\n"))
    os.replace(folder / "b.md.tmp.1.2", folder / "b.md")
    wait_for_word(home, "zebra", "b")
    assert listings == []


def test_claudes_own_file_sets_off_a_discovery_only_with_other_projects(home, watch, monkeypatch):
    folder, registry = home.remember("a"), home.path / ".claude.json"
    watch()
    discoveries = calls_of(monkeypatch, "discover")
    append(registry, "\n")
    append(folder / "a.md", "Zebra\n")
    wait_for_word(home, "zebra", "a")
    assert discoveries == []
    write(home.path / "code" / "blog" / "CLAUDE.md", "Gnu\n")
    home.project("blog")
    wait_until(lambda: home.search("gnu"))
