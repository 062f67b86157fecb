"""What the checks share as commands: choosing agents, their versions, and a table of results."""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence


def parser_for(description: str) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(description=description, formatter_class=formatter)


def parse_with_agents(parser: argparse.ArgumentParser, known: Sequence[str]) -> argparse.Namespace:
    """Its `agents` are those that were named, or else all."""
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"of {', '.join(known)}")
    options = parser.parse_args()
    if unknown := [agent for agent in options.agents if agent not in known]:
        parser.error(f"there is no agent {unknown[0]}; there are {', '.join(known)}")
    if not shutil.which("unshare"):
        parser.error("it needs unshare, to keep the agents off the network")
    options.agents = options.agents or known
    return options


def version(program: str) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        printed = subprocess.check_output(
            [program, "--version"],
            cwd=home,
            env={"HOME": home, "PATH": os.environ["PATH"]},
            stderr=subprocess.DEVNULL,
        )
    found = re.search(r"\d+\.\d+\.\d+", printed.decode())
    return found[0] if found else "unknown"


class Table:
    """In Markdown, printed a row at a time."""

    def __init__(self, *headings: str) -> None:
        self._widths = [max(len(heading), 9) for heading in headings]
        self.row(*headings)
        self.row(*["---"] * len(headings))

    def row(self, *cells: object) -> None:
        """A short one is filled up."""
        texts = [*map(str, cells), *[""] * (len(self._widths) - len(cells))]
        print("|", " | ".join(map(str.ljust, texts, self._widths)), "|", flush=True)
