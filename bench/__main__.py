"""Measure Recollate against its peers, its baselines and its targets. See docs/benchmarks.md."""

import argparse
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from bench.lab import QUICK, Lab, Sizes
from bench.measures.registry import AHEAD, MEASURES, ON_ONE_CORE
from bench.publish import machine, publish
from bench.rows import Failed, Row
from run import ROOT


def main() -> int:
    options = _options()
    sizes = QUICK if options.quick else Sizes()
    if options.largest:
        sizes = replace(sizes, medium=options.largest // 10, large=options.largest)
    verdicts: Counter[str] = Counter()
    print(machine())
    print("Each row reads: Recollate | against | ratio (spread) | target | verdict")
    with ExitStack() as stack:
        root = options.keep or stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-"))
        lab = Lab(Path(root).resolve(), sizes, options.peer_python)
        chosen = [n for n in MEASURES if n in (options.only or MEASURES) and n not in options.skip]
        may_overlap = not (options.only or options.in_turn)
        jobs = [job for name, job in AHEAD.items() if name in chosen and may_overlap]
        for name in chosen:
            if name not in ON_ONE_CORE:
                wait(lab.ahead.values())
            elif jobs and not lab.ahead:
                second = stack.enter_context(ProcessPoolExecutor(1))
                lab = replace(lab, ahead={job: second.submit(job, lab) for job in jobs})
            rows = take(lab, name)
            verdicts.update(row.verdict for row in rows if row.verdict)
            if options.write:
                publish(ROOT / "docs", name, rows)
    print("\n" + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    if options.quick:
        print("The targets are for the full sizes. At these, starting up outweighs the work.")
    return 1 if verdicts["NOT MEASURED"] else 0


def take(lab: Lab, name: str) -> list[Row]:
    """A measure that fails says so in a row, and stops no other."""
    print(f"\n== {name}", flush=True)
    rows, started = [], time.monotonic()
    try:
        for row in MEASURES[name](lab):
            rows.append(row)
            print(row, flush=True)
    except Exception as error:
        if not isinstance(error, Failed):
            traceback.print_exc()
        rows.append(Row(name, note=str(error) or type(error).__name__))
        print(rows[-1])
    print(f"  took {time.monotonic() - started:.0f} s", flush=True)
    return rows


def _options() -> argparse.Namespace:
    names = f"NAME is one of {', '.join(MEASURES)}."
    parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__, epilog=names)
    add = parser.add_argument
    for option, what in (("--only", "take only these measures"), ("--skip", "leave these out")):
        add(
            option,
            nargs="+",
            action="extend",
            default=[],
            choices=MEASURES,
            metavar="NAME",
            help=what,
        )
    add("--quick", action="store_true", help="small sizes, for trying it out")
    add("--largest", type=int, metavar="N", help="N memories in place of 100,000")
    add("--in-turn", action="store_true", help="never two things at once, which takes longer")
    add("--keep", metavar="DIR", help="keep data, indexes and the peer there, and reuse them")
    add("--peer-python", metavar="PATH", help="a Python 3.12 or later, for basic-memory")
    add("--write", action="store_true", help="put the rows into docs/benchmarks.md")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("it needs Linux, since it reads memory and CPU from /proc")
    if options.write and (options.quick or options.largest):
        parser.error("--write is for the full sizes only")
    if options.largest is not None and options.largest < Sizes.medium:
        parser.error(f"--largest must be at least {Sizes.medium}")
    return options


if __name__ == "__main__":
    sys.exit(main())
