from itertools import count, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.files.pointer_order import is_at_top, lifted, put_back
from recollate.files.pointers import Index

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=200)
A, B, C = "/m/a.md", "/m/b.md", "/m/c.md"
LISTED = [
    "- @ — hook",
    "- @",
    "* @: one\n  two",
    "\n## Part #\n- @",
    "\n## Part #\n\n- @",
    "- @\n- fact #",
]
SHARED = ["- @ / @", "- @ — x, @ — y, @"]
LOOSE = [
    "See @ and @ for more.",
    "| @ | cell |",
    "  - @",
    "",
    "@",
    "### @",
    "`@`",
    "- [Again](0.md)",
]


def index(text):
    return Index(text, "/m")


@st.composite
def indexes(draw, shapes, last_ends=("\n", "")):
    """An index in which each @ is a pointer, and some of its paths in any order."""
    lines = ["- @", *draw(st.lists(st.sampled_from(shapes), max_size=6))]
    numbers, parts = count(), count()
    text = "".join(
        "[T{0}]({0}.md)".format(next(numbers)) if c == "@" else c for c in "\n".join(lines)
    )
    text = "\n".join(line.replace(" #", f" {next(parts)}") for line in text.split("\n"))
    text = draw(st.sampled_from(["", "# Title\n\n"])) + text + draw(st.sampled_from(last_ends))
    drawn = index(text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))))
    paths = sorted({pointer.path for pointer in drawn.pointers})
    return drawn, draw(st.lists(st.sampled_from(paths), min_size=1, max_size=4, unique=True))


def one_by_one(start, paths, change):
    versions = [start]
    for path in paths:
        versions.append(change(versions[-1], {path}))
    return versions


def test_a_pointer_returns_to_the_line_that_it_shared():
    earlier = index("- [A](a.md) / [B](b.md)\n- [D](data.md)\n")
    now = earlier.without({A}).appended("- outside")
    assert put_back(now, earlier, {A}).text == earlier.text + "- outside\n"


def test_a_pointer_returns_between_neighbours_that_were_reworded():
    earlier = index("- [B](b.md) — old\n- [A](a.md)\n- [C](c.md) — old\n")
    now = index("- new\n- [B](b.md) — b\n- [C](c.md) — c\n")
    assert (
        put_back(now, earlier, {A}).text == "- new\n- [B](b.md) — b\n- [A](a.md)\n- [C](c.md) — c\n"
    )


def test_a_pointer_returns_to_an_index_that_was_emptied():
    assert put_back(index(""), index("# T\n- [A](a.md) — a\n"), {A}).text == "- [A](a.md) — a\n"


def test_every_one_of_many_pointers_to_a_memory_returns():
    restored = put_back(index("- other\n"), index("- [A](a.md)\n" * 50), {A})
    assert len(restored.pointers) == 50


def test_a_lifted_pointer_stands_below_the_title_as_a_list_item():
    table = index("# T\n\n| [B](b.md) | b |\n| [A](a.md) | a |\n")
    assert lifted(table, {A}).text == "# T\n\n- [A](a.md) — a\n| [B](b.md) | b |\n"


def test_only_pinned_pointers_may_stand_above_one_at_the_top():
    listed = index("- [B](b.md)\n- [A](a.md)\n")
    assert is_at_top(listed, {A}, {B})
    assert not is_at_top(listed, {A}, {C})


def test_without_a_pointer_there_is_nothing_to_lift():
    assert lifted(index("- fact\n"), {A}).text == "- fact\n"


@repeatable
@given(indexes(LISTED + SHARED + LOOSE))
def test_removing_or_lifting_and_then_putting_back_gives_the_original(drawn):
    original, paths = drawn
    assert not original.without(paths).find(paths)
    assert put_back(original.without(paths), original, paths).text == original.text
    pinned = lifted(original, paths[:1])
    assert is_at_top(pinned, paths[:1], ())
    assert put_back(pinned, original, paths[:1]).text == original.text


@repeatable
@given(indexes(LISTED + SHARED), st.data())
def test_pointers_removed_one_by_one_return_in_any_order(drawn, data):
    original, paths = drawn
    *versions, now = one_by_one(original, paths, Index.without)
    for at in data.draw(st.permutations(range(len(paths)))):
        now = put_back(now, versions[at], {paths[at]}, versions[:at].copy)
    assert now.text == original.text


@repeatable
@given(indexes(LISTED, last_ends=["\n"]), st.data())
def test_pointers_lifted_one_by_one_return_in_any_order(drawn, data):
    original, paths = drawn
    *versions, now = one_by_one(original, paths, lifted)
    pinned = set(paths)
    for at in data.draw(st.permutations(range(len(paths)))):
        pinned.remove(paths[at])
        now = put_back(now, versions[at], {paths[at]}, versions[:at].copy, pinned)
        assert all(is_at_top(now, {path}, pinned) for path in pinned)
    assert now.text == original.text


def test_an_order_that_the_agent_chose_before_the_pin_is_kept():
    oldest = index("- [A](a.md)\n- [B](b.md)\n- [C](c.md)\n")
    earlier = index("- [C](c.md)\n- [B](b.md)\n- [A](a.md)\n")
    assert put_back(lifted(earlier, {A}), earlier, {A}, lambda: [oldest]).text == earlier.text


@pytest.mark.parametrize("pins", list(permutations([A, B, C])))
@pytest.mark.parametrize("text", ["- @ / @\n- @\n", "- @\n- @ / @\n", "- @ / @ / @ — all\n"])
def test_pointers_lifted_from_a_shared_line_share_it_again_in_any_order(text, pins):
    original = index(text.replace("@", "[{}]({}.md)").format(*"aabbcc"))
    *versions, lifted_all = one_by_one(original, pins, lifted)
    for order in permutations(range(3)):
        now, pinned = lifted_all, set(pins)
        for at in order:
            pinned.remove(pins[at])
            now = put_back(now, versions[at], {pins[at]}, versions[:at].copy, pinned)
        assert now.text == original.text


def test_two_pointers_of_one_line_both_return_to_an_index_that_has_changed():
    earlier = index("- [C](c.md)\n- [A](a.md), [B](b.md)\n")
    assert put_back(index("- new\n"), earlier, {A, B}).text.count("[A](a.md), [B](b.md)") == 1
