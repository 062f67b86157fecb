import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.files.scalars import read_scalar, write_scalar

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=300)
PIECES = [*"a1 .:#-?'\"\\[{|>&*!%@`,=~_e\t\n\x85\xa0😀", "no", "null", "0x1f", "2026-01-05"]
values = st.lists(st.sampled_from(PIECES), max_size=5).map("".join) | st.text(max_size=8)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("Rule: run tests", "Rule: run tests"),
        ("PR #12 is open", "PR #12 is open"),
        ("'it''s'  # why", "it's"),
        (r'"say \"hi\" \ud83d\ude00"', 'say "hi" 😀'),
        (r'"C:\Users\me"', r"C:\Users\me"),
        ('"caf\udce9 \\"x\\""', 'caf\ufffd "x"'),
        ('"a" or "b"', '"a" or "b"'),
    ],
)
def test_a_value_is_read_as_its_author_meant_it(written, value):
    assert read_scalar(written) == value


def test_a_value_may_run_over_several_lines():
    assert read_scalar(">-", ["  one", "  two"]) == read_scalar("one", ["  two"]) == "one two"
    assert read_scalar("|", ["  one", "  two"]) == "one\ntwo"


@pytest.mark.parametrize(
    ("like", "written"), [("old", "new"), ("'old'", "'new'"), ('"old"', '"new"')]
)
def test_a_new_value_keeps_the_quotes_of_the_old(like, written):
    assert write_scalar("new", like) == written


@repeatable
@given(values, st.sampled_from(["", "'old'", '"old"']))
def test_yaml_and_we_read_a_written_value_as_the_same_string(value, like):
    written = write_scalar(value, like)
    assert yaml.safe_load(f"key: {written}\n") == {"key": value}
    assert read_scalar(written) == value
