import pytest
import yaml

from recollate.files.frontmatter import parse_frontmatter
from recollate.files.strict_yaml import mend_yaml, yaml_fault


def front(block):
    return parse_frontmatter(f"---\n{block}\n---\n")


@pytest.mark.parametrize(
    "block",
    [
        "name: 2026-01-05\ndescription: C# at https://example.com/#top",
        'description: "Rule: PR #12"',
        'description: "caf\udce9"',  # an agent reads the stray byte as U+FFFD
        "description: >\n  Rule: PR #12",
        "description:\n  on the next\n  two lines",
        "tags: [a, b]\npaths:\n- a\ntype: user # why",
        "metadata: # why\n  type: user\n  tags:\n    - a",
    ],
)
def test_valid_yaml_raises_no_alarm(block):
    assert yaml_fault(front(block)) is None


@pytest.mark.parametrize(
    ("block", "cause", "meant"),
    [
        ("description: Rule: run tests", "without quotes", "Rule: run tests"),
        ("description: `make` first", "without quotes", "`make` first"),
        ("description:\n  Rule: run tests", "without quotes", "Rule: run tests"),
        ("description: one\ntwo", "without quotes", "one two"),
        ("description: PR #12", "cut off", "PR #12"),
        ("description:\n  PR #12", "cut off", "PR #12"),
        ("description: [draft]", "starts with", "[draft]"),
        ("```yaml\ndescription: a\n```", "code fence", "a"),
        ("name: n\n\x1b[32mdescription: Rule: a\x1b[0m", "colour codes", "Rule: a"),
        ("description:tight", "no space", "tight"),
        ("description: a\nmetadata:\n\ttype: user", "not valid YAML", "a"),
        (" name: n\ndescription: a", "not valid YAML", "a"),
    ],
)
def test_a_misread_value_is_named_and_mended(block, cause, meant):
    assert cause in yaml_fault(front(block))
    mended = parse_frontmatter(mend_yaml(front(block)))
    assert yaml_fault(mended) is None
    assert yaml.safe_load("".join(mended.lines))["description"] == meant


def test_blank_lines_above_the_frontmatter_are_named_and_mended():
    late = parse_frontmatter("\n\n---\nname: a\n---\n")
    assert "blank lines" in yaml_fault(late)
    assert mend_yaml(late) == "---\nname: a\n---\n"


@pytest.mark.parametrize("block", ["metadata: {type: user", "metadata:{type: user}"])
def test_a_broken_map_is_not_mended_into_text(block):
    mended = parse_frontmatter(mend_yaml(front(block)))
    assert mended.get("type") == "user" and yaml_fault(mended)
