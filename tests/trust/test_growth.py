"""Awkward texts under caps that linear work meets several times over, and quadratic work not."""

import json

import pytest

from tests.trust.caps import ROOT, on_linux, run_capped

pytestmark = on_linux
_LINE, _BRACKETS, _NESTING = "one line of prose", "endless [[", "nested quotes"


@pytest.mark.parametrize(
    ("work", "shapes", "kilobytes"),
    [
        ("parsing", [_LINE, _BRACKETS, _NESTING, "links on one line", "open comments"], 400),
        ("secret scan", [_LINE, _BRACKETS, _NESTING, "spaces", "secrets"], 200),
        ("indexing and rules", ["secrets"], 40),
        ("rendering", [_LINE, _BRACKETS, _NESTING, "nested lists"], 400),
        ("diff", [_LINE, _BRACKETS, _NESTING, "blank lines"], 400),
        ("merge", [_LINE, _BRACKETS, _NESTING, "blank lines"], 200),
        ("indexing and rules", [_LINE, _BRACKETS, "dated headings"], 400),
    ],
)
def test_awkward_text_takes_neither_long_nor_much_memory(effort, work, shapes, kilobytes):
    times = effort.pick(quick=1, long=10)
    ended = run_capped(
        *(ROOT / "bench/programs/growth.py", work, kilobytes * 1_000 * times, *shapes),
        seconds=effort.pick(quick=12, long=60),
        megabytes=effort.pick(quick=500, long=1_500),
    )
    assert ended.returncode == 0, ended.stderr[-2_000:]
    assert list(json.loads(ended.stdout)) == shapes
