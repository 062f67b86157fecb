"""Running an agent CLI with no network but loopback, and an emptied environment."""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mock_model import Request, serving
from recipes import recipe
from wire import Reply

SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1
_INSIDE = "CONFORMANCE_IS_ISOLATED"


def isolate() -> None:
    """Starts this program again in fresh namespaces, with which all its descendants end."""
    if _INSIDE not in os.environ:
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        unshare = ["unshare", *user, "--net", "--pid", "--mount-proc", "--kill-child"]
        variables = {"PATH": os.environ.get("PATH", os.defpath), _INSIDE: "1"}
        os.execvpe("unshare", [*unshare, sys.executable, *sys.argv], variables)
    if os.getpid() != 1 or Path("/proc/net/route").read_text().count("\n") > 1:
        sys.exit("refusing to run outside a private network namespace")
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


@dataclass(frozen=True)
class Session:
    agent: str
    program: str
    home: Path
    cwd: Path
    arguments: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    timeout: float = 90

    def environment(self) -> dict[str, str]:
        (temporary := self.home / ".capture-tmp").mkdir(exist_ok=True)
        return {
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "PWD": str(self.cwd),
            "PATH": os.pathsep.join([str(Path(self.program).parent), os.environ["PATH"]]),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "DO_NOT_TRACK": "1",
        }

    def run(self, answer: Callable[[Request], Reply | None], is_done: Callable[[], bool]) -> str:
        """Until `is_done`, the CLI exits, or time runs out. Returns the end of its output."""
        environment = self.environment()
        log = Path(environment["TMPDIR"], "output.log")
        with serving(answer) as url, log.open("wb") as sink:
            arguments, variables = recipe(self.agent, url, self.home)
            child = subprocess.Popen(
                [self.program, *arguments, *self.arguments],
                cwd=self.cwd,
                env={**environment, **variables, **self.variables},
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                process_group=0,
            )
            deadline = time.monotonic() + self.timeout
            while not is_done() and child.poll() is None and time.monotonic() < deadline:
                time.sleep(0.05)
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        return log.read_text(errors="replace")[-2000:]
