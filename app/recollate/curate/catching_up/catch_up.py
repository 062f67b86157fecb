"""Catching up with the disk: every outside create, edit, rename and delete becomes a change."""

import time
from collections.abc import Collection, Sequence

from sqlmodel import Session

from recollate.curate.catching_up.bursts import QUIET_SECONDS, is_under_way
from recollate.curate.catching_up.discovery import discover
from recollate.curate.catching_up.survey import (
    Progress,
    Survey,
    lacks_only_signatures,
    survey,
    survey_of,
)
from recollate.curate.workspace import Workspace
from recollate.files.walk import Listing
from recollate.store.tables import Source

# Some editors move a file away and then write it anew.
_EDITOR_GAP_SECONDS = 0.15
_LONGEST_WAIT_SECONDS = 10  # for a checkout to end


def catch_up(workspace: Workspace, progress: Progress | None = None) -> Survey:
    """With new projects, and with every source."""
    discover(workspace)
    return catch_up_sources(workspace, None, progress)


def catch_up_sources(
    workspace: Workspace, source_ids: Collection[int] | None, progress: Progress | None = None
) -> Survey:
    workspace = workspace.whole
    result = _settled_survey(workspace, source_ids)
    if not result.is_clean:
        from recollate.curate.catching_up.taking_in import take_in

        take_in(workspace, result, progress)
    return result


def are_current(
    workspace: Workspace,
    session: Session,
    sources: Sequence[Source],
    listings: dict[int, Listing] | None = None,
) -> bool:
    """Whether catching them up would record nothing. `listings` is as for `survey_of`."""
    may_import = any(source.patterns is not None for source in sources)
    home = workspace.machine_in(session).home if may_import else ""
    tracked = [source for source in sources if source.tracked]
    return lacks_only_signatures(session, survey_of(session, home, tracked, listings))


def _settled_survey(workspace: Workspace, source_ids: Collection[int] | None) -> Survey:
    deadline, is_first = time.monotonic() + _LONGEST_WAIT_SECONDS, True
    while True:
        with workspace.reading() as session:
            result = survey(session, workspace.machine_in(session).home, source_ids)
            if source_ids is not None and lacks_only_signatures(session, result):
                result.suspects.clear()  # left to a look at everything
            is_busy = time.monotonic() < deadline and is_under_way(session, result)
        if not (is_busy or (result.vanished and is_first)):
            return result
        time.sleep(QUIET_SECONDS if is_busy else _EDITOR_GAP_SECONDS)
        is_first = False
