import pytest

from recollate.curate.move import move
from recollate.curate.revert import revert
from recollate.errors import Conflict
from tests.home import append, read


def test_a_move_takes_ids_and_pointers_along_as_one_change(home):
    blog, shop = home.auto_memory("blog"), home.indexed("a", "b", "c")
    home.edit("a", hook="Own words")
    before, ids = home.files(), home.ids("a", "b")
    change = home.do(move, ids, home.scope("blog").id).change_id
    home.catch_up()
    assert home.ids(blog / "a.md", blog / "b.md") == ids
    assert read(blog / "MEMORY.md") == "- [a](a.md) — Own words\n- [b](b.md) — About b\n"
    assert read(shop / "MEMORY.md") == "- [c](c.md) — About c\n"
    home.do(revert, change)
    assert home.files() == before


def test_a_move_warns_of_links_that_cannot_follow(home):
    home.project("blog")
    append(home.remember("a", "b") / "b.md", "[[a]]\n")
    home.catch_up()
    assert "stays behind" in home.do(move, home.ids("a"), home.scope("blog").id).warnings[0]
    assert home.do(move, home.ids("a"), home.scope("user").id).warnings == []


def test_namesakes_cannot_be_moved_into_one_folder(home):
    blog, shop = home.remember("a", project="blog"), home.indexed("a")
    ids = home.ids(blog / "a.md", shop / "a.md")
    for scope in ("shop", "user"):
        with pytest.raises(Conflict, match="“a”"):
            home.do(move, ids, home.scope(scope).id)
