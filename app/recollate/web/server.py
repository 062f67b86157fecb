"""Running the console: the socket and uvicorn."""

import asyncio
import errno
import gc
import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FrameType

import uvicorn

from recollate.curate.catching_up.survey import Progress
from recollate.curate.workspace import Workspace
from recollate.errors import Invalid, Unavailable
from recollate.files.disk import cause_of
from recollate.logs import facts
from recollate.web.gate import ALL_INTERFACES, allowed_hosts
from recollate.web.hosted import Serving
from recollate.web.hosting import Hosting
from recollate.web.public import PublicUrl, trusted_proxies
from recollate.web.running import DEFAULT_PORT, Address, publish
from recollate.web.site import Site, require_distinct_prefix
from recollate.web.threads import prepare_for_threads

log = logging.getLogger(__name__)

_TAKEN = (errno.EADDRINUSE, errno.EACCES)  # Windows says the second of a port that it has reserved


def run(
    workspace: Workspace,
    host: str,
    port: int | None,
    on_ready: Callable[[Address], None],
    on_progress: Progress | None = None,
    *,
    public: PublicUrl | None = None,
    for_teams: bool = False,
) -> None:
    """Serves this workspace and those beside it, until a signal ends it.

    With no `port`, a free one stands in if the default is taken, unless a proxy expects it there.
    """
    require_distinct_prefix(public)
    prepare_for_threads()
    gc.collect()
    gc.freeze()  # or a page would now and then wait for a walk through all that was imported
    proxies = trusted_proxies()
    listener = _listen(host, DEFAULT_PORT if port is None and public else port)
    local = f"http://{_in_url(host)}:{listener.getsockname()[1]}"
    address = Address(str(public or local), workspace.read_only, local)

    def announce() -> None:
        publish(workspace, address)
        on_ready(address.of(workspace))

    serving = Serving(allowed_hosts(host, public), public, for_teams, on_progress)
    hosting = Hosting(workspace, serving)
    try:
        _Server(hosting, proxies, announce).run([listener])
    finally:
        hosting.stop()


class _Server(uvicorn.Server):
    def __init__(self, hosting: Hosting, proxies: list[str], on_ready: Callable[[], None]) -> None:
        # No access log: addresses hold sign-in codes and search words.
        config = uvicorn.Config(
            Site(hosting),
            lifespan="off",  # each workspace's is run by `hosting`
            ws="none",
            forwarded_allow_ips=proxies,
            log_config=None,  # logs.py has set it up
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._hosting = hosting
        self._on_ready = on_ready
        self._signalled = asyncio.Event()
        self._wake: Callable[[], object] = lambda: None

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._hosting.start()
            self._on_ready()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, to see whether a signal has come."""
        self._wake = partial(asyncio.get_running_loop().call_soon_threadsafe, self._signalled.set)
        while not await self.on_tick(0):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._signalled.wait(), 1)  # the Date header's precision

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        await self._hosting.end_tasks()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._hosting.end_streams()  # which uvicorn would wait for
        super().handle_exit(sig, frame)
        with suppress(RuntimeError):  # its loop has ended
            self._wake()


def _in_url(host: str) -> str:
    if host in ALL_INTERFACES:
        return "127.0.0.1"
    return f"[{host}]" if ":" in host else host


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    wanted = DEFAULT_PORT if port is None else port
    try:
        listener = socket.create_server((host, wanted), family=family)
    except TypeError:  # what `bind` makes of a name that it cannot encode
        raise Invalid(f"“{host}” is no address. Choose another with --host.") from None
    except OSError as error:
        if port is None and error.errno in _TAKEN:
            log.warning(
                "The usual port is in use, so a free one is taken", extra=facts(port=wanted)
            )
            return _listen(host, 0)
        cause = cause_of(error).partition(" (while attempting")[0]
        raise Unavailable(
            f"Cannot listen on {host}, port {wanted}: {cause}. "
            "Choose another with --host or --port."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, an answer can lag by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
