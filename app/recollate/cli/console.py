"""The commands that run the console, or lead to the one that is running."""

import logging
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recollate import logs
from recollate.cli.greeting import greet_one_person, greet_without_link
from recollate.cli.options import AsJson
from recollate.cli.plumbing import say_json, tell_of_recovery
from recollate.cli.stopping import until_stopped
from recollate.cli.terminal import say
from recollate.errors import Forbidden, Unavailable

if TYPE_CHECKING:
    from recollate.curate.workspace import Workspace
    from recollate.web.public import PublicUrl
    from recollate.web.running import Address

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help="By default 8765, or a free one if that is taken."),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the sign-in link.")]
ReadOnly = Annotated[bool, typer.Option("--read-only", help="Refuse every change.")]
Team = Annotated[
    bool,
    typer.Option(
        "--team", envvar="RECOLLATE_TEAM", help="Serve a team, with accounts. There is no way back."
    ),
]
Url = Annotated[
    str | None,
    typer.Option(
        "--url", envvar="RECOLLATE_URL", metavar="URL", help="The address behind a proxy."
    ),
]
Service = Annotated[
    bool,
    typer.Option(
        "--service", help="Print no sign-in link. If a console is running, take over when it stops."
    ),
]

log = logging.getLogger(__name__)

_TAKE_OVER_SECONDS = 1
_LOOPBACK = "127.0.0.1"
_LONG_INDEX_FILES = 1_000


def serve(
    host: Host = _LOOPBACK,
    port: Port = None,
    no_browser: NoBrowser = False,
    read_only: ReadOnly = False,
    team: Team = False,
    service: Service = False,
    url: Url = None,
    as_json: AsJson = False,
) -> None:
    """Run the console, or open the one that is running."""
    with until_stopped():
        from recollate.curate.workspaces import open_to_serve
        from recollate.team.founding import found_team
        from recollate.web.public import PublicUrl

        public = PublicUrl.read(url)
        with closing(open_to_serve(read_only)) as workspace:
            if not workspace.is_team:  # whose log holds fixed words only
                tell_of_recovery(workspace)
            if team:
                found_team(workspace)  # also if the console is running already
            _run_or_join(
                workspace,
                host,
                port,
                no_browser=no_browser,
                as_json=as_json,
                is_service=service,
                public=public,
                for_teams=team,
            )


def link(as_json: AsJson = False) -> None:
    """Print a fresh sign-in link to the running console."""
    from recollate.curate.workspace import Workspace
    from recollate.web.running import running_console

    with closing(Workspace()) as workspace:
        tell_of_recovery(workspace)
        if workspace.is_team:
            raise Forbidden(
                "In a team, people sign in with a password. "
                "`recollate user reset NAME` prints a link that sets a new one."
            )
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
        until_stopped(),
        tempfile.TemporaryDirectory(prefix="recollate-demo-", ignore_cleanup_errors=True) as folder,
        closing(build_demo(Path(folder))) as workspace,
    ):
        _run_or_join(workspace, host, port, no_browser=no_browser, as_json=as_json)


def _run_or_join(
    workspace: "Workspace",
    host: str,
    port: int | None,
    *,
    no_browser: bool,
    as_json: bool,
    is_service: bool = False,
    public: "PublicUrl | None" = None,
    for_teams: bool = False,
) -> None:
    from recollate.web.running import claim, running_console

    def announce(address: "Address", state: str = "running") -> None:
        if is_service or workspace.is_team:
            greet_without_link(workspace, address, state, as_json=as_json)
        else:
            greet_one_person(workspace, address, state, no_browser=no_browser, as_json=as_json)

    while True:
        with claim(workspace) as is_ours:
            if is_ours:
                return _run(workspace, host, port, announce, public, for_teams)
        if not is_service:
            break
        time.sleep(_TAKE_OVER_SECONDS)
    address = running_console(workspace)
    if address is None:
        raise Unavailable("The console that was running has just stopped. Run this again.")
    if workspace.read_only and not address.read_only:
        raise Unavailable(f"A console that can write is running at {address.url}. Stop it first.")
    state = "already running, read-only" if address.read_only else "already running"
    return announce(address, state)


def _run(
    workspace: "Workspace",
    host: str,
    port: int | None,
    announce: Callable[["Address"], None],
    public: "PublicUrl | None",
    for_teams: bool,
) -> None:
    from importlib.metadata import version

    from recollate.mcp.loading import deferring_models, loading_for_good

    with loading_for_good():
        with deferring_models():  # its own serve only to describe the API
            import fastapi  # noqa: F401
        from recollate.web.server import run

    def on_ready(address: "Address") -> None:
        known = logs.facts(version=version("recollate"), url=address.url, team=workspace.is_team)
        log.info("Started", extra=known)
        announce(address)

    logs.start()
    with suppress(KeyboardInterrupt):
        run(workspace, host, port, on_ready, _print_progress, public=public, for_teams=for_teams)
    log.info("Stopped")


def _print_progress(done: int, total: int) -> None:
    if total < _LONG_INDEX_FILES:
        return
    if sys.stderr.isatty() and logs.is_plain():
        end = "\r" if done < total else "\n"
        print(f"Indexed {done:,} of {total:,} files", end=end, file=sys.stderr, flush=True)
    else:
        log.info("Indexing", extra=logs.facts(done=done, total=total))
