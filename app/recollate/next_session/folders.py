"""The folders that a page may ask about: known projects, and what lies in them."""

import os

from sqlmodel import Session, col, select

from recollate.errors import NotFound
from recollate.files.paths import is_storable, is_within
from recollate.store.scopes import path_alias
from recollate.store.tables import Alias


def known_folders(session: Session, scope_id: str | None = None) -> list[str]:
    """Each project's worktrees, and the sub-folders in which an agent has worked."""
    prefix = path_alias("")
    query = select(Alias.value).where(col(Alias.value).startswith(prefix))
    aliases = session.exec(query.where(Alias.scope_id == scope_id) if scope_id else query)
    return sorted(filter(os.path.isdir, (alias.removeprefix(prefix) for alias in aliases)))


def folder_within(known: list[str], project: str, below: str) -> str:
    path = os.path.join(project, below.strip().strip("/\\"))
    if project in known and "\0" not in path and is_storable(path):
        folder = os.path.realpath(path)
        if is_within(folder, project) and os.path.isdir(folder):
            return folder
    raise NotFound("That is not a folder in a known project.")
