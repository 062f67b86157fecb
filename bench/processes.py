"""Starting the programs that are measured."""

import os
import subprocess
import sysconfig
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

RECOLLATE = os.path.join(sysconfig.get_path("scripts"), "recollate")


def environment(home: Path, data: Path) -> dict[str, str]:
    """With nothing that leads to the user's own memory or data."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("CLAUDE_", "RECOLLATE_"))}
    return kept | {"HOME": str(home), "USERPROFILE": str(home), "RECOLLATE_HOME": str(data)}


def timed(
    command: Sequence[str | Path], variables: Mapping[str, str] | None = None
) -> tuple[float, bytes]:
    """Seconds from start to exit, and the output."""
    started = time.perf_counter()
    done = subprocess.run(
        command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace")
        raise SystemExit(f"{' '.join(map(str, command))} ended with {done.returncode}. {said}")
    return seconds, done.stdout
