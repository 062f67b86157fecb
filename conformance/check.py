"""Connect each real agent CLI in a throw-away HOME, and check what its model is sent.

    python conformance/check.py [--team] [AGENT...]

With --team, the memory is on a team's server, and the agent is connected with --server.

The CLIs must be on PATH, with Node 22 or later:

    npm install --prefix DIR @anthropic-ai/claude-code @openai/codex @google/gemini-cli \\
        @qwen-code/qwen-code opencode-ai @github/copilot
    export PATH=DIR/node_modules/.bin:$PATH

OpenCode 2 (@opencode/cli) must be there as `opencode2`.

Needs Linux and `unshare`, as capture_prompt.py does. No account is used, and no network.
Exit status: 0 all is as expected, 1 a check failed or a CLI is missing, 2 bad usage.
"""

import json
import re
import shutil
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from approvals import approved
from capture_prompt import first_request
from command_line import Table, parse_with_agents, parser_for, version
from conversation import Conversation
from fixture import FILLER, PINNED, PLAIN, Fixture
from mock_model import Request, render
from recipes import PROGRAMS
from sandbox import Session, isolate
from team_fixture import TeamFixture

TOOLS = ("index", "search", "read", "save", "patch", "feedback", "forget", "checkpoint")
CHECKS = ("tools", "index", "large index", "tool call", "after compaction", "checkpoint")
# These have no hook that tells an automatic compaction, or none that follows one.
WITHOUT_HOOK = {"gemini": CHECKS[4:], "copilot": CHECKS[4:5]}
LATER = "mango-later"


def check(agent: str, program: str, fixture: Fixture) -> dict[str, bool]:
    """The outcome of each check."""
    kind = agent.removesuffix("2")
    session = approved(Session(kind, program, fixture.home, fixture.project))
    if agent == "opencode2":  # its background server would go on calling the first mock
        session = replace(session, arguments=["--standalone"])
    small = first_request(session)
    fixture.overfill()
    talk = Conversation(agent, meanwhile=lambda: fixture.add(LATER, pinned=True))
    output = session.run(talk.answer, talk.is_over)
    # OpenCode 2 starts without waiting for a server, and announces its tools in the next request.
    offered = json.dumps(talk.second if agent == "opencode2" else small)
    outcomes = (
        all(re.search(rf'(recollate[_.-]+|"name": ")memory_{tool}', offered) for tool in TOOLS),
        _has_index(small, PINNED, PLAIN),
        _has_index(talk.first, PINNED, FILLER),
        talk.has_read,
        _has_index(talk.after_compaction, LATER, FILLER),
        bool(fixture.recollate("checkpoint", "list")["checkpoints"]),
    )
    results = dict(zip(CHECKS, outcomes, strict=True))
    if not all(ok or name in WITHOUT_HOOK.get(agent, ()) for name, ok in results.items()):
        print(f"The output of {agent} ended with:\n{output}", file=sys.stderr)
    return results


def _has_index(request: Request | None, pinned: str, other: str) -> bool:
    """From its first line to its last with nothing cut out, and the pin before the rest."""
    text = render(request or {})
    indexes = re.findall(r"Recollate memory:.*?memories in all", text, re.DOTALL)
    return any(
        0 < index.find(pinned) < index.find(other) and "truncated" not in index for index in indexes
    )


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--team", action="store_true", help="through a team's server")
    options = parse_with_agents(parser, PROGRAMS)
    isolate()
    table = Table("agent", "version", *CHECKS)
    has_failed = False
    for agent in options.agents:
        if (program := shutil.which(agent)) is None:
            table.row(agent, "missing")
            has_failed = True
            continue
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            make = TeamFixture if options.team else Fixture
            with closing(make(Path(folder).resolve(), agent.removesuffix("2"))) as fixture:
                results = check(agent, program, fixture)
        cells = [
            "yes" if ok else "no hook" if name in WITHOUT_HOOK.get(agent, ()) else "FAILED"
            for name, ok in results.items()
        ]
        has_failed |= "FAILED" in cells
        table.row(agent, version(program), *cells)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
