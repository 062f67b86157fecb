import os

import pytest

from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.pin import pin
from recollate.curate.revert import ChangedSince, Mode, revert
from recollate.errors import Conflict, Invalid, NotFound
from tests.home import append, note, read, write


def test_the_newest_change_is_undone_whole_and_so_is_its_revert(home):
    home.indexed("a", "b")
    before = home.files()
    change = home.do(pin, home.ids("b")).change_id
    pinned = home.files()
    undone = home.do(revert, change, Mode.ASK)
    assert (home.files(), undone.memory.pinned) == (before, False)
    assert home.do(revert, undone.change_id, Mode.ASK).memory.pinned
    assert home.files() == pinned


def test_an_older_change_asks_and_can_be_undone_alone(home):
    path = home.indexed("a") / "a.md"
    change = home.edit("a", description="Wrong").change_id
    append(path, "Later.\n")
    with pytest.raises(ChangedSince) as asked:
        home.do(revert, change, Mode.ASK)
    assert asked.value.can_undo_alone
    home.do(revert, change, Mode.ALONE)
    assert read(path) == note("a", "About a", "The text of a.\nLater.\n")


def test_later_work_on_the_same_words_is_dropped_only_when_asked(home):
    home.indexed("a")
    before = home.files()
    change = home.edit("a", text="Second\n").change_id
    home.edit("a", text="Third\n")
    with pytest.raises(ChangedSince) as asked:
        home.do(revert, change, Mode.ALONE)
    assert not asked.value.can_undo_alone
    home.do(revert, change, Mode.RESTORE)
    assert home.files() == before


ACTIONS = {
    "text": lambda home, id, n: home.edit(id, text=f"Text {n}\n"),
    "description": lambda home, id, n: home.edit(id, description=f"Description {n}"),
    "rename": lambda home, id, n: home.edit(id, name=f"name-{n}"),
    "pin": lambda home, id, n: home.do(pin, [id]),
    "move": lambda home, id, n: home.do(move, [id], home.scope(("blog", "wiki")[n % 2]).id),
    "forget": lambda home, id, n: home.do(forget, [id], confirmed=True),
}


@pytest.mark.parametrize("first", ["text", "rename", "move"])
@pytest.mark.parametrize("later", [*ACTIONS, "rename forget", "move pin", "move forget"])
def test_restoring_an_old_version_restores_its_pointer_too(home, first, later):
    home.remember("x", project="blog")
    home.remember("y", project="wiki")
    home.indexed("a", "b", "c")
    before, [id] = home.files(), home.ids("b")
    change = ACTIONS[first](home, id, 0).change_id
    for number, action in enumerate(later.split(), 1):
        ACTIONS[action](home, id, number)
    home.do(revert, change, Mode.RESTORE)
    assert home.files() == before


def test_a_line_appended_to_the_index_survives_an_undo(home):
    index = home.indexed("a", "b") / "MEMORY.md"
    before = read(index)
    change = home.do(forget, home.ids("b")).change_id
    append(index, "- Appended\n")
    home.do(revert, change)
    assert read(index) == before + "- Appended\n"


def test_undoing_a_rename_takes_along_the_links_made_since(home):
    folder = home.indexed("a", "b")
    change = home.edit("a", name="c").change_id
    home.edit("b", text="[[c]]\n")
    home.do(revert, change)
    assert read(folder / "b.md").endswith("[[a]]\n")


def test_undoing_a_rename_leaves_a_link_that_was_there_before_it(home):
    append(home.remember("a", "b") / "b.md", "[[a]] [[c]]\n")
    home.catch_up()
    before = home.files()
    home.do(revert, home.edit("a", name="c").change_id)
    assert home.files() == before


@pytest.mark.parametrize(
    "act",
    [
        lambda folder: append(folder / "a.md", "More\n"),
        lambda folder: (folder / "a.md").rename(folder / "b.md"),
        lambda folder: (folder / "a.md").unlink(),
        lambda folder: write(folder / "b.md", note("b")),
        lambda folder: (folder / "MEMORY.md").unlink(),
    ],
)
def test_an_outside_change_can_be_reverted(home, act):
    folder = home.indexed("a")
    before = home.files()
    act(folder)
    home.catch_up()
    home.do(revert, home.changes()[0].id, Mode.ASK)
    assert home.files() == before


def test_reverting_an_agents_new_memory_takes_its_pointer_too(home):
    home.indexed("a")
    before = home.files()
    home.indexed("b")
    home.do(revert, next(c.id for c in home.changes() if c.operation == "create"))
    assert (home.files(), home.memory("b").status) == (before, "forgotten")


def test_what_has_no_revert_is_refused(home):
    home.indexed("a")
    change = home.edit("a", text="New").change_id
    home.do(revert, change)
    for change_id, refusal in ((change, Conflict), (1, Invalid), (99, NotFound), (2**70, NotFound)):
        with pytest.raises(refusal):
            home.do(revert, change_id)


@pytest.mark.parametrize("first", ["pin", "description"])
@pytest.mark.parametrize("later", ["description", "rename", "move"])
def test_undoing_a_change_alone_leaves_one_true_pointer(home, first, later):
    home.remember("x", project="blog")
    home.remember("y", project="wiki")
    home.indexed("a", "b", "c")
    [id] = home.ids("b")
    change = ACTIONS[first](home, id, 0).change_id
    ACTIONS["pin" if first == later else later](home, id, 1)
    memory = home.do(revert, change, Mode.ALONE).memory
    pointers = b"".join(data for path, data in home.files().items() if "MEMORY" in path).decode()
    assert pointers.count(f"- [{memory.name}]({memory.name}.md) — {memory.description}\n") == 1
    assert (pointers.count("\n"), home.suggestions()) == (5, [])


def test_text_that_comes_back_is_as_old_as_it_was(home):
    os.utime(home.remember("a") / "a.md", (1_600_000_000, 1_600_000_000))
    home.catch_up()
    home.do(revert, home.edit("a", text="Newer\n").change_id)
    assert (home.memory("a").updated, home.memory("a").updated_from) == (1_600_000_000, "file")
