"""Replays what the real CLIs sent. `conformance/context.py --record` records it anew."""

import json
import os
from contextlib import nullcontext
from functools import cache

import marked
import pytest
from layouts import draw

from recollate.agents.loading.registry import LOADERS, loader_for

LAYOUTS = 20
AGENTS = (*LOADERS, "opencode2")


@cache
def recording(agent):
    return json.loads((marked.RECORDINGS / f"{agent}.json").read_text(encoding="utf-8"))


def list_as_recorded(monkeypatch, orders):
    """Some rules load in the directory's own order, which differs between file systems."""
    scandir = os.scandir

    def scan(folder):
        if folder not in orders:
            return scandir(folder)
        with scandir(folder) as entries:
            return nullcontext(sorted(entries, key=lambda each: orders[folder].index(each.name)))

    monkeypatch.setattr(os, "scandir", scan)


@pytest.mark.parametrize("agent", AGENTS)
def test_the_version_shown_is_the_one_recorded(agent):
    assert loader_for(agent).version == recording(agent)["version"]


@pytest.mark.parametrize("seed", range(LAYOUTS))
@pytest.mark.parametrize("agent", AGENTS)
def test_the_same_lines_load_in_the_same_order(agent, seed, tmp_path, monkeypatch):
    recorded = recording(agent)["layouts"][seed]
    layout = draw(agent, seed, tmp_path.resolve())
    layout.build()
    orders = dict(zip(map(str, layout.unsorted()), recorded["listings"], strict=True))

    with monkeypatch.context() as patch:
        list_as_recorded(patch, orders)
        context = marked.predict(layout)

    predicted = [marked.fingerprint(line) for line in marked.predicted_lines(layout, context)]
    assert predicted == marked.shown(recorded["sent"].split(), marked.withheld(layout, context))


def test_copilot_keeps_one_of_two_files_whose_paths_differ_in_no_ascii_letter(tmp_path):
    """As the real CLI did in this layout."""
    layout = draw("copilot", 39, tmp_path.resolve())
    layout.build()
    context = marked.predict(layout)
    assert context.lists(str(layout.top / "Core/模块/AGENTS.md"))
    assert "same ASCII letters" in context.skipped[str(layout.top / "Core/AGENTS.md")].cause
