"""Running the console: the socket, the watcher and uvicorn."""

import errno
import socket
import time
from collections.abc import Callable
from types import FrameType

import uvicorn
from fastapi import FastAPI

from recollate.curate.catch_up import Progress
from recollate.curate.watcher import Watcher
from recollate.curate.workspace import Workspace
from recollate.errors import Unavailable
from recollate.files.disk import cause_of
from recollate.suggest.background import Checker
from recollate.web.app import create_app
from recollate.web.gate import ALL_INTERFACES, allowed_hosts
from recollate.web.running import DEFAULT_PORT, Address, publish

# A usual first index gets a head start, so that the first page is already whole.
_USUAL_FILES = 1_000
_HEAD_START_SECONDS = 3.0


def run(
    workspace: Workspace,
    host: str,
    port: int | None,
    on_ready: Callable[[Address], None],
    on_progress: Progress | None = None,
) -> None:
    """Until a signal ends it. With no `port`, a free one stands in if the default is taken."""
    listener = _listen(host, port)
    shown = "127.0.0.1" if host in ALL_INTERFACES else f"[{host}]" if ":" in host else host
    address = Address(f"http://{shown}:{listener.getsockname()[1]}", workspace.read_only)
    checker = Checker(workspace)
    watcher = Watcher(workspace, on_progress, when_idle=checker.wake)
    app = create_app(workspace, watcher, allowed_hosts(host), checker)

    def announce() -> None:
        publish(workspace, address)
        on_ready(address)

    watcher.start()
    checker.start()
    app.state.tidy.start()
    try:
        deadline = time.monotonic() + _HEAD_START_SECONDS
        while (
            (busy := watcher.progress) and busy[1] <= _USUAL_FILES and time.monotonic() < deadline
        ):
            time.sleep(0.02)
        _Server(app, announce).run([listener])
    finally:
        app.state.tidy.stop()
        watcher.stop()
        checker.stop()


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, on_ready: Callable[[], None]) -> None:
        # No access log: addresses hold sign-in codes and search words.
        config = uvicorn.Config(
            app,
            log_config=None,  # logs.py has set it up
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._app = app
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._on_ready()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._app.state.is_stopping = True  # ends the event streams, which uvicorn would wait for
        super().handle_exit(sig, frame)


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, DEFAULT_PORT if port is None else port), family=family
        )
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(host, 0)
        raise Unavailable(
            f"Cannot listen on {host}, port {port or DEFAULT_PORT}: {cause_of(error)}. "
            "Choose another with --host or --port."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, an answer can lag by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
