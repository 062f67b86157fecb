"""One console a workspace: its lock, and where a second command finds its address."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from filelock import FileLock, Timeout

from recollate.curate.workspace import Workspace
from recollate.errors import Unavailable
from recollate.team.sign_in import new_link_code

_START_SECONDS = 30
_PROBE_SECONDS = 0.2  # another command may hold the lock for an instant, to see if it is free


@dataclass(frozen=True)
class Address:
    url: str
    read_only: bool

    def sign_in_link(self, workspace: Workspace) -> str:
        return f"{self.url}/sign-in?code={new_link_code(workspace)}"


@contextmanager
def claim(workspace: Workspace) -> Iterator[bool]:
    """Whether this process is the console now. The lock ends with the process, however it ends."""
    lock = FileLock(workspace.folder / "console.lock")
    try:
        lock.acquire(_PROBE_SECONDS)
    except Timeout:
        yield False
        return
    try:
        _forget_address(workspace)
        yield True
    finally:
        _forget_address(workspace)
        lock.release()


def publish(workspace: Workspace, address: Address) -> None:
    (workspace.folder / "console.json").write_text(json.dumps(asdict(address)), encoding="utf-8")


def running_console(workspace: Workspace) -> Address | None:
    """Waits for one that is just starting."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with claim(workspace) as is_free:
            if is_free:
                return None
        try:
            return Address(**json.loads((workspace.folder / "console.json").read_bytes()))
        except (OSError, ValueError):
            continue
    raise Unavailable("A console is running, but has not said where. Stop it and start it again.")


def _forget_address(workspace: Workspace) -> None:
    (workspace.folder / "console.json").unlink(missing_ok=True)
