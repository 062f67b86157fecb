"""A launch agent, as launchd.plist(5) and launchctl(1) describe it."""

import os
import plistlib
import shlex
import time

from recollate.errors import Unavailable
from recollate.service.job import MARK, STOP_SECONDS, Job
from recollate.service.supervisor import Supervisor

_LABEL = "recollate"


class Launchd(Supervisor):
    program = ("launchctl",)

    @property
    def path(self) -> str:
        return os.path.join(self.machine.home, "Library", "LaunchAgents", f"{_LABEL}.plist")

    @property
    def log(self) -> str:
        return f"tail {shlex.quote(self._log_file)}"

    @property
    def _log_file(self) -> str:
        return os.path.join(self.machine.home, "Library", "Logs", "recollate.log")

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    @property
    def _target(self) -> str:
        return f"{self._domain}/{_LABEL}"

    def definition(self, job: Job) -> bytes:
        keys = {
            "Label": _LABEL,
            "ProgramArguments": job.command,
            "EnvironmentVariables": job.variables,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ExitTimeOut": STOP_SECONDS,
            "ProcessType": "Interactive",  # or its CPU and disk would be throttled
            "StandardOutPath": self._log_file,
            "StandardErrorPath": self._log_file,
        }
        return plistlib.dumps(keys).replace(b"\n", f"\n<!-- {MARK} -->\n".encode(), 1)

    def require_reachable(self) -> None:
        if objection := self._objection("print", self._domain):
            raise Unavailable(
                f"launchd has no desktop session for your user ({objection}). "
                "Log in at the Mac's own screen, and run this there."
            )

    def start(self) -> None:
        self.stop()
        os.makedirs(os.path.dirname(self._log_file), exist_ok=True)
        self._order("enable", self._target)
        self._order("bootstrap", self._domain, self.path)

    def stop(self) -> None:
        self._objection("bootout", self._target)  # it may return before the job has ended
        deadline = time.monotonic() + STOP_SECONDS + 5
        while self._objection("print", self._target) is None:
            if time.monotonic() > deadline:
                raise Unavailable(f"The service did not stop. See `{self.log}`.")
            time.sleep(0.2)
