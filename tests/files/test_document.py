import codecs
from dataclasses import replace

import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from recollate.files.document import Document, Fields, one_line
from recollate.files.encoding import NotText

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=300)
CLEAN = "---\nname: deploy\ndescription: Not on Fridays\nmetadata:\n  type: project\n---\n\nText.\n"
PIECES = [
    *(
        b"---\n",
        b"---",
        b"name: a",
        b"description: ",
        b"metadata:",
        b"  type: ",
        b"# ",
        b"\n",
        b"\r\n",
        b"\r",
    ),
    *(
        b" ",
        b'"',
        b"|",
        b"\xff",
        b"\x81",
        b"\x0c",
        "é\u2028".encode(),
        codecs.BOM_UTF8,
        codecs.BOM_UTF16_LE,
    ),
]
any_bytes = st.lists(st.sampled_from(PIECES) | st.binary(max_size=2), max_size=14).map(b"".join)
tricky = st.lists(st.sampled_from([*"a1 :#-?'\"\\[]{},|>*\n项", "true", "---"]), max_size=5)
values = (tricky.map("".join) | st.text(max_size=6)).map(one_line)


@st.composite
def documents(draw):
    choices = [
        ["name: a", "name: 'a' # why", 'name: "a"'],
        ["", "description:", "description: d", "description: >\n  d\n\n  e", "description: d\n  e"],
        [
            "",
            "type: t",
            "metadata:\n    type: t\n    z: 1",
            "metadata: {z: 1, type: t}",
            "metadata:",
        ],
        ["", "# remark", "tags:\n- x", "last seen: today", "notes: |\n  name: inner"],
    ]
    lines = draw(st.permutations([draw(st.sampled_from(each)) for each in choices]))
    text = "\n".join(["---", *lines, "---"]) + draw(st.sampled_from(["", "\n", "\n\n# T\nText\n"]))
    return Document(text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))), "stem")


def as_yaml(document):
    """The frontmatter as an agent reads it, with the keys under `metadata` beside the rest."""
    keys = yaml.safe_load("".join(document.front.lines))
    nested = keys.pop("metadata", None) or {}
    return {key: value for key, value in (nested | keys).items() if value not in (None, "")}


def test_a_bom_and_crlf_are_read_as_usual_and_kept_by_a_save():
    def saved(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    document = Document.from_bytes(saved(CLEAN), "stem")
    assert document.fields == Fields("deploy", "Not on Fridays", "project", "Text.\n")
    assert document.body_line == 8
    edited = document.edited(Fields(description="Never", text="Text.\nMore.\n"))
    assert edited.to_bytes() == saved(CLEAN.replace("Not on Fridays", "Never") + "More.\n")


def test_a_value_that_looks_like_a_date_or_a_boolean_is_the_text_as_written():
    document = Document("---\nname: 2026-01-05\ndescription: true\n---\n", "stem")
    assert (document.name, document.description) == ("2026-01-05", "true")


def test_without_a_name_the_heading_serves_and_is_what_a_rename_changes():
    document = Document("\n# Old title \nText\n", "stem")
    assert document.name == "Old title"
    assert document.edited(Fields(name="New")).text == "\n# New \nText\n"


def test_without_a_heading_the_file_name_serves_and_is_what_a_rename_changes():
    document = Document("Text\n", "stem")
    renamed = document.edited(Fields(name="new"))
    assert (document.name, renamed.stem, renamed.text) == ("stem", "new", "Text\n")


def test_a_first_description_brings_frontmatter():
    edited = Document("Text\r\n", "stem").edited(Fields(description="d"))
    assert edited.text == "---\r\ndescription: d\r\n---\r\n\r\nText\r\n"


def test_broken_frontmatter_is_read_as_text_with_a_note():
    document = Document("---\nname: a\nText\n", "stem")
    assert document.body == document.text
    assert "no closing" in document.note


@repeatable
@given(
    any_bytes,
    st.sampled_from([b"", b"---\n", b"---\nz: 1\n---\n"]),
    st.sampled_from(["a", " a\tb "]),
)
def test_any_bytes_that_decode_survive_reading_and_saving(data, head, stem):
    try:
        document = Document.from_bytes(head + data, stem)
    except NotText:
        assume(False)
    assert document.to_bytes() == document.edited(document.fields).to_bytes() == head + data


@repeatable
@given(documents(), st.sampled_from(["name", "description", "type"]), values, st.booleans())
def test_editing_one_field_changes_it_alone_for_us_and_for_yaml(document, key, value, nest):
    value = value.lower() if key == "type" else value
    assume(value or key != "name")
    assume(value != getattr(document, key))
    edited = document.edited(Fields(**{key: value}), nest_type=nest)
    assert Document.from_bytes(edited.to_bytes(), "stem").fields == replace(
        document.fields, **{key: value}
    )
    before, after = as_yaml(document), as_yaml(edited)
    before.pop(key, None)
    assert after.pop(key, "") == value
    assert after == before


@repeatable
@given(documents(), st.lists(st.sampled_from(["\n", "---", "name: b", "é"])).map("".join))
def test_editing_the_text_leaves_the_frontmatter(document, text):
    edited = document.edited(Fields(text=text))
    assert edited.fields == replace(document.fields, text=text.lstrip("\n"))
    assert edited.front.lines == document.front.lines


def test_undecodable_bytes_stay_in_a_line_that_is_edited_around_them():
    data = "---\nname: é\n".encode() + b"description: na\xefve caf\xe9\n---\n\nSo \x97 on.\n"
    document = Document.from_bytes(data, "stem")
    assert document.description == "na\ufffdve caf\ufffd"
    wanted = Fields(description="A caf\ufffd, na\ufffdve", text="So \ufffd off, x\ufffd.\n")
    assert document.edited(wanted).to_bytes() == data.replace(
        b"na\xefve caf\xe9", b"A caf\xe9, na\xefve"
    ).replace(b" on.", " off, x\ufffd.".encode())
