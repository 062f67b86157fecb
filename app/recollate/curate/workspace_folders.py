"""Which workspaces a data folder holds, and which one a command means."""

import os
import re
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_data_path

from recollate.errors import Invalid, NotFound

DEFAULT = "default"
DATABASE = "recollate.db"
SCRATCH = "scratch"
NO_HOME = "no-home"  # what a team has for a home
_SIGNS_OF_USE = ("roster.json", "high-water.txt", "backups", "damaged", "memory")
# It names a folder on any system, where Windows keeps some for devices, and is part of an address.
_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,39}")

chosen_name: ContextVar[str] = ContextVar("workspace", default=DEFAULT)  # by --workspace


def data_folder() -> Path:
    chosen = os.environ.get("RECOLLATE_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("recollate", appauthor=False)


def is_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def checked_name(written: str) -> str:
    if not is_name(name := written.strip().lower()):
        raise Invalid(
            f"“{written[:60]}” cannot name a workspace. Use up to 40 of a-z, 0-9, - and _, "
            "start with a letter or digit, and avoid the names of Windows' devices."
        )
    return name


def workspace_folder(data: Path, name: str) -> Path:
    return data / "workspaces" / name


def exists(data: Path, name: str) -> bool:
    """The default one is made when it is first needed."""
    if name == DEFAULT or not is_name(name):
        return name == DEFAULT
    return os.path.isfile((folder := workspace_folder(data, name)) / DATABASE) or was_in_use(folder)


def was_in_use(folder: Path) -> bool:
    """Then a missing database is one that was lost."""
    return any(os.path.exists(folder / name) for name in _SIGNS_OF_USE)


def names_in(data: Path) -> list[str]:
    """The default one first."""
    found = {folder.name for folder in data.glob("workspaces/*")} - {DEFAULT}
    return [DEFAULT, *sorted(name for name in found if exists(data, name))]


def existing_name(data: Path, written: str) -> str:
    if not exists(data, name := checked_name(written)):
        raise NotFound(
            f"There is no workspace “{name}”. `recollate workspace list` names those there are."
        )
    return name
