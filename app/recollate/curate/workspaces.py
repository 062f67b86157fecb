"""Adding, opening and removing workspaces."""

import time
from contextlib import suppress
from pathlib import Path

from recollate.curate.workspace import Workspace
from recollate.curate.workspace_folders import (
    DEFAULT,
    checked_name,
    chosen_name,
    data_folder,
    existing_name,
    exists,
    names_in,
    workspace_folder,
)
from recollate.curate.writing.lock import WriteLock
from recollate.errors import Conflict, Invalid, Unavailable
from recollate.files.disk import cause_of


def add_workspace(data: Path, written: str) -> Workspace:
    if exists(data, name := checked_name(written)):
        raise Conflict(f"There is a workspace “{name}” already.")
    return Workspace(data, name=name)


def open_to_serve(read_only: bool) -> Workspace:
    """The one that the command named. A damaged default must not keep the others from starting."""
    try:
        return Workspace(read_only=read_only)
    except Unavailable:
        for name in names_in(data_folder())[1:] if chosen_name.get() == DEFAULT else ():
            with suppress(Unavailable):
                return Workspace(name=name, read_only=read_only)
        raise


def remove_workspace(data: Path, written: str) -> Path:
    """Where its folder now lies. The database is not opened, so a damaged one can leave too."""
    if (name := existing_name(data, written)) == DEFAULT:
        raise Invalid("The default workspace cannot be removed.")
    folder = workspace_folder(data, name)
    try:
        (removed := data / "removed").mkdir(0o700, exist_ok=True)
        with WriteLock(folder).held():
            return folder.rename(_free_place(removed, f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"))
    except OSError as error:
        raise Unavailable(
            f"{folder} cannot be moved aside: {cause_of(error)}. Nothing was removed."
        ) from None


def _free_place(folder: Path, name: str) -> Path:
    place, number = folder / name, 1
    while place.exists():
        number += 1
        place = folder / f"{name}-{number}"
    return place
