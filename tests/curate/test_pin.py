from itertools import permutations

import pytest

from recollate.curate.forget import forget
from recollate.curate.pin import pin, unpin
from recollate.curate.unforget import unforget
from recollate.errors import Conflict, Invalid
from tests.home import append, note, read, write


def order(index):
    return "".join(line[3] for line in read(index).splitlines())


@pytest.mark.parametrize("names", list(permutations("bcd")), ids="".join)
def test_pins_go_to_the_top_and_back_in_any_order(home, names):
    index = home.indexed(*"abcd") / "MEMORY.md"
    before = home.files()
    home.do(pin, home.ids("c"))
    home.do(pin, home.ids("b", "d"))
    assert order(index) == "bdca"
    for name in names:
        home.do(unpin, home.ids(name))
    assert home.files() == before


def test_an_unpin_keeps_later_work(home):
    index = home.indexed("a", "b") / "MEMORY.md"
    home.do(pin, home.ids("b"))
    home.edit("b", name="c", description="New")
    append(index, "- Fact\n")
    home.do(unpin, home.ids("c"))
    assert read(index) == "- [a](a.md) — About a\n- [c](c.md) — New\n- Fact\n"


def test_a_pin_gives_a_memory_the_pointer_that_it_lacked(home):
    folder = home.remember("a")
    write(folder / "b.md", note("b"))
    home.catch_up()
    home.do(pin, home.ids("b"))
    assert order(folder / "MEMORY.md") == "ba"
    assert home.do(pin, home.ids("b")).change_id is None


def test_neither_an_index_nor_a_forgotten_memory_can_be_pinned(home):
    folder = home.indexed("a", "b")
    home.do(forget, home.ids("a"))
    with pytest.raises(Conflict):
        home.do(pin, home.ids("b", "a"))
    with pytest.raises(Invalid):
        home.do(pin, home.ids(folder / "MEMORY.md"))
    assert not home.memory("b").pinned


def test_a_pinned_memory_comes_back_to_the_top_though_the_line_below_it_has_changed(home):
    index = home.remember("a", "b", "c", "d") / "MEMORY.md"
    write(index, "- [a](a.md), [b](b.md)\n- [c](c.md)\n- [d](d.md)\n")
    home.catch_up()
    a, c, d = home.ids("a", "c", "d")
    home.do(pin, [c])
    home.do(forget, [c, a], confirmed=True)
    home.do(pin, [d])
    home.do(unforget, [c])
    assert order(index) == "cdb"
