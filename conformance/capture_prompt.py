#!/usr/bin/env python3
"""Print the text of the first model request that a real agent CLI sends.

    capture_prompt.py AGENT --home DIR --cwd DIR [--bin PATH]

The CLI runs in a fresh network namespace that has only loopback, with an
emptied environment, a dummy API key and a mock model server. The mock records
the first main-conversation request; the CLI is then stopped. Side requests
(titles, memory recall) are refused; tool schemas are left out of the text.

Needs Linux, util-linux `unshare`, and root or unprivileged user namespaces.
The file system is NOT isolated: the CLI writes state under --home and runs any
hooks or MCP servers that the fixture configures. Use throw-away folders, and
keep them clear of stray instruction files in their parent folders.

Exit status: 0 captured, 1 no request was seen, 2 bad usage.
"""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

from command_line import parser_for
from mock_model import Request, offers_tools, render
from recipes import AGENTS, PROMPT
from sandbox import Session, isolate


def first_request(session: Session) -> Request | None:
    captured: list[Request] = []

    def record(request: Request) -> None:
        if offers_tools(request) and PROMPT in render(request):
            captured.append(request)

    output = session.run(record, is_done=lambda: bool(captured))
    if not captured:
        print(f"{session.agent} sent no model request. Its output:\n{output}", file=sys.stderr)
        return None
    return captured[0]


def parse_args() -> argparse.Namespace:
    parser = parser_for(__doc__)
    add = parser.add_argument
    add("agent", choices=AGENTS)
    add("--home", type=Path, required=True, help="throw-away HOME folder")
    add("--cwd", type=Path, required=True, help="folder the session starts in")
    add("--bin", help="the CLI; its folder is put first on PATH (default: AGENT on PATH)")
    add("--env", action="append", default=[], metavar="NAME=VALUE", help="extra variable")
    add("--arg", action="append", default=[], help="extra CLI argument, as --arg=VALUE")
    add("--json", action="store_true", help="print the whole request body instead")
    add("--timeout", type=float, default=90, help="seconds to wait (default: 90)")
    args = parser.parse_args()
    args.home, args.cwd = args.home.absolute(), args.cwd.absolute()
    found = shutil.which(args.bin or args.agent)
    if found is None or shutil.which("unshare") is None:
        parser.error(f"both unshare and {args.bin or args.agent} must be installed")
    args.bin = os.path.abspath(found)
    if not (args.home.is_dir() and args.cwd.is_dir()):
        parser.error("--home and --cwd must be existing folders")
    if args.home.resolve() == Path.home().resolve():
        parser.error("--home must not be your real home folder")
    if any("=" not in item for item in args.env):
        parser.error("--env takes NAME=VALUE")
    return args


def main() -> int:
    args = parse_args()
    isolate()
    variables = dict(item.split("=", 1) for item in args.env)
    request = first_request(
        Session(args.agent, args.bin, args.home, args.cwd, args.arg, variables, args.timeout)
    )
    if request is None:
        return 1
    output = json.dumps(request, indent=2) if args.json else render(request)
    sys.stdout.buffer.write(output.encode("utf-8", "backslashreplace") + b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
