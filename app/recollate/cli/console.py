"""The commands that run the console, or lead to the one that is running."""

import os
import signal
import sys
import tempfile
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import say_json
from recollate.cli.terminal import say
from recollate.errors import Unavailable

if TYPE_CHECKING:
    from recollate.curate.workspace import Workspace
    from recollate.web.running import Address

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help="By default 8765, or a free one if that is taken."),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the sign-in link.")]
ReadOnly = Annotated[bool, typer.Option("--read-only", help="Refuse every change.")]

_LOOPBACK = "127.0.0.1"
_LONG_INDEX_FILES = 1_000


def serve(
    host: Host = _LOOPBACK,
    port: Port = None,
    no_browser: NoBrowser = False,
    read_only: ReadOnly = False,
    as_json: AsJson = False,
) -> None:
    """Run the console, or open the one that is running."""
    from recollate.curate.workspace import Workspace

    with closing(Workspace(read_only=read_only)) as workspace:
        _run_or_join(workspace, host, port, no_browser=no_browser, as_json=as_json)


def link(as_json: AsJson = False) -> None:
    """Print a fresh sign-in link to the running console."""
    from recollate.curate.workspace import Workspace
    from recollate.web.running import running_console

    with closing(Workspace()) as workspace:
        address = running_console(workspace)
        if address is None:
            raise Unavailable("No console is running. Start one with `recollate`.")
        fresh = address.sign_in_link(workspace)
    if as_json:
        say_json({"url": address.url, "link": fresh})
    else:
        say(fresh)


def demo(
    host: Host = _LOOPBACK,
    port: Port = None,
    no_browser: NoBrowser = False,
    as_json: AsJson = False,
) -> None:
    """Run the console on made-up memory, in a temporary folder."""
    from recollate.demo.build import build_demo

    with (
        tempfile.TemporaryDirectory(prefix="recollate-demo-", ignore_cleanup_errors=True) as folder,
        closing(build_demo(Path(folder))) as workspace,
    ):
        _run_or_join(workspace, host, port, no_browser=no_browser, as_json=as_json)


def _run_or_join(
    workspace: "Workspace", host: str, port: int | None, *, no_browser: bool, as_json: bool
) -> None:
    from recollate.web.running import claim, running_console

    def announce(address: "Address", state: str = "running") -> None:
        fresh = address.sign_in_link(workspace)
        if as_json:
            say_json({"url": address.url, "link": fresh})
        else:
            say(f"Recollate is {state}. This link signs a browser in, once, within ten minutes:")
            say(f"\n  {fresh}\n")
        if not no_browser and _has_screen():
            # A link of its own, so that the printed one stays good.
            arguments = [address.sign_in_link(workspace)]
            threading.Thread(target=webbrowser.open, args=arguments).start()

    with claim(workspace) as is_ours:
        if is_ours:
            from recollate.web.server import run

            # As for Ctrl+C, so that the watcher stops and a demo's folder is removed.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                run(workspace, host, port, announce, _print_progress)
            return
    address = running_console(workspace)
    if address is None:
        raise Unavailable("The console that was running has just stopped. Run this again.")
    if workspace.read_only and not address.read_only:
        raise Unavailable(f"A console that can write is running at {address.url}. Stop it first.")
    announce(address, "already running" + ", read-only" * address.read_only)


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )


def _print_progress(done: int, total: int) -> None:
    if total < _LONG_INDEX_FILES:
        return
    end = "\r" if sys.stderr.isatty() and done < total else "\n"
    print(f"Indexed {done:,} of {total:,} files", end=end, file=sys.stderr, flush=True)
