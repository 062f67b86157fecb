"""All suggestion rules: over everything, and after one edit."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from time import time_ns

from bench.lab import Lab
from bench.processes import program, timed
from bench.rows import Row
from bench.store import Store


def measure(lab: Lab) -> Iterator[Row]:
    medium, *_ = _run(lab.medium, _some_files(lab.medium, 1))
    edited = _some_files(lab.folder, lab.sizes.rounds)
    *folder, after_new = _run(lab.folder, [*edited, edited[0].with_name(f"new-{time_ns()}.md")])
    runs = (lab.large, lab.result_of(run_on_large), 15), (lab.folder, folder, None)
    for store, (full, *edits), limit in runs:
        yield Row(f"all rules, {store}", [full], "s", f"at {lab.medium}", [medium], limit)
        yield Row(f"the rules after one edit, {store}", edits, "s", "a full run", [full], 0.001)
    yield Row(
        f"the rules after a new file, {lab.folder}", [after_new], "s", "a full run", folder[:1]
    )


def run_on_large(lab: Lab) -> list[float]:
    return _run(lab.large, _some_files(lab.large, lab.sizes.rounds))


def _some_files(store: Store, count: int) -> list[Path]:
    return random.Random(5).sample(store.aged().files(), count)


def _run(store: Store, paths: list[Path]) -> list[float]:
    return list(json.loads(timed(program("rules", *paths), store.variables).output))
