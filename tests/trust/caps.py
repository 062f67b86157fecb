"""Caps on a child's memory and CPU time. Past them it dies, so no test here needs a clock."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces both caps")
# Else each thread reserves 64 MB of addresses, which the cap counts.
ONE_ARENA = {"MALLOC_ARENA_MAX": "1"}
ROOT = Path(__file__).parents[2]


def run_capped(*arguments, seconds, megabytes, **options):
    """Runs Python."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env={**os.environ, **ONE_ARENA, "PYTHONPATH": str(ROOT)},
        preexec_fn=cap,
        capture_output=True,
        text=True,
        check=False,
        **{"stdin": subprocess.DEVNULL, **options},
    )


def cap_from_now(pid, *, seconds, megabytes):
    """So much more than a running process has used."""
    status = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    used = (int(status[11]) + int(status[12])) // os.sysconf("SC_CLK_TCK") + 1
    resource.prlimit(pid, resource.RLIMIT_CPU, (used + seconds,) * 2)
    resource.prlimit(pid, resource.RLIMIT_AS, (int(status[20]) + (megabytes << 20),) * 2)
