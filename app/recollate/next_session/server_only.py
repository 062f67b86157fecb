"""Switching an agent's own memory off while a team's server holds it, and on again afterwards."""

import os
from collections.abc import Iterable
from contextlib import suppress

from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.next_session.auto_memory import set_auto_memory
from recollate.store.settings import get_setting, put_setting


def switch_off(workspace: Workspace, kind: str, folder: str) -> None:
    if set_auto_memory(workspace, kind, folder, on=False):
        _note(workspace, kind, {*_switched_off(workspace, kind), folder})


def switch_back_on(workspace: Workspace, kind: str) -> list[str]:
    """The folders in which that was done. One that refuses is tried again the next time."""
    folders, done = _switched_off(workspace, kind), []
    for folder in folders:
        with suppress(Refusal):
            set_auto_memory(workspace, kind, folder, on=True)
            done.append(folder)
    if folders:
        _note(workspace, kind, filter(os.path.isdir, set(folders) - set(done)))
    return done


def _switched_off(workspace: Workspace, kind: str) -> list[str]:
    with workspace.reading() as session:
        return list(get_setting(session, f"connect.switched-off.{kind}", []))


def _note(workspace: Workspace, kind: str, folders: Iterable[str]) -> None:
    with workspace.writing() as session:
        put_setting(session, f"connect.switched-off.{kind}", sorted(folders))
