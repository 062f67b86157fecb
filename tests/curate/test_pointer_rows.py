"""The stored pointers of a long index follow its text, though a save does not read them."""

import os
from unittest.mock import Mock

import pytest
from sqlmodel import select

from recollate.curate.forget import forget
from recollate.curate.new import create
from recollate.curate.writing import catalogue, commit, pointer_rows
from recollate.files.document import Fields
from recollate.store.tables import PointerTarget
from tests.home import append, note, read, write

SECRET = "Zq8vN2xLp0Rt7WkY"


def save(home, name):
    return home.do(create, home.scope().id, Fields(name, "A note", None, "Text.\n"))


def stored(home):
    with home.workspace.reading() as session:
        paths = session.exec(select(PointerTarget.path))
        return sorted(os.path.basename(path).removesuffix(".md") for path in paths)


@pytest.fixture
def index(home, monkeypatch):
    monkeypatch.setattr(pointer_rows, "_WORTH_KEEPING", 0)
    folder = home.indexed("a", "b")
    save(home, "c")
    return folder / "MEMORY.md"


def test_they_are_not_read_again(home, index, monkeypatch):
    def of_memories_only(session, key):
        assert key != home.memory(str(index)).key
        return set()

    monkeypatch.setattr(catalogue, "stored_paths", of_memories_only)
    save(home, "d")
    home.do(forget, home.ids("a"), confirmed=True)
    write(index, read(index).replace("(b.md)", "(e.md)"))
    home.catch_up()
    assert stored(home) == ["c", "d", "e"]


def test_a_save_that_failed_leaves_none_in_mind(home, index, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(commit, "_store_the_rest", Mock(side_effect=KeyboardInterrupt))
        save(home, "d")
    save(home, "d")
    assert stored(home) == ["a", "b", "c", "d"]


def test_a_change_by_another_process_is_built_on(home, index, monkeypatch):
    with monkeypatch.context() as another:
        another.setattr(pointer_rows, "_recent", {})
        save(home, "d")
    write(index, read(index).replace("(d.md)", "(e.md)"))
    home.catch_up()
    assert stored(home) == ["a", "b", "c", "e"]


def test_one_that_was_masked_meanwhile_goes_with_its_line(home, index):
    clean = read(index)
    append(index, f"- [Key]({SECRET}.md)\n")
    home.catch_up()
    write(index.with_name("a.md"), note("a", body=f"password: {SECRET}\n"))
    home.catch_up()
    assert len(stored(home)) == 4 and SECRET not in stored(home)
    write(index, clean)
    home.catch_up()
    assert stored(home) == ["a", "b", "c"]


@pytest.mark.parametrize("link", ["~/z.md", "%7E/z.md", "~%2Fz.md"])
def test_one_that_another_home_resolved_goes_with_its_line(home, index, monkeypatch, link):
    clean = read(index)
    append(index, f"- [Z]({link})\n")
    home.catch_up()
    with monkeypatch.context() as another:
        another.setenv("HOME", str(home.path / "other"))
        another.setattr(pointer_rows, "_recent", {})
        for text in (read(index) + "More.\n", read(index)):
            write(index, text)
            home.catch_up()
    write(index, clean)
    home.catch_up()
    assert stored(home) == ["a", "b", "c"]
