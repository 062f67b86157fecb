"""The CPU that a server uses when nothing happens."""

import time
from collections.abc import Iterator

from bench.console import Console, serving
from bench.lab import Lab
from bench.processes import cpu_seconds
from bench.rows import Row

NEXT_TO_NONE = 1  # per cent of a core


def measure(lab: Lab) -> Iterator[Row]:
    for store in lab.shapes:
        with serving(store.checked()) as console, console.browser() as browser:
            yield _watch(lab, console, "no page open")
            events = browser.events()
            next(events)
            yield _watch(lab, console, "a page open")


def _watch(lab: Lab, console: Console, state: str) -> Row:
    before, seconds = cpu_seconds(console.pid), lab.sizes.idle_seconds
    time.sleep(seconds)
    share = 100 * (cpu_seconds(console.pid) - before) / seconds
    return Row(f"idle with {state}, {console.store}", [share], "% of a core", limit=NEXT_TO_NONE)
