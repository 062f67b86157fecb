"""A memory file, a new value and a new text."""

from contextlib import suppress
from dataclasses import replace

from recollate.files.dates import UnclearDate, parse_date
from recollate.files.document import Document, Fields, one_line
from recollate.files.encoding import CannotHold, NotText
from recollate.files.lines import plain, storable
from recollate.files.strict_yaml import mend_yaml, yaml_fault
from tests.trust.fuzz.inputs import APART, ODD, parts_of, texts_of

_FILES = [
    "---\nname: a\ndescription: Rule: b #1\nmetadata:\n  type: user\n---\n\nText\n",
    "---\r\nname: 'a' # why\r\ndescription: >\r\n  b\r\n  c\r\nmetadata: {type: t}\r\n---\r\n",
    '---\n```yaml\ntitle: "a\\u00e9"\n\x1b[32mtype: t\x1b[0m\n```\n---\n# Title\n',
    "---\nsummary: s\ntags:\n- x\nlast seen: 3 May 2026\n...\nText",
    "# Title\n\nText\n",
]
SEEDS = [
    *(APART.join([file, "New: value", "New\ntext\n"]) for file in _FILES),
    *((_FILES[0] + "é").encode(name) + b"\x1e2026-01-05\x1e" for name in ("utf-16", "cp1252")),
]
WORDS = [
    *("---\n", "name: ", "description: ", "type: ", "metadata:", "title: ", "abstract: "),
    *(": ", " #", "# ", "|", ">-", "'", '"', "\\", "{", "}", ", ", "- ", "```\n", "\x1b[0m", *ODD),
]


def check(data):
    try:
        document = Document.from_bytes(file := parts_of(data, 3)[0], "stem")
    except NotText:
        return
    assert document.to_bytes() == document.edited(document.fields).to_bytes() == file
    value, text = map(plain, texts_of(data, 3)[1:])
    with suppress(UnclearDate):
        parse_date(value)
    _check_mending(document)
    with suppress(CannotHold):
        for key in ("name", "description", "type"):
            _check_value(document, key, one_line(value.lower() if key == "type" else value))
        _check_text(document, text)


def _saved(document):
    data = document.to_bytes()
    # Stray bytes read as Windows-1252 once an edit has taken the last UTF-8 from around them.
    has_strays = storable(document.text) != document.text
    return document if has_strays else Document.from_bytes(data, document.stem)


def _check_mending(document):
    if document.front and yaml_fault(document.front):
        mended = document.with_frontmatter(mend_yaml(document.front))
        if mended.front and not yaml_fault(mended.front):  # else no mend is offered
            assert mended.fields == document.fields, "mending keeps every value"


def _check_value(document, key, value):
    if not value and key == "name":
        return
    descriptions = list(filter(document.value, ("description", "abstract", "summary")))
    if not value and key == "description" and len(descriptions) > 1:
        return  # the next one stands in for it
    edited = _saved(document.edited(Fields(**{key: value}), nest_type=len(value) % 2 == 0))
    wanted = replace(document.fields, **{key: value})
    if key == "name" and not document.value(document.name_key):  # it may be the heading
        wanted = replace(wanted, text=edited.body)
        assert edited.body.partition("\n")[2] == document.body.partition("\n")[2]
    assert edited.fields == wanted, f"only the {key} changes"
    if document.front:
        assert yaml_fault(document.front) or not yaml_fault(edited.front), "valid YAML stays valid"
        own = {key, "metadata", "title", "abstract", "summary"}
        spans = [range(e.first, e.last) for e in document.front.entries if e.key in own]
        others = [x for n, x in enumerate(document.front.lines) if all(n not in s for s in spans)]
        remaining = iter(edited.front.lines)
        assert all(line in remaining for line in others), "other keys keep their bytes"


def _check_text(document, text):
    edited = _saved(document.edited(Fields(text=text)))
    if document.front:
        assert edited.front.lines == document.front.lines, "a new text leaves the frontmatter"
        assert edited.body.strip() == text.strip(), "the text reads back"
