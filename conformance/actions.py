"""Correct, pin and forget, and check what each real agent CLI then sends to its model.

    python conformance/actions.py [AGENT...]

Each agent gets a throw-away HOME with a wrong claim in several of the files that it loads. Its
first request is recorded before the actions and after them. It needs what check.py needs.

Exit status: 0 all is as expected, 1 a check failed or a CLI is missing or silent, 2 bad usage.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from approvals import approved
from capture_prompt import first_request
from command_line import Table, parse_with_agents, parser_for, version
from fixture import Fixture
from mock_model import render
from plantings import DOOMED, GENERATED, ORDER, PAIR, RIGHT, WRONG, plant
from recipes import AGENTS
from sandbox import Session, isolate

CHECKS = ("correct", "pin", "forget", "forget instructions")
_PATIENCE = 400  # seconds, for a busy machine
# Not the product's own matcher, which is what is being checked.
_WRONG = re.compile(r"[\s*`>]+".join(WRONG.split()), re.IGNORECASE)


def check(agent: str, program: str, folder: Path) -> tuple[int, dict[str, bool]]:
    """How many copies were sent before, and the outcome of each check."""
    fixture = Fixture(folder, agent)
    planted = plant(fixture, agent)
    session = approved(Session(agent, program, fixture.home, fixture.project, timeout=_PATIENCE))
    before = render(first_request(session) or {})
    fixture.recollate("correct", WRONG, "--right", RIGHT, "--source", "the rota", "--yes")
    upper, lower = sorted(PAIR, key=before.find)
    fixture.recollate("pin", lower)
    fixture.recollate("forget", DOOMED)
    fixture.recollate("forget", str(planted.instructions), "--yes")
    after = render(first_request(session) or {})
    copies = len(_bare_copies(before))
    left = [line for line in _bare_copies(after) if GENERATED not in line]
    outcomes = (
        copies >= planted.copies and RIGHT not in before and RIGHT in after and not left,
        upper in before and 0 <= after.find(lower) < after.find(upper),
        DOOMED in before and DOOMED not in after and upper in after,
        ORDER in before and ORDER not in after and upper in after,
    )
    for line in left:
        print(f"{agent} still sends: {line}", file=sys.stderr)
    return copies, dict(zip(CHECKS, outcomes, strict=True))


def _bare_copies(prompt: str) -> list[str]:
    """The lines that make the claim, other than a correction that quotes it."""
    lines = []
    for copy in _WRONG.finditer(prompt):
        start = prompt.rfind("\n", 0, copy.start()) + 1
        lines.append(prompt[start : copy.end()] + prompt[copy.end() :].partition("\n")[0])
    return [line for line in lines if not ("CORRECTION" in line and RIGHT in line)]


def main() -> int:
    agents = parse_with_agents(parser_for(__doc__), AGENTS).agents
    isolate()
    table = Table("agent", "version", "copies sent before", *CHECKS)
    has_failed = False
    for agent in agents:
        cells = ["missing"]
        if program := shutil.which(agent):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                copies, results = check(agent, program, Path(folder).resolve())
            cells = [version(program), str(copies)]
            cells += ["yes" if ok else "FAILED" for ok in results.values()]
        has_failed |= "FAILED" in cells or program is None
        table.row(agent, *cells)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
