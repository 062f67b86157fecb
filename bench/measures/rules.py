"""All suggestion rules: over everything, and after one edit."""

import json
import random
from collections.abc import Iterator

from bench.lab import Lab
from bench.processes import program, timed
from bench.rows import Row
from bench.store import Store


def measure(lab: Lab) -> Iterator[Row]:
    medium, *_ = _run(lab.medium, 1)
    folder = _run(lab.folder, lab.sizes.rounds)
    runs = (lab.large, lab.result_of(run_on_large), 15), (lab.folder, folder, None)
    for store, (full, *edits), limit in runs:
        yield Row(f"all rules, {store}", [full], "s", f"at {lab.medium}", [medium], limit)
        yield Row(f"the rules after one edit, {store}", edits, "s", "a full run", [full], 0.001)


def run_on_large(lab: Lab) -> list[float]:
    return _run(lab.large, lab.sizes.rounds)


def _run(store: Store, edits: int) -> list[float]:
    paths = random.Random(5).sample(store.aged().files(), edits)
    return list(json.loads(timed(program("rules", *paths), store.variables).output))
