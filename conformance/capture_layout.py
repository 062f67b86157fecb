"""Run a real CLI on a built layout, or take its prompt from an earlier run."""

import hashlib
import subprocess
import sys
from pathlib import Path

from layout import Layout

_CAPTURE = Path(__file__).with_name("capture_prompt.py")


def prompt(layout: Layout, release: str, cache: Path) -> str:
    """Raises CalledProcessError when the CLI sends no request."""
    drawn = repr((release, layout.cwd, layout.files, layout.links, layout.variables))
    digest = hashlib.sha256(drawn.encode()).hexdigest()[:12]
    kept = cache / f"{layout.agent}-{layout.seed}-{digest}.txt"
    if not kept.exists():
        places = ("--home", str(layout.home), "--cwd", str(layout.cwd))
        variables = (f"--env={name}={value}" for name, value in layout.variables.items())
        program = (layout.agent.removesuffix("2"), "--bin", layout.agent)  # opencode2 is opencode
        command = [sys.executable, str(_CAPTURE), *program, *places, *variables]
        kept.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return kept.read_bytes().decode()
