"""Compare what `recollate context` says with what each real agent CLI sends.

    python conformance/context.py [AGENT...] [--layouts 20] [--record]

Each seeded layout is built in a throw-away HOME. Its marked lines must be the same on both
sides, whole and in order. "Withheld" counts lines from outside the repository, in files that
Recollate names but does not read. It needs what check.py needs.

Exit status: 0 no mismatch, 1 a mismatch or a CLI is missing or silent, 2 bad usage.
"""

import difflib
import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import capture_layout
import marked
from command_line import Table, parse_with_agents, parser_for, version
from layouts import draw
from recipes import PROGRAMS

_AT_ONCE = 2
_DIFF_LINES, _DIFF_WIDTH = 40, 160


@dataclass(frozen=True)
class Outcome:
    sent: list[str]  # fingerprints
    listings: list[list[str]]
    withheld: int
    fault: str


def compare(agent: str, release: str, scratch: Path, seed: int) -> Outcome:
    layout = draw(agent, seed, scratch / f"{agent}-{seed}")
    layout.root.mkdir()
    try:
        layout.build()
        # Before the CLI runs, for it writes indexes and settings.
        context, listings = marked.predict(layout), marked.listings(layout)
        hidden = marked.withheld(layout, context)
        lines = marked.sent_lines(layout, capture_layout.prompt(layout, release, scratch))
    except subprocess.CalledProcessError as failure:
        return Outcome([], [], 0, failure.stderr.decode(errors="replace") or str(failure))
    finally:
        shutil.rmtree(layout.root, ignore_errors=True)
    sent = [marked.fingerprint(line) for line in lines]
    shown = set(marked.shown(sent, hidden))
    lines = [line for line in lines if marked.fingerprint(line) in shown]
    fault = _difference(lines, marked.predicted_lines(layout, context))
    return Outcome(sent, listings, len(sent) - len(lines), fault)


def _difference(sent: list[str], predicted: list[str]) -> str:
    lines = list(difflib.unified_diff(sent, predicted, "sent", "predicted", n=1, lineterm=""))
    half = _DIFF_WIDTH // 2
    short = (f"{x[:half]} … {x[-half:]}" if len(x) > _DIFF_WIDTH else x for x in lines)
    return "\n".join(list(short)[:_DIFF_LINES]).replace("\r", "\\r")


def _record(agent: str, release: str, outcomes: list[Outcome]) -> None:
    """One layout a line, in the order of their seeds."""
    rows = [{"sent": " ".join(each.sent), "listings": each.listings} for each in outcomes]
    layouts = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    marked.RECORDINGS.mkdir(exist_ok=True)
    text = f'{{"version":"{release}","layouts":[\n{layouts}\n]}}\n'
    (marked.RECORDINGS / f"{agent}.json").write_text(text, encoding="utf-8")


def _run(table: Table, agent: str, count: int, scratch: Path, *, record: bool) -> bool:
    if (program := shutil.which(agent)) is None:
        table.row(agent, "missing")
        return False
    release = version(program)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        outcomes = list(pool.map(partial(compare, agent, release, scratch), range(count)))
    faults = {seed: each.fault for seed, each in enumerate(outcomes) if each.fault}
    for seed, fault in faults.items():
        print(f"{agent}, layout {seed}:\n{fault}", file=sys.stderr)
    lines, withheld = sum(len(x.sent) for x in outcomes), sum(x.withheld for x in outcomes)
    table.row(agent, release, count, lines, withheld, len(faults))
    if record and all(each.sent or not each.fault for each in outcomes):
        _record(agent, release, outcomes)
    return not faults


def main() -> int:
    parser = parser_for(__doc__)
    add = parser.add_argument
    add("--layouts", type=int, default=20, help="how many for each agent (default: 20)")
    add("--record", action="store_true", help="store what the CLIs sent, for the tests to replay")
    add("--cache", type=Path, metavar="DIR", help="keep the prompts there, and use them again")
    args = parse_with_agents(parser, PROGRAMS)
    if args.layouts < 1:
        parser.error("--layouts takes 1 or more")
    table = Table("agent", "version", "layouts", "lines", "withheld", "mismatches")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        (scratch := (args.cache or Path(temporary)).resolve()).mkdir(parents=True, exist_ok=True)
        passed = [
            _run(table, agent, args.layouts, scratch, record=args.record) for agent in args.agents
        ]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
