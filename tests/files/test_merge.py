import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.files.lines import plain
from recollate.files.merge import Merged, merge

repeatable = settings(derandomize=True, deadline=None, max_examples=200)
texts = st.lists(st.sampled_from([*"abc \n\n\r\udc80", "\r\n"])).map("".join)
RULE = "Run the tests before every commit and deploy only on Monday.\n"


def lines(letters):
    return "".join(f"{letter.strip()}\n" for letter in letters)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        pytest.param("abc", "Xbc", "aYc", "XYc", id="adjacent edits"),
        pytest.param("abc", "ac", "abY", "aY", id="a deletion beside an edit"),
        pytest.param("ab", "aXb", "aY", "aXY", id="an insertion beside an edit"),
        pytest.param("ab", "aXb", "aYb", "aXYb", id="two insertions, ours first"),
        pytest.param("", "X", "Y", "XY", id="two new files"),
        pytest.param("abc", "Xbc", "XYc", "XYc", id="a shared edit in a larger one"),
        pytest.param("abcd", "ad", "abdY", "adY", id="a shared deletion in a larger one"),
        pytest.param("a", "aX", "aXY", "aXY", id="a shared insertion in a larger one"),
        pytest.param("ab", "aXb", "YXb", "YXb", id="a shared insertion beside an edit"),
        pytest.param("abc", "aXbc", "aXc", "aXc", id="a shared insertion beside a deletion"),
        pytest.param("ab", "Xb", "XYb", "XYb", id="a shared edit beside an insertion"),
        pytest.param("a b", "a X b", "Y X b", "Y X b", id="a shared paragraph"),
    ],
)
def test_changes_that_do_not_clash_merge_cleanly(base, ours, theirs, merged):
    assert merge(lines(base), lines(ours), lines(theirs)) == Merged(lines(merged), 0)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a", "a\nb", "a\nc\n", "a\nb\nc\n"),
        ("a", "a\nb", "a\nc", "a\nb\nc"),
        ("a", "a\n", "b", "b\n"),
        ("a\nb", "a", "a\nb\nc", "a\nc"),
    ],
)
def test_a_missing_final_newline_neither_glues_lines_nor_conflicts(base, ours, theirs, merged):
    assert merge(base, ours, theirs) == Merged(merged, 0)


def test_a_conflict_shows_both_sides_under_their_labels():
    assert merge("a\nb", "a\nX", "a\r\nY", ("mine", "team")) == Merged(
        "a\r\n<<<<<<< mine\r\nX\r\n=======\r\nY\r\n>>>>>>> team\r\n", 1
    )


def test_deleting_a_line_that_the_other_side_edited_is_a_conflict():
    assert merge("a\nb\n", "a\n", "a\nY\n") == Merged(
        "a\n<<<<<<< yours\n=======\nY\n>>>>>>> on disk\n", 1
    )
    assert merge(lines("ab"), lines("X"), lines("XY")).conflicts == 1


def test_each_conflict_is_counted():
    assert merge(lines("abc"), lines("XbX"), lines("YbY")).conflicts == 2


def test_distant_words_of_one_line_merge_even_beside_a_new_line():
    ours = RULE.replace("tests", "linter")
    theirs = "# Rules\n" + RULE.replace("Monday", "Friday") + "Ask first.\n"
    assert merge(RULE, ours, theirs) == Merged(theirs.replace("tests", "linter"), 0)


def test_a_paragraph_that_both_sides_added_after_an_edited_line_counts_once():
    base, ours = f"{RULE}\nEnd\n", f"{RULE}\nAsk first.\n\nEnd\n"
    theirs = ours.replace("Monday", "Friday")
    assert merge(base, ours, theirs) == merge(base, theirs, ours) == Merged(theirs, 0)


def test_a_word_that_both_sides_added_counts_once():
    base = RULE.replace("every", "every single")
    ours, theirs = base.replace("Run", "Skip"), base.replace("Monday", "Friday")
    assert merge(RULE, ours, theirs) == Merged(theirs.replace("Run", "Skip"), 0)


def test_nearby_words_of_one_line_conflict():
    ours, theirs = RULE.replace("only", "never"), RULE.replace("Monday", "Friday")
    assert merge(RULE, ours, theirs).conflicts == 1


def test_chinese_merges_by_character():
    merged = merge("周一部署之前先运行测试", "周五部署之前先运行测试", "周一部署之前先运行检查")
    assert merged == Merged("周五部署之前先运行检查", 0)


def test_their_untouched_lines_stay_exact():
    merged = merge("a\n\ufffd\nc\n", "X\n\ufffd\nc\n", "a\r\n\udce9\nc\r\nd\r\n")
    assert merged == Merged("X\r\n\udce9\nc\r\nd\r\n", 0)


def test_a_line_that_we_bring_back_keeps_its_undecodable_bytes():
    assert merge("a\n", "caf\udce9\na\n", "a\nb\n").text == "caf\udce9\na\nb\n"


@repeatable
@given(texts, texts)
def test_a_change_on_one_side_or_alike_on_both_is_the_result(base, changed):
    assert plain(merge(base, changed, base).text) == plain(changed)
    assert merge(base, base, changed) == Merged(changed, 0)
    assert merge(base, changed, changed) == Merged(changed, 0)


@repeatable
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["keep", "edit", "drop", "add"]))))
def test_changes_to_different_lines_all_arrive(plan):
    base = ours = theirs = expected = ""
    for number, (is_ours, action) in enumerate(plan):
        line = f"a{number} b{number} c{number}\n"
        changed = {"keep": line, "edit": f"not {line}", "drop": "", "add": f"{line}n{number}\n"}
        base += line
        ours += changed[action] if is_ours else line
        theirs += line if is_ours else changed[action]
        expected += changed[action]
    merged = merge(base, ours, theirs)
    assert merged.conflicts == 0
    assert sorted(merged.text.splitlines()) == sorted(expected.splitlines())


@repeatable
@given(*[st.lists(st.sampled_from("abcdefg "), max_size=8)] * 3)
def test_no_new_line_is_ever_lost(base, ours, theirs):
    merged = merge(lines(base), lines(ours), lines(theirs)).text
    assert {line.strip() for line in {*ours, *theirs} - {*base}} <= {*merged.splitlines()}
