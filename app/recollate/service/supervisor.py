"""What systemd and launchd have in common."""

import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from recollate.agents.agent import Machine
from recollate.errors import Unavailable
from recollate.files.disk import cause_of
from recollate.service.job import STOP_SECONDS, Job

BY_HAND = "Have your desktop run `recollate serve --service` at login instead."
_WAIT_SECONDS = 2 * STOP_SECONDS


@dataclass(frozen=True)
class Supervisor(ABC):
    machine: Machine
    program: ClassVar[tuple[str, ...]]

    @property
    @abstractmethod
    def path(self) -> str:
        """Of the file that defines the service."""

    @property
    @abstractmethod
    def log(self) -> str:
        """A command that shows the console's log."""

    @abstractmethod
    def definition(self, job: Job) -> bytes: ...

    @abstractmethod
    def require_reachable(self) -> None: ...

    @abstractmethod
    def start(self) -> None:
        """Now, anew if it is running, and at each login."""

    @abstractmethod
    def stop(self) -> None:
        """Now, and for good."""

    def forget(self) -> None:  # noqa: B027
        """Once the file is gone."""

    def _objection(self, *arguments: str) -> str | None:
        """None if the command succeeds."""
        try:
            done = subprocess.run(
                [*self.program, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_WAIT_SECONDS,
                check=False,
            )
        except FileNotFoundError:
            return f"{self.program[0]} is not installed"
        except OSError as error:
            return cause_of(error)
        except subprocess.TimeoutExpired:
            return f"no answer in {_WAIT_SECONDS} seconds"
        if done.returncode == 0:
            return None
        return " ".join(done.stderr.split()).rstrip(".") or f"status {done.returncode}"

    def _order(self, *arguments: str) -> None:
        if objection := self._objection(*arguments):
            raise Unavailable(f"`{' '.join(self.program)} {arguments[0]}` failed: {objection}.")
