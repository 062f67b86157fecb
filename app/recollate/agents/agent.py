"""What a module under `agents/` tells the rest of Recollate."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from recollate.agents.dialect import Dialect
from recollate.files.git import Checkout, checkout_above
from recollate.files.paths import is_storable, is_within


@dataclass(frozen=True)
class Machine:
    """Where agents keep their folders."""

    home: str
    variables: Mapping[str, str] = field(default_factory=dict)
    is_searched: bool = True  # else only what is added, or lies in `roots`, becomes a source
    roots: tuple[str, ...] | None = None  # on a team's server, nothing outside them is read
    barred: str | None = None  # nor anything in this folder

    def root_of(self, path: str) -> str | None:
        real = os.path.realpath(path)
        if self.barred and is_within(real, self.barred):
            return None
        return next((root for root in self.roots or () if is_within(real, root)), None)

    def allows(self, path: str) -> bool:
        return self.roots is None or self.root_of(path) is not None

    @classmethod
    def current(cls) -> "Machine":
        return cls(os.path.expanduser("~"), os.environ)

    @property
    def is_current(self) -> bool:
        return self.variables is os.environ

    def folder(self, variable: str, *default: str) -> str:
        """The one that a variable names, else `default` under the home folder."""
        chosen = self.variables.get(variable) or os.path.join(self.home, *default)
        return os.path.abspath(self.expanded(chosen))

    def is_set(self, variable: str) -> bool:
        return self.variables.get(variable, "").lower() in ("1", "true", "yes", "on")

    def expanded(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path.startswith(("~/", "~\\")) else path

    def shortened(self, path: str) -> str:
        return "~" + path[len(self.home) :] if is_within(path, self.home) else path


@dataclass(frozen=True)
class Project:
    """A folder in which an agent has worked."""

    folder: str
    checkout: Checkout | None

    @classmethod
    def at(cls, folder: str) -> "Project":
        return cls.at_real(os.path.realpath(folder))

    @classmethod
    def at_real(cls, real: str) -> "Project":
        """For a path that is known to be real."""
        return cls(real, checkout_above(real) if os.path.isdir(real) else None)

    @property
    def main_root(self) -> str:
        return self.checkout.main_root if self.checkout else self.folder

    @property
    def tree_root(self) -> str:
        return self.checkout.root if self.checkout else self.folder

    def labelled(self, label: str, folder: str | None = None) -> str:
        """A source's label, with the name of its worktree or sub-folder."""
        folder = folder or self.folder
        return label if folder == self.main_root else f"{label} in {os.path.basename(folder)}"


@dataclass(frozen=True)
class UnknownProject:
    """The owner of an agent's folder, when its path cannot be told."""

    folder: str
    name: str

    @classmethod
    def of(cls, folder: str, possible_roots: Iterable[str] = ()) -> "UnknownProject":
        """For a memory folder whose parent the agent has named after a project."""
        parent = os.path.basename(os.path.dirname(folder))
        return cls(folder, " or ".join(sorted(possible_roots)) or f"Unknown project ({parent})")


class Preference(IntEnum):
    ADDED_FOLDER = 0
    AGENT = 1
    SHARED_STORE = 2
    FURTHER_AGENT = 3  # its agent loads it, but new memories go there only if asked


@dataclass(frozen=True)
class Place:
    """A folder in which memory may lie."""

    path: str
    dialect: Dialect
    label: str
    audience: str  # which agents see it, as a sentence
    owner: Project | UnknownProject | None  # None is user-wide
    boundary: str | None = None
    # With one, it is offered as a home for new memories even before the folder exists.
    preference: Preference | None = None
    is_ready: bool = False  # it is a source before the folder exists, though no such home
    patterns: tuple[str, ...] | None = None  # of the files in it that count, if not all do
    is_borrowed: bool = False  # only a project's own settings name it


class Agent:
    dialects: Sequence[Dialect] = ()
    project_settings: Sequence[str] = ()  # the names in a folder that `named_instructions` reads

    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        """Folders that the agent has worked in. Adds what it could not read to `problems`."""
        return []

    def places(self, machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
        """Where its memory may lie. The folders need not exist."""
        yield from ()

    def landmarks(self, machine: Machine, projects: Sequence[Project]) -> Iterator[str]:
        """Files and folders whose change can bring a new place."""
        yield from ()

    def own_instructions(self, machine: Machine) -> Iterator[tuple[str, str, Sequence[str]]]:
        """Its title, a folder of the user's, and globs for the instruction files in that."""
        yield from ()

    def named_instructions(self, machine: Machine, folder: str) -> list[str]:
        """Globs for the instruction files that its settings add in a project's folder."""
        return []


def in_project(
    project: Project, relative: str, dialect: Dialect, label: str, audience: str
) -> Place:
    path = os.path.join(project.folder, relative.replace("/", os.sep))
    return Place(
        path, dialect, project.labelled(label), audience, project, boundary=project.tree_root
    )


def subfolders(folder: str) -> list[str]:
    """Names, sorted. Empty when the folder is absent."""
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if _is_folder(entry)]
    except OSError:
        return []
    return sorted(name for name in names if is_storable(name) and not name.startswith("."))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """`is_dir` alone raises on a link that loops, which would hide every other folder."""
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
