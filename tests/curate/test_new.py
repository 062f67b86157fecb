from pathlib import Path

import pytest

from recollate.curate.forget import forget
from recollate.curate.new import create
from recollate.curate.unforget import unforget
from recollate.errors import Conflict, NotFound
from recollate.files.document import Fields
from tests.home import append, note, read, write


def new(home, name, scope="shop", source_id=None):
    fields = Fields(name, "A note", "project", "Some text.")
    return home.do(create, home.scope(scope).id, fields, source_id)


def test_a_project_with_no_memory_gets_a_file_in_its_agents_dialect_and_a_pointer(home):
    folder = home.auto_memory()
    home.catch_up()
    new(home, "a")
    home.catch_up()
    assert read(folder / "a.md") == note("a")
    assert read(folder / "MEMORY.md") == "- [a](a.md) — A note\n"
    assert home.operations() == ["create"]


def test_a_user_wide_memory_goes_to_the_shared_store(home):
    home.catch_up()
    assert home.data in Path(new(home, "a", "user").memory.path).parents


def test_a_source_can_be_chosen_but_only_in_the_scope(home):
    bank = write(home.project() / "memory-bank" / "old.md", "Text").parent
    home.catch_up()
    new(home, "a", source_id=home.sources()[bank].id)
    assert read(bank / "a.md") == "# a\n\nA note\n\nSome text.\n"
    with pytest.raises(NotFound):
        new(home, "b", "user", home.sources()[bank].id)


def test_a_new_index_starts_with_all_that_would_have_loaded(home):
    folder = home.auto_memory()
    home.catch_up()
    write(folder / "old.md", note("old"))
    new(home, "a")
    assert read(folder / "MEMORY.md") == "- [old](old.md) — A note\n- [a](a.md) — A note\n"


def test_a_pointer_past_the_load_limit_brings_a_warning(home):
    append(home.remember("a") / "MEMORY.md", "- A fact\n" * 199)
    home.catch_up()
    assert "will not load" in new(home, "b").warnings[0]


@pytest.mark.parametrize("name", ["../../up", "MEMORY", "con", "项目 a/b", "x: [y] #z", "…"])
def test_any_name_gives_a_sound_file_inside_the_source(home, name):
    folder = home.indexed("a")
    memory = new(home, name).memory
    assert (memory.name, Path(memory.path).parent) == (name, folder)
    assert home.suggestions() == []


def test_a_name_that_is_taken_is_refused_even_if_it_was_written_a_moment_ago(home):
    write(home.indexed("a") / "b.md", note("b"))
    for name in ("a", "b"):
        with pytest.raises(Conflict, match="taken"):
            new(home, name)


def test_a_forgotten_memory_keeps_its_path_for_its_return(home):
    home.indexed("a")
    old = home.ids("a")
    home.do(forget, old)
    new(home, "a")
    home.do(unforget, old)
    assert home.names() == ["a", "a"]
