"""A first index, against a bare FTS5 table and against itself at a tenth of the size."""

import os
from collections.abc import Iterator

from bench.lab import Lab
from bench.processes import Ended, program, timed
from bench.rows import Row, require
from bench.store import Store


def measure(lab: Lab) -> Iterator[Row]:
    lab.small.indexed()  # compiles our bytecode
    medium: list[Ended] = []
    for store in (lab.medium.generated(), lab.folder.generated()):
        rounds = [(_bare(lab, store), store.index_anew()) for _ in lab.rounds(45)]
        ours = [ended for _, ended in rounds]
        medium = medium or ours
        bare = [seconds for seconds, _ in rounds]
        yield Row(f"first index, {store}", [e.seconds for e in ours], "s", "bare FTS5", bare, 10)
    _bare(lab, lab.large.generated())  # so that its files have been read once, as the others' have
    os.sync()  # or the disk would still be busy with them
    large = lab.large.index_anew()
    medium += [lab.medium.index_anew() for _ in lab.rounds(30)]  # the machine's speed drifts
    work, itself = f"first index, {lab.large}", f"at {lab.medium}"
    yield Row(f"{work}: time", [large.seconds], "s", itself, [e.seconds for e in medium], 12)
    yield Row(f"{work}: memory", [large.megabytes], "MB", itself, [e.megabytes for e in medium], 2)


def _bare(lab: Lab, store: Store) -> float:
    ended = timed(program("bare_fts5", store.folder, lab.scratch("bare") / "db"), store.variables)
    require(int(ended.output) > store.count, "The bare table lacks files.")
    return ended.seconds
