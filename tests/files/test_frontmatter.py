import pytest

from recollate.files.frontmatter import BrokenFrontmatter, parse_frontmatter


def front(block):
    return parse_frontmatter(f"---\n{block}\n---\n")


@pytest.mark.parametrize(
    "block",
    [
        "type: user",
        "Type : user",
        "type:user",
        '"type": user',
        "metadata:\n  type: user",
        "metadata:\n\n\ttype: user",
        "metadata:\n\tz: 1\n  type: user",
        "metadata: # the agent's\n  type: user",
        "metadata: {node_type: memory, type: user }",
        "type:\nmetadata:\n  type: user",
        "type: user\n# a remark\nname: a",
        "type: user\nlast updated: today",
        "$schema: x\ntype: user",
        "other:\n  type: no\ntype: user",
        "type: user  # checked",
        "```yaml\nname: a\ntype: user\n```",
        "~~~\ntype: user\n~~~",
        "```yaml\ntype: user",
        "```yaml\ntype: user\n```\nHope that helps.",
        "name: a\n```yml\nmetadata:\n  type: user\n```",
        "type: user\ndescription: As in\n```sh\ntype: ls\n```",
        "name: a\n\x1b[32mtype: user\x1b[0m",
        "\x1b[1;34mmetadata\x1b[m:\n\x1b[34m  type\x1b[0m: \x1b[32muser\x1b[0m",
        "metadata: {\x1b[34mtype\x1b[0m: user}",
    ],
)
def test_a_key_is_found_however_it_is_written(block):
    assert front(block).get("type") == "user"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# why\ntype:   old\n\nz:  [1,2]", "# why\ntype: new\n\nz:  [1,2]"),
        ("type: >\n  old\n  text\nz: 1", "type: new\nz: 1"),
        ("type: old\nlast updated: today", "type: new\nlast updated: today"),
        ('type: "old"  # why', 'type: "new"  # why'),
        ("type: old  # why", "type: new  # why"),
        ("```yaml\ntype: old\n```", "```yaml\ntype: new\n```"),
        ("\x1b[32mz: 1\x1b[0m\n\x1b[32mtype: old\x1b[0m", "\x1b[32mz: 1\x1b[0m\ntype: new"),
        ("metadata: { type: old }", "metadata: { type: new }"),
        ("metadata:\n    z: 1", "metadata:\n    type: new\n    z: 1"),
        ("metadata:\n  - z", "metadata:\n  - z\ntype: new"),
        ("z: 1", "z: 1\nmetadata:\n  type: new"),
        (" z: 1", " z: 1\n metadata:\n   type: new"),
    ],
)
def test_setting_a_value_leaves_all_else_as_written(before, after):
    assert front(before).with_value("type", "new", nest_new=True) == front(after).text


@pytest.mark.parametrize("nested", ["\n  type: b", " {type: b}"])
def test_emptying_a_key_does_not_uncover_its_twin(nested):
    emptied = front(f"type: a\nmetadata:{nested}").with_value("type", "")
    assert parse_frontmatter(emptied).get("type") == ""


@pytest.mark.parametrize(
    "block", ["Just prose.", "# Heading", "Mind the gap: it is wide", "https://example.com"]
)
def test_prose_between_two_rules_is_not_frontmatter(block):
    assert front(block) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [("---\nname: a\nbody\n", "no closing"), (f"---\nname: {'a' * 70_000}\n---\n", "64 KiB")],
    ids=["open", "large"],
)
def test_broken_frontmatter_names_its_cause(text, cause):
    with pytest.raises(BrokenFrontmatter, match=cause):
        parse_frontmatter(text)


def test_a_new_nested_key_takes_no_stray_words_for_its_value():
    block = front("metadata:\n  some words\n  a: b").with_value("type", "user", nest_new=True)
    assert parse_frontmatter(block).get("type") == "user"
