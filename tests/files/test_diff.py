from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.files.diff import MAX_HIGHLIGHTED_LENGTH, Diff, diff

texts = st.lists(st.sampled_from(["a", "b", "c", " ", "\n", "项", "."])).map("".join)
NUMBERS = "".join(f"{number}\n" for number in range(1, 21))


def marked(side):
    return side and "".join(f"[{p.text}]" if p.changed else p.text for p in side.pieces)


def rows(before, after):
    hunks = diff(before, after).hunks
    return [(marked(row.before), marked(row.after)) for hunk in hunks for row in hunk]


def test_line_ends_alone_are_no_difference():
    assert diff("a\r\nb\udce9", "a\nb\ufffd\n") == Diff([], 0, 0, 0)


def test_changed_words_are_marked_and_neighbours_share_a_mark():
    assert rows("Deploy on any Monday at noon", "Deploy on each Friday at noon") == [
        ("Deploy on [any Monday] at noon", "Deploy on [each Friday] at noon")
    ]


def test_chinese_is_marked_by_character():
    assert rows("周一部署项目", "周五部署项目") == [("周[一]部署项目", "周[五]部署项目")]


def test_an_edited_line_faces_its_old_self_past_a_new_line():
    assert rows("Use tabs in Go\n", "# Style\nUse spaces in Go\n") == [
        (None, "# Style"),
        ("Use [tabs] in Go", "Use [spaces] in Go"),
    ]


def test_wholly_different_and_removed_lines_have_no_marks():
    assert rows("Use tabs\nAsk first\n", "Never deploy\n") == [
        ("Use tabs", "Never deploy"),
        ("Ask first", None),
    ]


def test_distant_changes_get_their_own_hunks_with_context():
    result = diff(NUMBERS, NUMBERS.replace("\n4\n", "\n").replace("15", "x"))
    numbers = [[row.before.number for row in hunk] for hunk in result.hunks]
    assert numbers == [[2, 3, 4, 5, 6], [13, 14, 15, 16, 17]]
    assert [row.changed for row in result.hunks[1]] == [False, False, True, False, False]
    assert (result.hunks[1][2].after.number, result.added, result.removed) == (14, 1, 2)


def test_changes_whose_context_meets_share_a_hunk():
    after = NUMBERS.replace("10", "x").replace("15", "y")
    assert [len(hunk) for hunk in diff(NUMBERS, after).hunks] == [10]
    assert [len(hunk) for hunk in diff(NUMBERS, after, context=0).hunks] == [1, 1]


def test_rows_past_the_limit_are_counted_but_left_out():
    result = diff("", NUMBERS, max_rows=5)
    assert (len(result.hunks[0]), result.added, result.omitted_rows) == (5, 20, 15)


def test_one_word_is_found_in_a_very_long_line():
    filler = "some words " * 10_000
    assert rows(f"{filler}old {filler}", f"{filler}new {filler}") == [
        (f"{filler}[old] {filler}", f"{filler}[new] {filler}")
    ]


def test_a_line_past_the_limit_is_shown_without_marks():
    line = "word " * (MAX_HIGHLIGHTED_LENGTH // 5)
    assert rows(line, line + "more") == [(line, line + "more")]


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_with_full_context_the_rows_spell_both_texts(before, after):
    result = diff(before, after, context=1000)
    assert bool(result.hunks) == (before.splitlines() != after.splitlines())
    assert result.omitted_rows == 0
    for hunk in result.hunks:
        for text, sides in ((before, [r.before for r in hunk]), (after, [r.after for r in hunk])):
            spelled = [(s.number, "".join(p.text for p in s.pieces)) for s in sides if s]
            assert spelled == list(enumerate(text.splitlines(), 1))
