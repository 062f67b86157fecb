"""Telling people that the database was damaged, and what was lost."""

import time
from contextlib import suppress
from dataclasses import replace

from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.store.safekeeping.backups import DAY_SECONDS
from recollate.store.safekeeping.recoveries import last_recovery, put_recovery


def news_for_a_command(workspace: Workspace) -> str | None:
    """For a day from the first telling, which may have gone to an agent or a script."""
    news = None
    with suppress(Refusal):
        with workspace.reading() as session:
            recovery = last_recovery(session)
        if recovery and abs(time.time() - (recovery.first_told or time.time())) < DAY_SECONDS:
            news = recovery.story
        if recovery and recovery.first_told is None:
            with workspace.locked(wait=False), workspace.writing() as session:
                if last_recovery(session) == recovery:
                    put_recovery(session, replace(recovery, first_told=time.time()))
    return news


def dismiss_news(workspace: Workspace) -> None:
    workspace.require_writable()
    with workspace.writing() as session:
        put_recovery(session, None)
