import pytest

from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.errors import Ambiguous, NotFound
from recollate.store.history import ChangeFilter, changes_between, list_changes
from recollate.store.memories import MemoryFilter, Shelf, list_memories


def test_a_memory_is_found_by_id_path_or_unique_name_and_never_guessed(home):
    home.remember("twin", project="blog")
    folder = home.indexed("only", "twin")
    [id] = home.ids("only")
    assert home.ids(id, "ONLY", folder / "only.md") == [id] * 3
    with pytest.raises(Ambiguous):
        home.memory("twin")
    for reference in ("", "onl", "\0", "\ud800"):
        with pytest.raises(NotFound):
            home.memory(reference)


def test_pins_are_listed_first_and_the_forgotten_newest_first(home):
    home.indexed(*"abcd")
    home.do(pin, home.ids("a"))
    home.do(forget, home.ids("d"))
    home.do(forget, home.ids("c"))
    with home.workspace.reading() as session:
        shelves = [list_memories(session, MemoryFilter(shelf)) for shelf in Shelf]
    assert ["".join(memory.name for memory in shelf) for shelf in shelves] == ["ab", "a", "cd"]


def test_changes_are_filtered_paged_and_counted(home):
    home.remember("b", project="blog")
    home.indexed("a")
    first, second = home.edit("a", text="New").change_id, home.do(pin, home.ids("b")).change_id
    with home.workspace.reading() as session:

        def ids(before=None, **wanted):
            return [each.id for each in list_changes(session, ChangeFilter(**wanted), None, before)]

        assert ids(author=home.author.name) == [second, first]
        assert ids(author=home.author.name, before=second) == [first]
        assert ids(scope_id=home.scope("blog").id) == [second, 1]
        assert (ids(operation="edit"), ids(until=1)) == ([first], [])
        assert changes_between(session, ChangeFilter(), [0, 1, 2**40]) == [0, 2]
