"""Time a first index and a search on generated memory, each against its baseline."""

import argparse
import os
import platform
import shutil
import sqlite3
import tempfile
from pathlib import Path

from bench.filler import generate
from bench.first_index import measure_first_index
from bench.processes import timed
from bench.search import measure_search

_FEWEST = 20  # with fewer, some kinds of query have nothing to find


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__)
    parser.add_argument("--count", type=int, default=10_000, help="memories (default: 10,000)")
    parser.add_argument("--repeats", type=int, default=5, help="timed rounds (default: 5)")
    options = parser.parse_args()
    if options.count < _FEWEST or options.repeats < 1:
        parser.error(f"--count must be at least {_FEWEST}, and --repeats at least 1")
    ripgrep = shutil.which("rg")
    if ripgrep is None:
        raise SystemExit("The benchmark compares with ripgrep. Install it, so that rg is on PATH.")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPUs, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        + timed([ripgrep, "--version"])[1].decode().splitlines()[0]
    )
    with tempfile.TemporaryDirectory(prefix="recollate-bench-") as scratch:
        filler = generate(Path(scratch).resolve() / "home", options.count)
        megabytes = sum(len(text.encode()) for text in filler.texts) / 1e6
        print(f"{options.count:,} memories, {megabytes:.1f} MB, in the file cache")
        print(f"Each figure is the median of {options.repeats} repeats, with their range.")
        measure_first_index(filler, options.repeats)
        measure_search(filler, options.repeats, ripgrep)


if __name__ == "__main__":
    main()
