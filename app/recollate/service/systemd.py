"""A user unit, as systemd.service(5) and systemd.syntax(7) describe it."""

import os

from recollate.errors import Unavailable
from recollate.service.job import MARK, STOP_SECONDS, Job
from recollate.service.supervisor import BY_HAND, Supervisor

_UNIT = "recollate.service"
# systemd takes no quote or backslash in a program's own path, and no `$` safely: a shell passes
# it on as an argument instead.
_EXEC = ("/bin/sh", "-c", 'exec "$@"', "recollate")
_TEXT = """\
# {mark}
# Put changes of your own in `systemctl --user edit recollate`.
[Unit]
Description=Recollate, the console for coding agents' memory

[Service]
ExecStart={command}
{variables}
Restart=on-failure
RestartSec=10
# The console ends its own children.
KillMode=mixed
TimeoutStopSec={stop_seconds}
SyslogIdentifier=recollate

[Install]
WantedBy=default.target
"""


class Systemd(Supervisor):
    program = ("systemctl", "--user")

    @property
    def path(self) -> str:
        config = self.machine.folder("XDG_CONFIG_HOME", ".config")
        return os.path.join(config, "systemd", "user", _UNIT)

    @property
    def log(self) -> str:
        return "journalctl --user --unit recollate"

    def definition(self, job: Job) -> bytes:
        # `$` names a variable in a command line, but not in Environment=.
        words = (_quoted(word).replace("$", "$$") for word in (*_EXEC, *job.command))
        lines = (f"Environment={_quoted('='.join(pair))}" for pair in job.variables.items())
        return _TEXT.format(
            mark=MARK,
            command=" ".join(words),
            variables="\n".join(lines),
            stop_seconds=STOP_SECONDS,
        ).encode()

    def require_reachable(self) -> None:
        if objection := self._objection("show-environment"):
            raise Unavailable(
                f"No systemd runs for your user here ({objection}), as is usual in a container, "
                f"after `su`, and in WSL without systemd. {BY_HAND}"
            )

    def start(self) -> None:
        self._order("daemon-reload")
        self._order("enable", self.path)  # by path, since systemd may not share XDG_CONFIG_HOME
        self._order("restart", _UNIT)

    def stop(self) -> None:
        self._objection("stop", _UNIT)  # it objects to a unit that it never loaded
        if self._objection("is-active", "--quiet", _UNIT) is None:
            raise Unavailable(f"The service did not stop. See `{self.log}`.")
        self._objection("disable", _UNIT)

    def forget(self) -> None:
        self._order("daemon-reload")


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
