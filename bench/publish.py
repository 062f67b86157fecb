"""Writing rows into the docs. They are kept as JSON too, so that one measure can be run again."""

import json
import os
import platform
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bench.measures.registry import MEASURES
from bench.plot import plot
from bench.rows import Row

START, END = "<!-- results -->\n", "<!-- /results -->"
_HEADINGS = ["Work", "Recollate", "Against", "Ratio", "Target", "Verdict"]


def machine() -> str:
    return (
        f"{platform.system()} on {platform.machine()} with {os.cpu_count()} cores, "
        f"Python {platform.python_version()} and SQLite {sqlite3.sqlite_version}"
    )


def publish(docs: Path, name: str, rows: Sequence[Row]) -> None:
    """These rows take the place of that measure's. The others stay."""
    record, page = docs / "benchmarks.json", docs / "benchmarks.md"
    earlier = json.loads(record.read_bytes()) if record.exists() else {}
    merged = earlier | {name: {"machine": machine(), "rows": [asdict(row) for row in rows]}}
    results: dict[str, Any] = {each: merged[each] for each in MEASURES if each in merged}
    every = [Row(**row) for result in results.values() for row in result["rows"]]
    machines = "; ".join(sorted({result["machine"] for result in results.values()}))
    shown = [
        f"Measured under {machines}.\n",
        "![Each ratio against its target](benchmarks.svg)\n",
        _table(_HEADINGS, (row.cells() for row in every if row.theirs)),
        _table(
            [_HEADINGS[column] for column in (0, 1, 4, 5)],
            ([*row.cells()[:2], *row.cells()[4:]] for row in every if not row.theirs),
        ),
    ]
    before, _, rest = page.read_text(encoding="utf-8").partition(START)
    page.write_text(before + START + "\n".join(shown) + rest[rest.index(END) :], encoding="utf-8")
    (docs / "benchmarks.svg").write_text(plot(every), encoding="utf-8")
    record.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)
