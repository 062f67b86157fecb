"""Putting the service's file in place, and taking it away."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from recollate.agents.agent import Machine
from recollate.errors import Conflict, Refusal, Unavailable
from recollate.files import atomic
from recollate.files.disk import Unreadable, cause_of, read_file
from recollate.service.job import MARK, Job
from recollate.service.launchd import Launchd
from recollate.service.supervisor import BY_HAND, Supervisor
from recollate.service.systemd import Systemd

_SUPERVISORS = {"linux": Systemd, "darwin": Launchd}


def supervisor_of(machine: Machine, platform: str = sys.platform) -> Supervisor:
    if platform == "win32":
        raise Unavailable(
            "Recollate installs no service on Windows. In Task Scheduler, make a task that runs "
            "`recollate serve --service` when you log on."
        )
    if platform not in _SUPERVISORS:
        raise Unavailable(f"Recollate installs a service only with systemd or launchd. {BY_HAND}")
    return _SUPERVISORS[platform](machine)


def install(supervisor: Supervisor, job: Job) -> None:
    """If it cannot be started, the file is as it was."""
    write = atomic.Write(supervisor.path, _our_file(supervisor), supervisor.definition(job), 0o600)
    supervisor.require_reachable()
    with _naming_faults(supervisor.path):
        os.makedirs(os.path.dirname(supervisor.path), exist_ok=True)
        atomic.apply(write)
        try:
            supervisor.start()
        except (Refusal, OSError):
            with suppress(Refusal):
                supervisor.stop()
            atomic.apply(write.reversed())
            with suppress(Refusal):
                supervisor.forget() if write.before is None else supervisor.start()
            raise


def uninstall(supervisor: Supervisor) -> bool:
    """Whether there was a service."""
    before = _our_file(supervisor)
    if before is None:
        return False
    supervisor.require_reachable()
    supervisor.stop()
    with _naming_faults(supervisor.path), suppress(FileNotFoundError):
        os.unlink(supervisor.path)
    supervisor.forget()
    return True


def _our_file(supervisor: Supervisor) -> bytes | None:
    path = supervisor.path
    with suppress(Unreadable):
        if not os.path.lexists(path):
            return None
        if (data := read_file(path)) and MARK.encode() in b"".join(data.splitlines()[:2]):
            return data
    raise Conflict(f"{path} was not written by Recollate, so it is left alone. Move it away first.")


@contextmanager
def _naming_faults(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"{path} cannot be written: {cause_of(error)}.") from None
