import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.files.align import align
from recollate.files.lines import line_end, plain, rewrite, split_lines

repeatable = settings(derandomize=True, deadline=None, max_examples=200)
texts = st.lists(st.sampled_from([*"ab\n\r\0\udc80\ufffd\x0c", "\r\n"])).map("".join)
items = st.lists(st.sampled_from("abcdef"), max_size=30)


def changes(a, b):
    return [opcode for opcode in align(a, b) if opcode[0] != "equal"]


def test_only_newlines_and_carriage_returns_end_a_line():
    assert split_lines("a\nb\r\n\rc\x0c\u2028\x85d") == ["a\n", "b\r\n", "\r", "c\x0c\u2028\x85d"]
    assert split_lines("") == []


@pytest.mark.parametrize(
    ("text", "end"),
    [("", "\n"), ("a", "\n"), ("a\r\nb\r\nc\n", "\r\n"), ("a\rb\rc\r\n", "\r"), ("\r\n\n", "\n")],
)
def test_the_line_end_is_the_commonest_one(text, end):
    assert line_end(text) == end


def test_plain_text_is_what_a_browser_returns():
    assert plain("é\r\nb\rc\0\udcff😀") == "é\nb\nc\ufffd\ufffd😀"


@repeatable
@given(items, items)
def test_opcodes_cover_both_sides_in_order(a, b):
    i = j = 0
    for tag, i1, i2, j1, j2 in align(a, b):
        assert (i1, j1) == (i, j)
        assert (tag == "equal") == (a[i1:i2] == b[j1:j2])
        assert (tag == "insert", tag == "delete") == (i1 == i2, j1 == j2)
        i, j = i2, j2
    assert (i, j) == (len(a), len(b))


def test_distant_edits_among_many_repeated_lines_are_found():
    a = [line for number in range(10_000) for line in (f"fact {number}", "", "---")]
    b = ["first", *a[1:15_000], *a[15_001:], "last"]
    assert changes(a, b) == [
        ("replace", 0, 1, 0, 1),
        ("delete", 15_000, 15_001, 15_000, 15_000),
        ("insert", 30_000, 30_000, 29_999, 30_000),
    ]


def test_a_small_gap_without_unique_lines_is_aligned():
    assert changes("xaabby", "zaabbw") == [("replace", 0, 1, 0, 1), ("replace", 5, 6, 5, 6)]


def test_a_large_gap_without_unique_lines_is_one_replacement():
    assert align("x" + "ab" * 500 + "y", "z" + "ab" * 500 + "w") == [("replace", 0, 1002, 0, 1002)]


def test_rewrite_keeps_the_ends_and_bytes_of_unchanged_lines():
    original = "a\r\ncaf\udce9\nc\r\nd\r"
    assert rewrite(original, "a\ncaf\ufffd\nnew\nd\n") == "a\r\ncaf\udce9\nnew\r\nd\r"


def test_rewrite_keeps_unchanged_lines_that_are_too_repetitive_to_align():
    middle = "a\r\nb\n" * 500
    assert rewrite(f"x\n{middle}y\n", plain(f"z\n{middle}w\n")) == f"z\n{middle}w\n"


def test_rewrite_gives_new_lines_the_end_that_is_asked_for():
    assert rewrite("a\n", "a\nb\n", end="\r\n") == "a\nb\r\n"


def test_rewrite_adds_and_removes_a_final_line_end():
    assert rewrite("a\r\n\udce9", "a\n\ufffd\nc") == "a\r\n\udce9\r\nc"
    assert rewrite("a\r\nb\r\n", "a\nb") == "a\r\nb"


def test_a_blank_line_after_a_lone_carriage_return_is_not_swallowed():
    assert rewrite("a\rb\nc\n", "a\n\nb\nc\n") == "a\r\r\nb\nc\n"
    assert rewrite("a\n\n", "a\nb\n\n", end="\r") == "a\nb\r\n\n"


@repeatable
@given(texts, texts, st.sampled_from([None, "\n", "\r", "\r\n"]))
def test_rewritten_text_reads_as_wanted(original, wanted, end):
    assert plain(rewrite(original, wanted, end)) == plain(wanted)


@repeatable
@given(texts)
def test_text_survives_splitting_and_an_unchanged_save(text):
    assert "".join(split_lines(text)) == text
    assert rewrite(text, plain(text)) == text
