"""A first index, against reading the same files into a bare FTS5 table."""

import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from bench.filler import Filler
from bench.processes import RECOLLATE, environment, timed
from bench.report import compare
from recollate.agents.agent import Machine
from recollate.curate.workspace import Workspace
from recollate.store.memories import MemoryFilter, count_memories

TARGET = 20
_HERE = Path(__file__).parent


class _Round(NamedTuple):
    ours_whole: float
    bare_whole: float
    ours_inside: float
    bare_inside: float


def measure_first_index(filler: Filler, repeats: int) -> None:
    print("\nFirst index: `recollate list --limit 1 --json` against a bare FTS5 table", flush=True)
    _round(filler)  # fills the file cache and compiles bytecode, for both sides
    rounds = [_round(filler) for _ in range(repeats)]
    ours_whole, bare_whole, ours_inside, bare_inside = zip(*rounds, strict=True)
    compare("whole process", ours_whole, bare_whole, " s", TARGET)
    compare("in-process", ours_inside, bare_inside, " s")
    print("  Whole process: both sides from start to exit. In-process: both after their imports.")


def _round(filler: Filler) -> _Round:
    with tempfile.TemporaryDirectory(dir=filler.home.parent) as scratch:
        first, second = (environment(filler.home, Path(scratch, name)) for name in "ab")
        bare = (sys.executable, _HERE / "bare_fts5.py", filler.folder, Path(scratch, "bare.db"))
        ours_whole, listed = timed([RECOLLATE, "list", "--limit", "1", "--json"], first)
        bare_whole, bare_inside = timed(bare, first)
        _, ours_inside = timed([sys.executable, _HERE / "in_process.py"], second)
        if not json.loads(listed)["memories"] or _indexed(first) != len(filler.texts):
            raise SystemExit("The first index did not take in every memory.")
    return _Round(ours_whole, bare_whole, float(ours_inside), float(bare_inside))


def _indexed(variables: dict[str, str]) -> int:
    """Read from the database, since a command would first index whatever was left."""
    workspace = Workspace(Path(variables["RECOLLATE_HOME"]), Machine(variables["HOME"]))
    with closing(workspace), workspace.reading() as session:
        return count_memories(session, *MemoryFilter().conditions())
