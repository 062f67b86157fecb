"""Starting the programs that are measured, and reading what they and their children use."""

import os
import subprocess
import sys
import sysconfig
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from bench.rows import require

Command = Sequence[str | Path]

RECOLLATE = os.path.join(sysconfig.get_path("scripts"), "recollate")
_SAMPLE_SECONDS = 0.05


class Ended(NamedTuple):
    seconds: float  # from start to exit
    output: str
    errors: str
    megabytes: float


def environment(home: Path, **more: str) -> dict[str, str]:
    """With nothing that leads to the user's own memory, data or settings."""
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(home), **more}


def program(
    name: str, *arguments: str | Path, python: str | Path = sys.executable
) -> list[str | Path]:
    return [python, "-P", Path(__file__).parent / "programs" / f"{name}.py", *arguments]


def timed(command: Command, variables: Mapping[str, str], given: str = "") -> Ended:
    pipe, started = subprocess.PIPE, time.perf_counter()
    with (
        subprocess.Popen(
            command, env=variables, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8"
        ) as process,
        Peak(process.pid) as peak,
    ):
        output, errors = process.communicate(given)
        seconds = time.perf_counter() - started
    said = (errors or output)[-2_000:]
    named = " ".join(map(str, command))
    require(process.returncode == 0, f"{named} ended with {process.returncode}. {said}")
    return Ended(seconds, output, errors, peak.megabytes)


class Peak:
    """The most that a process and its living children held, each at its own high-water mark."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._pid = pid
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _sample(self) -> None:
        is_last, earlier = False, 0.0
        while not is_last:
            is_last = self._stop.wait(_SAMPLE_SECONDS)
            own, *children = _megabytes_each(self._pid, "VmHWM") or [0.0]
            # Twice in a row: until its exec, a child shows its parent's memory as its own.
            self.megabytes = max(self.megabytes, own + min(earlier, sum(children)))
            earlier = sum(children)


def megabytes(pid: int) -> float:
    """Resident, with children."""
    return sum(_megabytes_each(pid, "VmRSS"))


def _megabytes_each(pid: int, field: str) -> list[float]:
    lines = (line for text in _of_family(pid, "status") for line in text.splitlines())
    return [int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(field)]


def cpu_seconds(pid: int) -> float:
    """With children, living or ended."""
    ticks = (
        each for text in _of_family(pid, "stat") for each in text.split(")")[-1].split()[11:15]
    )
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def is_at_rest(pid: int) -> bool:
    """Takes half a second to tell."""
    before = cpu_seconds(pid)
    time.sleep(0.5)
    return cpu_seconds(pid) - before < 0.1


def _of_family(pid: int, name: str) -> Iterator[str]:
    with suppress(OSError):  # it has just ended
        yield Path(f"/proc/{pid}/{name}").read_text(encoding="utf-8")
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                for child in (task / "children").read_text(encoding="ascii").split():
                    yield from _of_family(int(child), name)
