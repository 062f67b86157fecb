import os
import shutil

import pytest

from recollate.curate.catching_up import catch_up as catching_up
from recollate.curate.catching_up import taking_in
from recollate.curate.catching_up.survey import FOLDER_MISSING
from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.curate.sources import accept_missing_folder
from recollate.curate.unforget import unforget
from recollate.errors import Unavailable
from recollate.store.memories import Shelf
from tests.home import append, git, note, read, write


def test_a_first_index_is_one_change_and_writes_nothing(home, monkeypatch):
    monkeypatch.setattr(taking_in, "_BATCH_FILES", 2)
    folder = home.remember("a", "b", "c")
    write(folder / "deep" / "d.md", note("d"))
    before, seen = home.files(), []
    catching_up.catch_up(home.workspace, lambda *progress: seen.append(progress))
    assert home.names() == ["a", "b", "c", "d"]
    assert home.operations() == ["found"]
    assert seen == [(0, 5), (2, 5), (4, 5), (5, 5)]
    assert home.files() == before


def test_a_save_is_not_refused_during_a_first_index(home, monkeypatch):
    monkeypatch.setattr(taking_in, "_BATCH_FILES", 1)
    folder = home.remember("a", "b", "c")

    def save_meanwhile(done, _total):
        if done == 1:
            home.edit("a", description="Early")

    catching_up.catch_up(home.workspace, save_meanwhile)
    assert home.names() == ["a", "b", "c"]
    assert "[a](a.md) — Early" in read(folder / "MEMORY.md")
    assert home.operations("b") == ["found"]


def test_each_outside_create_edit_rename_and_delete_is_a_change(home):
    folder = home.indexed("old")
    for act in (
        lambda: write(folder / "a.md", note("a")),
        lambda: append(folder / "a.md", "More.\n"),
        lambda: (folder / "a.md").rename(folder / "b.md"),
        (folder / "b.md").unlink,
        lambda: write(folder / "b.md", note("a", body="Back.\n")),
    ):
        act()
        home.catch_up()
    assert home.operations("a") == ["create", "edit", "rename", "delete", "return"]
    assert home.changes()[0].author == "Outside edit (Claude Code)"


def test_what_happened_while_recollate_was_off_is_caught_at_start(home):
    folder = home.indexed("a", "b")
    home.close()
    append(folder / "a.md", "Zebra.\n")
    (folder / "b.md").unlink()
    home.catch_up()
    assert home.search("zebra") == ["a"]
    assert home.memory("b").status == "missing"
    assert home.names(shelf=Shelf.FORGOTTEN) == ["b"]


def test_an_edit_that_keeps_size_and_time_is_seen(home):
    path = home.indexed("a") / "a.md"
    was = path.stat()
    write(path, read(path).replace("text", "gnus"))
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    home.catch_up()
    assert home.search("gnus") == ["a"]


def test_an_editors_temporary_file_and_rename_is_one_edit(home):
    folder = home.indexed("a")
    write(folder / "a.md.tmp", note("a", body="Saved.\n"))
    home.catch_up()
    os.replace(folder / "a.md.tmp", folder / "a.md")
    home.catch_up()
    assert home.operations() == ["found", "edit"]


def test_a_file_that_is_renamed_and_edited_keeps_its_id(home):
    folder = home.indexed("a")
    [was] = home.ids("a")
    (folder / "a.md").rename(folder / "b.md")
    append(folder / "b.md", "More.\n")
    home.catch_up()
    assert home.ids(folder / "b.md") == [was]


def test_a_pin_survives_rescans_and_an_agents_rewrite(home):
    folder = home.indexed("a", "b")
    home.do(pin, home.ids("b"))
    home.catch_up()
    home.catch_up()
    assert home.operations() == ["found", "pin"]
    write(folder / "b.md", note("b", "Rewritten"))
    home.catch_up()
    assert home.names(shelf=Shelf.PINNED) == ["b"]


def test_names_and_descriptions_are_read_as_written(home):
    write(home.auto_memory() / "a.md", "\ufeff" + note("2026-01-05", "true").replace("\n", "\r\n"))
    home.catch_up()
    memory = home.memory("2026-01-05")
    assert (memory.description, memory.type) == ("true", "project")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"ab\0\0\0c", "NUL"), (b"x" * (4 * 2**20 + 1), "4 MiB")],
    ids=["nul", "big"],
)
def test_an_unreadable_file_is_listed_with_its_cause_until_it_is_mended(home, content, cause):
    path = write(home.remember("good") / "bad.md", content)
    home.catch_up()
    assert home.names() == ["bad", "good"]
    assert cause in home.memory("bad").problem
    write(path, note("bad"))
    home.catch_up()
    assert home.memory("bad").problem is None


def test_a_missing_folder_is_reported_and_is_no_mass_deletion(home):
    folder = home.indexed("a", "b")
    folder.rename(away := home.path / "away")
    home.catch_up()
    assert home.sources()[folder].problem == FOLDER_MISSING
    with pytest.raises(Unavailable, match="missing"):
        home.edit("a", text="New")
    away.rename(folder)
    home.catch_up()
    assert home.sources()[folder].problem is None
    assert home.operations() == ["found"]


def test_an_unreadable_folder_is_reported_and_is_no_mass_deletion(home, monkeypatch):
    folder, scandir = home.indexed("a"), os.scandir

    def refuse(path):
        if path == str(folder):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        home.catch_up()
    assert "permission denied" in home.sources()[folder].problem
    assert home.operations() == ["found"]


def test_a_folder_that_is_gone_for_good_can_be_restored_without_what_was_forgotten(home):
    folder = home.indexed("a", "b")
    shutil.rmtree(folder)
    home.catch_up()
    home.do(accept_missing_folder, home.sources()[folder].id)
    home.do(forget, home.ids("b"))
    home.do(unforget, home.ids("a"))
    assert home.names() == ["a"]
    assert read(folder / "MEMORY.md") == "- [a](a.md) — About a\n"


def test_a_date_comes_from_frontmatter_then_git_then_the_file(home):
    bank = home.project() / "memory-bank"
    write(bank / "stated.md", "---\nupdated: 2024-03-01\n---\nText\n")
    write(bank / "committed.md", "Text\n")
    git(bank.parent, "init")
    git(bank.parent, "add", ".")
    git(bank.parent, "commit", "-m", "Notes")
    write(bank / "loose.md", "Other\n")
    home.catch_up()
    origins = [home.memory(name).updated_from for name in ("stated", "committed", "loose")]
    assert origins == ["frontmatter", "git", "file"]


def test_no_connection_keeps_the_memory_that_a_batch_was_given(home):
    def room():
        with home.workspace.reading() as session:
            names = "cache_size", "temp_store"
            return [session.connection().exec_driver_sql(f"PRAGMA {n}").scalar() for n in names]

    usual = room()
    home.indexed("a")
    assert home.names() == ["a"]
    assert [room() for _ in range(6)] == [usual] * 6
