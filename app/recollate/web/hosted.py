"""One workspace as the server runs it: its application, its watcher and its rules."""

import logging
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from fastapi import FastAPI

from recollate import logs
from recollate.curate.catching_up.survey import Progress
from recollate.curate.catching_up.watcher import Watcher
from recollate.curate.safekeeping.upkeep import Upkeep
from recollate.curate.workspace import Workspace
from recollate.suggest.background import Checker
from recollate.team.first_owner import first_owner_command, lacks_owner
from recollate.team.founding import found_team
from recollate.web.app import create_app
from recollate.web.public import PublicUrl

log = logging.getLogger(__name__)

STAND_IN = "(unknown)"  # no workspace can have this name
# A usual first index gets a head start, so that the first page is already whole.
_USUAL_FILES = 1_000
_HEAD_START_SECONDS = 3.0


@dataclass(frozen=True)
class Serving:
    """What holds for every workspace of one server."""

    hosts: Collection[str]
    public: PublicUrl | None = None
    for_teams: bool = False
    on_progress: Progress | None = None


@dataclass(frozen=True)
class Hosted:
    workspace: Workspace
    app: FastAPI
    stop: Callable[[], None]  # may be called twice


def host(
    workspace: Workspace, serving: Serving, neighbours: Callable[[], Sequence[Workspace]]
) -> Hosted:
    with ExitStack() as running:
        running.callback(workspace.close)
        if serving.for_teams:
            found_team(workspace)  # before the watcher can discover the operator's own memory
        if workspace.is_team:
            _log_as_a_team(workspace)
        checker = Checker(workspace)
        watcher = Watcher(workspace, serving.on_progress, when_idle=checker.wake)
        app = create_app(workspace, watcher, serving.hosts, checker, serving.public)
        app.state.neighbours = neighbours
        for job in (checker, watcher, app.state.tidy, Upkeep(workspace.file)):
            job.start()
            running.callback(job.stop)
        _give_head_start(watcher)
        return Hosted(workspace, app, running.pop_all().close)


def host_stand_in(serving: Serving, read_only: bool) -> Hosted:
    """A team of nobody. It answers for every unknown name, so that a real one cannot be told."""
    with ExitStack() as running:
        data = running.enter_context(tempfile.TemporaryDirectory(prefix="recollate-unknown-"))
        workspace = Workspace(Path(data), name=STAND_IN, read_only=read_only)
        running.callback(workspace.close)
        found_team(workspace)
        app = create_app(workspace, hosts=serving.hosts, public=serving.public)
        return Hosted(workspace, app, running.pop_all().close)


def _log_as_a_team(workspace: Workspace) -> None:
    logs.tell_everything()
    with workspace.reading() as session:
        if lacks_owner(session):
            mend = first_owner_command(workspace.name)
            log.warning("No owner yet", extra=logs.facts(workspace=workspace.name, run=mend))


def _give_head_start(watcher: Watcher) -> None:
    deadline = time.monotonic() + _HEAD_START_SECONDS
    while (busy := watcher.progress) and busy[1] <= _USUAL_FILES and time.monotonic() < deadline:
        time.sleep(0.02)
