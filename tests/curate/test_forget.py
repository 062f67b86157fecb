from itertools import permutations

import pytest

from recollate.curate.authors import Author
from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.forget import NeedsConfirmation, forget
from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.curate.status import set_status
from recollate.curate.unforget import unforget
from recollate.errors import Conflict, NotFound
from recollate.standing import Standing
from recollate.store.memories import Shelf
from tests.home import append, git, note, read, write


def test_forget_keeps_the_other_link_on_a_shared_line(home):
    folder = home.remember("a", "b", "data")
    index = write(folder / "MEMORY.md", "- [A](a.md) / [B](b.md)\n- [D](data.md)\n")
    (folder / "a.md").chmod(0o600)
    home.catch_up()
    before, mode = home.files(), (folder / "a.md").stat().st_mode
    home.do(forget, home.ids("a"))
    assert read(index) == "- [B](b.md)\n- [D](data.md)\n"
    assert sorted(path.name for path in folder.iterdir()) == ["MEMORY.md", "b.md", "data.md"]
    home.do(unforget, home.ids("a"))
    assert (home.files(), (folder / "a.md").stat().st_mode) == (before, mode)


def test_a_forgotten_memory_leaves_search_at_once(home):
    home.indexed("zebra")
    home.do(forget, home.ids("zebra"))
    assert (home.search("zebra"), home.names(shelf=Shelf.FORGOTTEN)) == ([], ["zebra"])


def test_an_unknown_id_refuses_the_whole_action(home):
    home.indexed("a")
    with pytest.raises(NotFound):
        home.do(forget, [*home.ids("a"), "unknown"])
    assert home.names() == ["a"]


def test_forget_takes_a_pointer_out_of_an_index_that_was_written_a_moment_ago(home):
    other = write(home.indexed("a") / "sub" / "MEMORY.md", "- [A](../a.md)\n- Fact\n")
    home.do(forget, home.ids("a"))
    assert read(other) == "- Fact\n"


def test_pinned_many_facts_and_tracked_files_ask_first_also_in_bulk(home):
    write(home.remember("plain", "pinned") / "many.md", "- A fact\n" * 9)
    write(home.project() / ".claude/memory/tracked.md", note("tracked"))
    git(home.project(), "init")
    git(home.project(), "add", ".")
    home.catch_up()
    home.do(pin, home.ids("pinned"))
    ids = home.ids("plain", "pinned", "many", "tracked")
    with pytest.raises(NeedsConfirmation) as asked:
        home.do(forget, ids)
    assert [caution.name for caution in asked.value.cautions] == ["pinned", "many", "tracked"]
    assert "Git tracks it" in home.do(forget, ids, confirmed=True).warnings[0]
    assert home.names() == []


def test_a_bulk_forget_is_one_change_with_one_undo(home):
    home.remember("c", project="blog")
    home.indexed("a", "b")
    before = home.files()
    home.do(revert, home.do(forget, home.ids("a", "b", "c")).change_id)
    assert (home.files(), home.operations()) == (before, ["found", "forget", "revert"])


@pytest.mark.parametrize("names", list(permutations("abc")), ids="".join)
def test_unforgetting_in_any_order_restores_the_index(home, names):
    home.indexed(*"abcd")
    before = home.files()
    home.do(forget, home.ids("b"))
    home.do(forget, home.ids("a", "c"))
    for name in names:
        home.do(unforget, home.ids(name))
    assert home.files() == before


def test_a_missing_memory_comes_back_with_the_pointer_that_its_agent_removed(home):
    folder = home.indexed("a", "b")
    before = home.files()
    (folder / "a.md").unlink()
    write(folder / "MEMORY.md", "- [b](b.md) — About b\n")
    home.catch_up()
    home.do(unforget, home.ids("a"))
    assert home.files() == before


def test_unforget_keeps_later_lines_and_never_replaces_a_newer_file(home):
    folder = home.indexed("a", "b")
    before, (a, b) = read(folder / "MEMORY.md"), home.ids("a", "b")
    home.do(forget, [a])
    append(folder / "MEMORY.md", "- Fact\n")
    home.do(unforget, [a])
    assert read(folder / "MEMORY.md") == before + "- Fact\n"
    home.do(forget, [b])
    write(folder / "b.md", "Newer")
    with pytest.raises(Conflict):
        home.do(unforget, [b])
    assert read(folder / "b.md") == "Newer"


def test_a_person_whose_name_sounds_like_an_outside_edit_gets_every_pointer_back(home):
    folder = home.remember("a", "b")
    write(folder / "more/MEMORY.md", "- [a](../a.md)\n- A fact\n")
    home.catch_up()
    before = home.files()
    forget(home.workspace, Author("Outside editor", home.workspace.owner_id), home.ids("a"))
    home.do(unforget, home.ids("a"))
    assert home.files() == before


def test_a_memory_that_a_restore_took_away_again_returns_with_the_pointer_of_then(home):
    home.indexed("a", "b")
    before, ids = home.files(), home.ids("a")
    home.do(set_status, ids, Standing.ARCHIVED)
    archived = home.do(save_checkpoint, "Archived")
    home.do(set_status, ids, Standing.QUIET)
    home.do(restore_checkpoint, archived.id)
    home.do(unforget, ids)
    assert home.files() == before
