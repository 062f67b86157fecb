import pytest

from recollate.agents.registry import DIALECTS
from recollate.errors import Invalid
from recollate.files.document import Document, Fields
from recollate.files.strict_yaml import yaml_fault

FIELDS = Fields("2026-01-05", "Rule: see PR #12", "project", "Text.\n")


@pytest.mark.parametrize(("key", "nests"), [("claude", True), ("folder", True), ("shared", False)])
def test_a_new_memory_reads_back_and_is_valid_for_its_agent(key, nests):
    document = Document.from_bytes(DIALECTS[key].compose(FIELDS), "stem")
    assert document.fields == FIELDS
    assert document.front.find("type").nested == nests
    assert yaml_fault(document.front) is None


@pytest.mark.parametrize("key", DIALECTS)
def test_text_from_a_browser_gets_plain_line_ends_and_a_last_one(key):
    assert DIALECTS[key].compose(Fields("a", text="one\r\ntwo")).endswith(b"\n\none\ntwo\n")


@pytest.mark.parametrize("key", DIALECTS)
def test_text_that_no_file_can_hold_is_refused(key):
    with pytest.raises(Invalid):
        DIALECTS[key].compose(Fields("a", text="\ud800"))
