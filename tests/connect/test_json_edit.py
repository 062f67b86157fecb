import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recollate.connect.json_edit import JsonText
from recollate.files.json_spans import Malformed

GAPS = st.sampled_from(
    ["", " ", "\n", "\r\n\t", "  \n\n  ", " // a, } \n", "/* ] \n */", "//\r\n", "//\r", "\r "]
)


def container(opener, closer, items):
    @st.composite
    def spelled(draw):
        parts = [draw(GAPS) + item + draw(GAPS) for item in draw(items)]
        comma = "," + draw(GAPS) if parts and draw(st.booleans()) else ""
        return opener + (",".join(parts) or draw(GAPS)) + comma + closer

    return spelled()


def members(*pairs):
    chosen = [value.map(lambda text, key=key: f'"{key}": {text}') for key, value in pairs]
    return st.tuples(*(st.none() | each for each in chosen)).map(lambda m: list(filter(None, m)))


LISTS = container("[", "]", st.lists(st.sampled_from(["1", '"// }"', "{}"]), max_size=2))
INNER = container("{", "}", members(("list", LISTS), ("é", st.just("null"))))
DOCUMENTS = container("{", "}", members(("inner", INNER), ("z", st.just('"\\""'))))


def put(text, path, value):
    document = JsonText(text, {})
    document.put(path, value)
    return document.text


@given(DOCUMENTS)
def test_removing_what_was_put_gives_the_same_text_back_in_any_layout(text):
    traces = {}
    document = JsonText(text, traces)
    expected = document.get(())
    items = expected.setdefault("inner", {}).setdefault("list", [])
    paths = [("inner", "list", len(items)), ("inner", "ours"), ("ours",)]
    items.append({"a": [1]})
    expected["inner"]["ours"] = expected["ours"] = {"a": [1]}
    for path in paths:
        document.put(path, {"a": [1]})
    assert document.get(()) == expected
    later = JsonText(document.text, traces)
    for path in reversed(paths):
        later.remove(path)
    assert later.text == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\r "a": 1 // why\r}', '{\r "a": 1, // why\r "b": [\r  2\r ]\r}'),
        ('{\n\t"a": 1\n}', '{\n\t"a": 1,\n\t"b": [\n\t\t2\n\t]\n}'),
        ('{\r\n "a": 1,\r\n}', '{\r\n "a": 1,\r\n "b": [\r\n  2\r\n ],\r\n}'),
        ('{\n "a": 1 // of a\n}', '{\n "a": 1, // of a\n "b": [\n  2\n ]\n}'),
        ('{"a":1}', '{"a":1, "b": [2]}'),
    ],
)
def test_a_new_member_follows_the_style_of_its_file(before, after):
    assert put(before, ("b",), [2]) == after


def test_of_two_members_with_one_name_the_last_is_edited():
    assert json.loads(put('{"a": {}, "a": {}}', ("a", "b"), 1)) == {"a": {"b": 1}}


def test_removing_a_member_moves_nothing_into_a_comment():
    document = JsonText('{"a": 1, // note\n "ours": 2, "b": 3}', {})
    document.remove(("ours",))
    assert document.get(()) == {"a": 1, "b": 3}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"a": 1\n"b": 2}', 3, "a comma or } is expected"),
        ("{\n“a”: 1}", 2, "straight double quotes"),
        ('{\n"a": "C:\\Users"}', 2, "backslash"),
        ('{\n"a": 1 /* open', 2, "a comment is not closed"),
        ('{\n"a": ', 2, "the file ends"),
        ("{}\n{}", 2, "the end of the file is expected"),
        ('{\n\xa0"a": 1}', 2, "U+00A0"),
        ("[]", 1, "the whole must be an object"),
        ('{\n"a": null}', 2, "“a” must be an object"),
        pytest.param("[" * 100_000, None, "nested too deeply", id="deep"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, cause):
    with pytest.raises(Malformed) as fault:
        put(text, ("a", "b"), 1)
    assert fault.value.line == line and cause in str(fault.value)


def test_a_number_too_long_to_read_is_refused_with_its_line():
    with pytest.raises(Malformed, match="digits") as refused:
        JsonText('{\n"a": ' + "9" * 5_000 + "}", {}).get(("a",))
    assert refused.value.line == 2
