"""The benchmark still runs, and judges and reports its figures truly. Nothing here is timed."""

import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bench.__main__ import take
from bench.lab import Lab, Sizes
from bench.measures.registry import MEASURES
from bench.processes import environment, timed
from bench.publish import END, START, publish
from bench.rows import Row, p95
from recollate.store.versions import each_version

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")

TINY = Sizes(
    small=20,
    medium=20,
    large=20,
    per_project=20,
    rounds=1,
    noisy_rounds=1,
    samples=2,
    window=0.1,
    checkout=20,
    agents=5,
    browsers=1,
    crowd_seconds=5,
    appends=4,
    text_bytes=200,
    text_shapes=1,
    idle_seconds=0.1,
)
OWN = [name for name in MEASURES if not name.startswith("peer-")]  # the peer needs a network


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "lab", TINY)


@pytest.mark.parametrize("name", OWN)
def test_each_measure_gives_figures(lab, name):
    if name == "search" and not shutil.which("rg"):
        pytest.skip("ripgrep is not installed")
    rows = take(lab, name)
    assert rows
    assert [row.note for row in rows if not row.ours] == []


def test_a_missing_python_for_the_peer_is_named(lab, monkeypatch):
    monkeypatch.setattr("bench.peer.provide_uv", lambda: ("uv", {}))
    [row] = take(replace(lab, peer_python="/no/such/python"), "peer-size")
    assert row.verdict == "NOT MEASURED"
    assert "needs Python 3.12" in row.note


def test_the_made_up_history_is_one_that_the_product_could_have_written(lab):
    store = lab.small.aged()
    changes = store.number("SELECT count(*) FROM change")
    store.run("list")
    assert store.number("SELECT count(*) FROM change") == changes > 200
    assert store.ask("PRAGMA foreign_key_check") == []
    with store.workspace() as workspace, workspace.reading() as session:
        newest = {key: (version, data) for version, key, data in each_version(session)}
    for key, version, path in store.ask("SELECT key, version_id, path FROM memory"):
        assert newest[key] == (version, Path(path).read_bytes())
    assert store.run("revert", str(store.number("SELECT max(id) FROM change"))).output


def test_a_purge_that_wipes_nothing_leaves_traces(lab, monkeypatch):
    def only_unlist(workspace, *_):
        with closing(sqlite3.connect(workspace.file.path)) as database:
            database.executescript("PRAGMA secure_delete = OFF; DELETE FROM version")

    monkeypatch.setattr("bench.measures.long_log.purge", only_unlist)
    traces = take(lab, "log")[-1]
    assert traces.verdict == "MISSED" and traces.value > 1


def test_peak_memory_counts_a_child_process(tmp_path):
    child = "import time; held = b'x' * 100_000_000; time.sleep(2)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert timed([sys.executable, "-c", parent], environment(tmp_path)).megabytes > 100


@pytest.mark.parametrize(
    ("row", "verdict", "spread"),
    [
        (Row("", [2, 4, 9], "s", "", [1, 2, 3], 2), "met", (2, 3)),
        (Row("", [2.01], "s", "", [1, 1], 2), "MISSED", None),
        (Row("", [1, 1], "s", "", [49], 50, as_speed_up=True), "MISSED", None),
        (Row("", [1, 1], "s", "", [50, 60], 50, as_speed_up=True), "met", (50, 60)),
        (Row("", [1], limit=0), "MISSED", None),
    ],
)
def test_a_row_is_held_to_its_target_and_one_run_has_no_spread(row, verdict, spread):
    assert (row.verdict, row.spread) == (verdict, spread)


def test_a_p95_is_a_time_that_was_taken():
    assert (p95(range(1, 101)), p95([1, 2, 30])) == (95, 30)


def test_a_measure_that_is_run_again_replaces_only_its_own_rows(tmp_path):
    page = tmp_path / "benchmarks.md"
    page.write_text(f"Before\n{START}{END}\nAfter\n", encoding="utf-8")
    publish(tmp_path, "search", [Row("first try", [3], "s", "grep", [1], 2)])
    publish(tmp_path, "hook", [Row("a <hook>", [1, 1], "s", "itself", [1, 2], 2)])
    publish(tmp_path, "search", [Row("second try", [1], "s", "grep", [1], 2)])
    text = page.read_text(encoding="utf-8")
    assert "first try" not in text
    assert (
        text.index("Before") < text.index("a <hook>") < text.index("second") < text.index("After")
    )
    assert len(ElementTree.parse(tmp_path / "benchmarks.svg").findall("{*}circle")) == 2
