"""An address that ignores the root would lead out of the prefix, or into another workspace."""

import re
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
# A path that starts a string or a block, unless something is put in front of it.
IN_TEMPLATE = re.compile(r"""(?<!~ )["']/[a-z{]|(?<==)"/"|{% block \w+ %}/""")
IN_SCRIPT = re.compile(r"""(?<!\bat\()(?<!\+ )["'`]/[a-z$]""")
IN_STYLE = re.compile(r"""url\(["']?/""")
IN_PYTHON = re.compile(r"""(?:Response\(|\b(?:open|address|again|more)=|return )f?"/[a-z]""")


@pytest.mark.parametrize(
    ("files", "literal"),
    [
        ("templates/**/*.html", IN_TEMPLATE),
        ("static/js/*.js", IN_SCRIPT),
        ("static/css/*.css", IN_STYLE),
        ("app/recollate/web/**/*.py", IN_PYTHON),
    ],
)
def test_no_address_is_written_without_the_root(files, literal):
    paths = sorted(PROJECT.glob(files))
    assert paths
    assert [
        f"{path.relative_to(PROJECT)}:{number}"
        for path in paths
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if literal.search(line)
    ] == [], 'Write {{ root }}/x or root ~ "/x" in a template, at("/x") in JS, url("/x") in Python'


@pytest.mark.parametrize(
    "line", ['<a href="/changes">', '{{ action("/memories/pin") }}', "{% block address %}/x"]
)
def test_a_literal_address_in_a_template_is_noticed(line):
    assert IN_TEMPLATE.search(line)
