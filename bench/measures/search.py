"""A search through HTTP, against ripgrep on the same files."""

import shutil
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from bench.console import Client, serving
from bench.lab import Lab
from bench.processes import timed
from bench.queries import KINDS, Queries
from bench.rows import Row, figure, p95, require
from bench.store import Store
from recollate.store.search_words import parse_words

_RIPGREP_RUNS = 8  # in a round
_BARE = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY bm25(search) LIMIT 20"


def measure(lab: Lab) -> Iterator[Row]:
    require(shutil.which("rg"), "It needs ripgrep: install it, so that rg is on PATH.")
    for store in lab.shapes:
        queries = Queries(store.checked().files())
        ours, theirs, bare, by_kind = [], [], [], defaultdict(list)
        with serving(store) as console, console.browser() as browser:
            _search(browser, "token")
            _ripgrep(store, "token")
            for _ in lab.rounds(20):
                drawn = queries.draw(lab.sizes.samples)
                times = [_search(browser, text) for _, text in drawn]
                ours.append(p95(times))
                theirs.append(median(_ripgrep(store, text) for _, text in drawn[:_RIPGREP_RUNS]))
                bare.append(p95(_bare_searches(store, [text for _, text in drawn])))
                for (kind, _text), seconds in zip(drawn, times, strict=True):
                    by_kind[kind].append(seconds)
        note = ", ".join(f"{kind} {figure(1000 * p95(by_kind[kind]))}" for kind in KINDS) + " ms"
        yield Row(f"search p95, {store}", ours, "s", "ripgrep's p50", theirs, 0.2, note=note)
        yield Row(f"search p95, {store}, beside FTS5", ours, "s", "BM25 of every match", bare)


def _search(browser: Client, text: str) -> float:
    answer = browser.get("/api/v1/memories", q=text, limit=20)
    require(answer.json["memories"], f"The search for {text!r} found nothing.")
    return answer.seconds


def _bare_searches(store: Store, texts: list[str]) -> list[float]:
    """On the same index, with no server, and with no weight for age, use or ratings."""
    times = []
    with closing(sqlite3.connect(store.database)) as database:
        for text in texts:
            [word], started = parse_words(text), time.perf_counter()
            found = database.execute(_BARE, [word.phrase]).fetchall()
            times.append(time.perf_counter() - started)
            require(found, f"FTS5 found nothing for {text!r}.")
    return times


def _ripgrep(store: Store, text: str) -> float:
    """Its quickest form: a literal, and no further than a file's first match."""
    options = ["--no-config", "--no-ignore", "--fixed-strings", "--ignore-case", "-l"]
    return timed(["rg", *options, text, store.folder], store.variables).seconds
