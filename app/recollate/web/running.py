"""One console a data folder: its lock, and where a second command finds its address."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock

from recollate.curate.workspace import DEFAULT, Workspace
from recollate.errors import Unavailable
from recollate.files.locks import take
from recollate.team.sign_in import new_link_code
from recollate.web.public import PublicUrl, path_of

DEFAULT_PORT = 8765
ADDRESS_FILE = "console.json"
_START_SECONDS = 30
_PROBE_SECONDS = 0.2  # another command may hold the lock for an instant, to see if it is free


@dataclass(frozen=True)
class Address:
    url: str
    read_only: bool
    local: str = ""  # where it listens, which behind a proxy is not `url`

    @classmethod
    def read(cls, file: Path) -> "Address":
        return cls(**json.loads(file.read_bytes()))

    def of(self, workspace: Workspace) -> "Address":
        """From the server's address to the workspace's."""
        return replace(self, url=self.url + path_of(workspace.name))

    def sign_in_link(self, workspace: Workspace) -> str:
        return f"{self.url}/sign-in?code={new_link_code(workspace)}"


@contextmanager
def claim(workspace: Workspace) -> Iterator[bool]:
    """Whether this process is the console now. The lock ends with the process, however it ends."""
    lock = FileLock(_file(workspace, "console.lock"))
    if not take(lock, _PROBE_SECONDS):
        yield False
        return
    try:
        _forget_address(workspace)
        yield True
    finally:
        _forget_address(workspace)
        lock.release()


def publish(workspace: Workspace, address: Address) -> None:
    _file(workspace, ADDRESS_FILE).write_text(json.dumps(asdict(address)), encoding="utf-8")


def running_console(workspace: Workspace) -> Address | None:
    """Waits for one that is just starting."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with claim(workspace) as is_free:
            if is_free:
                return None
        try:
            return Address.read(_file(workspace, ADDRESS_FILE)).of(workspace)
        except (OSError, ValueError):
            continue
    raise Unavailable("A console is running, but has not said where. Stop it and start it again.")


def public_address(workspace: Workspace) -> str:
    """For links that are passed on: by RECOLLATE_URL, the running console, or the usual port."""
    if (public := PublicUrl.read()) is None and (running := running_console(workspace)):
        return running.url
    return f"{public or f'http://127.0.0.1:{DEFAULT_PORT}'}{path_of(workspace.name)}"


def _file(workspace: Workspace, name: str) -> Path:
    return workspace.folder.with_name(DEFAULT) / name


def _forget_address(workspace: Workspace) -> None:
    with suppress(OSError):  # also on a disk that has turned read-only
        _file(workspace, ADDRESS_FILE).unlink()
