"""Adding and removing the folders that Recollate does not find by itself."""

import os
import time
from collections.abc import Sequence
from enum import StrEnum

from sqlmodel import Session, col, select

from recollate.agents.agent import Machine
from recollate.agents.dialect import INDEX_NAME
from recollate.agents.registry import SHARED
from recollate.curate.authors import Author
from recollate.curate.catching_up.discovery import discover, look_around
from recollate.curate.catching_up.survey import FOLDER_MISSING
from recollate.curate.roots import ROOTS
from recollate.curate.untrack import mark_files, untrack
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Forbidden, Invalid, NotFound
from recollate.files.disk import cause_of
from recollate.files.paths import is_markdown, is_storable, is_within
from recollate.store.scopes import scope_at, tracked_sources
from recollate.store.settings import announce
from recollate.store.tables import AddedFolder, Scope, Source, Status

_PROJECT_MARKERS = {
    *(".git", ".claude", "CLAUDE.md", "AGENTS.md", "memory-bank", "docs/project_notes"),
    *("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml"),
}


class FolderKind(StrEnum):
    PROJECT = "project"
    FOLDER = "folder"  # of memory files


def add_folder(workspace: Workspace, path: str, kind: FolderKind | None = None) -> Scope:
    """Its files are indexed by the next catch-up."""
    workspace.require_writable()
    _require_in_roots(workspace.machine, os.path.expanduser(_checked(path)))
    folder = _existing_folder(path)
    is_project = (kind or guess_kind(folder)) == FolderKind.PROJECT
    discover(workspace)
    with workspace.locked():
        with workspace.writing() as session:
            whole = (s for s in tracked_sources(session) if s.patterns is None)
            around = [source for source in whole if is_within(folder, source.real_path)]
            if around and not is_project:
                return session.get_one(Scope, around[0].scope_id)
            if not is_project and is_within(str(workspace.folder), folder):
                raise Invalid(f"{folder} holds Recollate's own data. Add a folder inside it.")
            session.merge(AddedFolder(path=folder, is_project=is_project))
        discover(workspace, baseline=time.time())
    with workspace.reading() as session:
        scope = scope_at(session, folder)
    assert scope is not None
    return scope


def looks_like_project(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, marker)) for marker in _PROJECT_MARKERS)


def guess_kind(folder: str) -> FolderKind:
    if os.path.exists(os.path.join(folder, INDEX_NAME)):
        return FolderKind.FOLDER
    if looks_like_project(folder):
        return FolderKind.PROJECT
    inside = (os.path.join(folder, name) for name in os.listdir(folder))
    near = [folder, *(path for path in inside if os.path.isdir(path) and os.access(path, os.R_OK))]
    notes = (name for each in near for name in os.listdir(each) if name.lower() != "readme.md")
    return FolderKind.FOLDER if any(map(is_markdown, notes)) else FolderKind.PROJECT


def added_folders(session: Session) -> Sequence[AddedFolder]:
    return session.exec(select(AddedFolder).order_by(col(AddedFolder.path))).all()


def remove_folder(workspace: Workspace, author: Author, path: str) -> None:
    """Its files are left as they are, and its history is kept for when it is added again."""
    workspace.require_writable()
    with workspace.writing() as session:
        added = session.get(AddedFolder, os.path.realpath(os.path.expanduser(_checked(path))))
        if added is None:
            raise NotFound(f"{path} is not among the folders that were added.")
        machine = workspace.machine_in(session)
        before = {place.path for place in look_around(session, machine).places}
        session.delete(added)
        gone = before - {place.path for place in look_around(session, machine).places}
        for source in tracked_sources(session):
            if source.path in gone and source.dialect != SHARED.key:
                untrack(workspace, session, author, source)
        announce(session)


def accept_missing_folder(workspace: Workspace, author: Author, source_id: int) -> None:
    """For a folder that is gone for good: its memories become missing, and can be restored."""
    workspace.require_writable()
    with workspace.writing() as session:
        source = session.get(Source, source_id)
        if source is None or source.problem != FOLDER_MISSING or os.path.exists(source.path):
            raise Conflict("That folder is not missing.")
        source.problem = None
        mark_files(workspace, session, author, source, Status.MISSING)


def _require_in_roots(machine: Machine, path: str) -> None:
    """Asked first, so that the answer does not tell what else is on the server."""
    if not machine.allows(path):
        roots = f"They are: {', '.join(machine.roots)}." if machine.roots else "It has none yet."
        raise Forbidden(
            f"A team's sources must lie in its roots. {roots} The server's operator sets them, "
            f"with RECOLLATE_ROOTS or `recollate settings set {ROOTS}`."
        )


def _checked(path: str) -> str:
    if not path.strip() or "\0" in path or not is_storable(path):
        raise Invalid("Give the path of a folder.")
    return path


def _existing_folder(path: str) -> str:
    folder = os.path.realpath(os.path.expanduser(_checked(path)))
    try:
        os.listdir(folder)
    except FileNotFoundError:
        raise NotFound(f"There is no folder {folder}.") from None
    except OSError as error:
        raise Invalid(f"{folder} cannot be read as a folder: {cause_of(error)}.") from None
    return folder
