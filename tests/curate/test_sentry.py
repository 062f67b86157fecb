"""In a large folder a save looks only at the files that rang."""

import os
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from recollate.curate.catching_up import lookout, sentry
from recollate.curate.fields import NameTaken
from recollate.curate.new import create
from recollate.files import bell
from recollate.files.document import Fields
from tests.home import note, write
from tests.statements import statements_made

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the bell.")


def save(home, name):
    return home.do(create, home.scope().id, Fields(name, "A note", None, "Text.\n"))


@pytest.fixture
def folder(home, monkeypatch):
    monkeypatch.setattr(sentry, "MANY_FILES", 1)
    folder = home.indexed("a", "b")
    save(home, "first")
    return folder


def test_our_own_saves_have_no_folder_walked(home, folder, monkeypatch):
    monkeypatch.setattr(sentry, "are_current", None)
    save(home, "second")
    home.edit("a", text="Changed.\n")
    save(home, "third")
    assert home.names() == ["a", "b", "first", "second", "third"]


def in_a_new_folder(folder, text):
    shutil.copytree(folder.rename(folder.with_name("old")), folder)
    write(folder / "a.md", text)


def among_too_many(folder, text):
    for number in range(bell._MOST_NAMES + 1):
        write(folder / f"{number}.tmp", "").unlink()
    write(folder / "a.md", text)


@pytest.mark.parametrize(
    "take",
    [
        lambda folder, text: write(folder / "a.md", text),
        lambda folder, text: write(folder / "NEW.MD", text),
        lambda folder, text: write(folder / "deep" / "new.md", text),
        lambda folder, text: write(folder.parent / "x", text).rename(folder / "new.md"),
        lambda folder, text: (folder / "new.md").symlink_to(write(folder.parent / "x", text)),
        lambda folder, text: os.link(write(folder.parent / "x", text), folder / "new.md"),
        in_a_new_folder,
        among_too_many,
    ],
)
def test_a_name_that_was_just_taken_outside_is_refused(home, folder, take):
    take(folder, note("wanted"))
    with pytest.raises(NameTaken):
        save(home, "wanted")


def test_a_name_that_was_just_freed_outside_can_be_had(home, folder):
    (folder / "a.md").unlink()
    assert save(home, "a").memory.name == "a"


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_file_that_can_change_unheard_is_looked_at_each_time(home, folder, link):
    link(twin := write(home.path / "twin.md", note("twin")), folder / "twin.md")
    for name in ("second", "third"):
        save(home, name)
    write(twin, note("wanted"))
    with pytest.raises(NameTaken):
        save(home, "wanted")


def test_an_agents_calls_walk_nothing_after_a_save_and_see_an_outside_edit(
    home, folder, monkeypatch
):
    watch, sources = lookout.Lookout(home.workspace), [home.sources()[folder]]
    with monkeypatch.context() as patch:
        patch.setattr(sentry, "are_current", None)
        watch.catch_up(sources)
        with statements_made() as queries:
            watch.catch_up(sources)
    assert queries == []
    write(folder / "a.md", note("a", body="Zebra\n"))
    watch.catch_up(sources)
    assert home.search("zebra") == ["a"]


def test_a_folder_that_was_swapped_away_and_back_is_looked_at_again(home, folder):
    ours, other, aside = folder.parent, home.path / "other", home.path / "aside"
    write(shutil.copytree(ours, other) / "memory" / "a.md", note("renamed"))
    ours.rename(aside)
    other.rename(ours)
    for name in ("second", "third"):
        save(home, name)
    ours.rename(other)
    aside.rename(ours)
    lookout.Lookout(home.workspace).catch_up([home.sources()[folder]])
    assert home.names() == ["a", "b", "first"]


def test_a_free_file_name_is_found_without_listing_the_folder(home, folder, monkeypatch):
    monkeypatch.setattr(os, "listdir", Mock(side_effect=AssertionError))
    assert save(home, "second").memory.path == str(folder / "second.md")


@pytest.mark.parametrize("is_listed_since", [False, True])
@pytest.mark.parametrize(
    "take",
    [
        lambda folder: write(folder / "WANTED.MD", note("other")),
        lambda folder: write(folder / "Wanted.md", b"\0"),
        lambda folder: (folder / "Wanted.md").mkdir(),
        lambda folder: (folder / "Wanted.md").symlink_to("nowhere"),
    ],
    ids=["another case", "no text", "a folder", "a dead link"],
)
def test_a_file_name_that_was_taken_outside_is_passed_over(home, folder, take, is_listed_since):
    take(folder)
    if is_listed_since:
        save(home, "second"), save(home, "third")
    assert save(home, "wanted").memory.path == str(folder / "wanted-2.md")


def test_a_file_name_that_another_process_has_recorded_is_passed_over(home, folder):
    write(folder / "WANTED.MD", note("other"))
    home.catch_up()
    assert save(home, "wanted").memory.path == str(folder / "wanted-2.md")


def test_a_file_name_that_came_and_went_is_free(home, folder):
    write(folder / "wanted.md", "").unlink()
    assert save(home, "wanted").memory.path == str(folder / "wanted.md")


def test_asking_whether_it_is_quiet_waits_for_no_walk(home, folder):
    watch, source = sentry.sentry_of(home.workspace), home.sources()[folder]
    lookout.Lookout(home.workspace).catch_up([source])
    assert watch.is_quiet(home.workspace, source)
    with watch._lock:
        assert not watch.is_quiet(home.workspace, source)


def test_the_shared_store_is_heard_too_once_there_is_a_bell(home, folder, monkeypatch):
    def save_shared(name):
        return home.do(create, home.scope("user").id, Fields(name, "A note", None, "Text.\n"))

    monkeypatch.setattr(sentry, "MANY_FILES", 200)
    path = Path(save_shared("one").memory.path)
    save_shared("two")
    with monkeypatch.context() as patch:
        patch.setattr(sentry, "are_current", None)
        save_shared("three")
    write(path, note("wanted"))
    with pytest.raises(NameTaken):
        save_shared("wanted")
