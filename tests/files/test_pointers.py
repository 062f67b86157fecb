import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.files.document import one_line
from recollate.files.pointers import Index, pointer_line

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=300)
A, B = "/m/a.md", "/m/b.md"
PIECES = [*"a []()\\`*|—\n", "``", "```", "<!--", "-->", "[x](x.md)", "(y.md)"]
wording = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def index(text):
    return Index(text, "/m")


@pytest.mark.parametrize(
    "text",
    [
        "- [A](a.md) — the hook",
        "* [A](./a.md): the hook\r\n",
        "1. **[A](a.md)** - the hook",
        "- [A](a.md) — the\n  hook\n",
        "- [A](a.md)\n  — the hook\n",
        "- [A](a.md) — the hook; [B](b.md) — other",
        "| [A](a.md) | the hook | 2026 |",
        "`[X](x.md)` is the form.\n[A](a.md) -- the hook",
    ],
)
def test_a_pointer_is_read_in_every_form(text):
    pointer = index(text).pointers[0]
    assert (pointer.path, pointer.title, pointer.hook) == (A, "A", "the hook")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [A](a.md) / [B](b.md)\n- [D](data.md)\n", "- [B](b.md)\n- [D](data.md)\n"),
        ("- [B](b.md) — b, [A](a.md) — a\n", "- [B](b.md) — b\n"),
        ("- **[A](a.md)** and **[B](b.md)**\n", "- **[B](b.md)**\n"),
        ("# T\r\n- [A](a.md) — one\r\n  two\r\n- fact\r\n", "# T\r\n- fact\r\n"),
        ("Deploy by hand, see [A](a.md).\n", "Deploy by hand, see.\n"),
        ("- fact\n- [A](a.md) [A](a.md) [A](./a.md)", "- fact"),
    ],
)
def test_removing_a_pointer_leaves_every_other_byte(before, after):
    assert index(before).without({A}).text == after


@pytest.mark.parametrize(
    ("before", "hook", "after"),
    [
        ("- [A](a.md): old\n  text\r\n", "new", "- [A](a.md): new\r\n"),
        ("- [A](a.md) / [B](b.md)", "new", "- [A](a.md) — new / [B](b.md)"),
        ("- [A](a.md) —\n", "two\nlines", "- [A](a.md) — two lines\n"),
        ("- **[A](a.md)**", "new", "- **[A](a.md)** — new"),
        ("- **[A](a.md)** — old", "", "- **[A](a.md)**"),
        ("| [A](a.md) | old | 1 |", "a|b", r"| [A](a.md) | a\|b | 1 |"),
        ("- [A](a.md)", "see [B](b.md)", "- [A](a.md) — see B"),
    ],
)
def test_a_new_hook_replaces_only_the_old(before, hook, after):
    old = index(before)
    assert old.with_hook(old.pointers[0], hook).text == after


def test_a_rename_changes_target_and_title_in_their_own_style():
    moved = index("- [A](./a.md#top) — a.md\n").retargeted({A}, "/m/new name.md")
    assert moved.retitled(moved.pointers, "[x]").text == "- [\\[x\\]](./new%20name.md#top) — a.md\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "new\n"),
        ("- a", "- a\nnew"),
        ("- a\r\n\r\n", "- a\r\nnew\r\n\r\n"),
        ("# T\n\n", "# T\n\nnew\n"),
    ],
)
def test_a_new_line_follows_the_last_and_ends_like_it(before, after):
    assert index(before).appended("new").text == after


@pytest.mark.parametrize(
    ("text", "top"),
    [
        ("", 0),
        ("## Part\n", 0),
        ("# T\n\n- a\n", 2),
        ("---\na: b\n---", 3),
        ("---\na: b\n---\n\n# T\n- a", 5),
    ],
)
def test_the_top_is_below_frontmatter_and_title(text, top):
    assert index(text).top_line() == top


def test_bytes_that_are_not_text_stay_in_the_file_but_not_in_the_wording():
    broken = index("- [A\udcff](a.md) — \udcff\n- [B](b.md)\n")
    assert (broken.pointers[0].title, broken.pointers[0].hook) == ("A\ufffd", "\ufffd")
    assert broken.without({B}).text == "- [A\udcff](a.md) — \udcff\n"


def test_thousands_of_pointers_on_one_line_are_removed():
    assert index("- " + "[A](a.md) / " * 3000 + "[B](b.md)\n").without({A}).text == "- [B](b.md)\n"


@repeatable
@given(wording, wording)
def test_any_title_and_hook_make_one_pointer_and_hide_no_other(title, hook):
    written = index(pointer_line("/m", A, title, hook) + "\n- [B](b.md) — `a` --> b\n")
    assert [pointer.path for pointer in written.pointers] == [A, B]
    if "`" not in title and "<!--" not in title:
        assert written.pointers[0].title == one_line(title)


def test_a_long_index_is_read_anew_for_another_text_or_folder():
    text = "".join(f"- [n{n}](n{n}.md) — About it\n" for n in range(2000))
    for folder in (os.path.abspath("/a"), os.path.abspath("/b")):
        index = Index(text, folder)
        assert index.targets == [(each.first, each.path) for each in index.pointers]
        last = os.path.join(folder, "n1999.md")
        assert [each.first for each in index.find({last})] == [1999]
        assert [each.first for each in index.inserted(0, "# Notes").find({last})] == [2000]


def test_a_new_pointer_goes_above_a_fence_that_never_closes():
    added = index("- [A](a.md)\n```\ncode\n").appended("- [B](b.md)")
    assert added.text == "- [A](a.md)\n- [B](b.md)\n```\ncode\n"


def test_new_words_pair_with_no_mark_that_stands_open():
    added = index("<!--\n- [A](a.md)\n").appended("- [B](b.md) — this --> that")
    assert [pointer.path for pointer in added.pointers] == [A, B]
    shared = index("- [A](a.md) — one / [B](b.md) — it`s two\n")
    hooked = shared.with_hook(shared.pointers[0], "it`s one")
    assert hooked.text == "- [A](a.md) — it's one / [B](b.md) — it`s two\n"
