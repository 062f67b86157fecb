"""What loads, what does not and why, as a loader works it out."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from recollate.agents.agent import Machine
from recollate.files.disk import Unreadable, read_file, stands_for_a_file
from recollate.files.encoding import NotText, decode, legible
from recollate.files.paths import is_within


class Fate(StrEnum):
    """From best to worst."""

    LOADS = "loads"
    ON_DEMAND = "on demand"
    CUT_OFF = "cut off"
    NEVER = "never"


class Remedy(StrEnum):
    """A fix that Recollate can make itself."""

    POINT = "point"
    LIFT = "lift"
    PIN = "pin"
    IMPORT = "import"
    COPY_TEXT = "copy_text"
    MOVE_TEXT = "move_text"
    TAKE_ALONG = "take_along"
    SWITCH_ON = "switch_on"


@dataclass(frozen=True)
class Loaded:
    path: str
    text: str
    lost: str = ""  # what a limit cuts off after `text`
    tail: str = ""  # what loads after that, where the cut takes the middle
    cut: str = ""  # the limit, as in "past …"
    note: str = ""


@dataclass(frozen=True)
class Skipped:
    path: str
    cause: str
    fate: Fate = Fate.NEVER
    fix: str = ""
    remedy: Remedy | None = None
    into: str = ""  # the file that the remedy writes to
    pointer_line: int | None = None  # among the lines of the index that its agent counts


@dataclass(frozen=True)
class Meter:
    label: str
    used: int
    limit: int
    unit: str


@dataclass
class Context:
    machine: Machine
    cwd: str
    only: str | None = None  # the one file asked about, which spares looking for the others
    planned: Mapping[str, bytes | None] = field(default_factory=dict)  # by real path, over the disk
    loaded: list[Loaded] = field(default_factory=list)
    skipped: dict[str, Skipped] = field(default_factory=dict)
    meters: list[Meter] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)  # from a label to a web address
    seen: set[str] = field(default_factory=set)  # real paths that load, imports among them
    withheld: set[str] = field(default_factory=set)  # may load, but lie outside the repository

    @cached_property
    def git_root(self) -> str | None:
        return next((f for f in self.upward() if os.path.lexists(os.path.join(f, ".git"))), None)

    def upward(self, top: str | None = None) -> list[str]:
        """From the working folder to `top`, or to the top of the file system."""
        folders = [self.cwd]
        while folders[-1] not in (top, parent := os.path.dirname(folders[-1])):
            folders.append(parent)
        return folders

    def boundary_of(self, path: str) -> str | None:
        """The project that `path` lies in, and must not lead out of."""
        root = self.git_root if self.git_root != self.machine.home else None
        if root is None and not self._is_at_home:
            root = self.cwd
        return root if root and is_within(path, root) else None

    @cached_property
    def _is_at_home(self) -> bool:
        """In or above the home folder, or in an agent's own, where links are the user's."""
        home = os.path.realpath(self.machine.home)
        parent, name = os.path.split(self.cwd)
        is_agents = (parent == home and name[:1] == ".") or parent == os.path.join(home, ".config")
        return is_agents or is_within(home, self.cwd)

    def exists(self, path: str) -> bool:
        if self.planned and (real := os.path.realpath(path)) in self.planned:
            return self.planned[real] is not None
        return stands_for_a_file(path) and self.machine.allows(path)

    def read(self, path: str) -> str | None:
        """None when there is nothing to show."""
        if not self.exists(path):
            return None
        if (root := self.boundary_of(path)) and not is_within(os.path.realpath(path), root):
            self.skip(
                path,
                "It is a link that leads out of the repository. "
                "The agent may load it, but Recollate does not follow it.",
            )
            self.withheld.add(path)
            return None
        try:
            data = self.planned.get(os.path.realpath(path)) if self.planned else None
            return self._text(path, read_file(path) or b"" if data is None else data)
        except Unreadable as unreadable:
            self.skip(path, str(unreadable))
            return None

    def _text(self, path: str, data: bytes) -> str:
        """Agents read UTF-8 alone. Garbled as they get it, a secret would pass the scan unseen."""
        try:
            encoding = decode(data)[1]
        except NotText:
            text, form = legible(data), "is not plain text"
        else:
            if encoding.name == "utf-8":
                return data.decode("utf-8", "replace")
            text, form = data.decode(encoding.name, "replace"), f"is saved as {encoding.title}"
        note = f"{path} {form}, so the agent gets it garbled, and not as shown. Save it as UTF-8."
        if note not in self.notes:
            self.notes.append(note)
        return text

    def add(self, path: str, text: str, **more: str) -> None:
        self.seen.add(os.path.realpath(path))
        if text.strip() or more.get("lost"):
            self.loaded.append(Loaded(path, text, **more))

    def load(self, path: str, transform: Callable[[str], str] = str) -> bool:
        """A file that loads whole, and only once."""
        text = None if self.has(path) else self.read(path)
        if text is not None:
            self.add(path, transform(text))
        return text is not None

    def lists(self, path: str) -> bool:
        """Whether it loads as a file of its own, and not only as an import."""
        real = os.path.realpath(path)
        return any(os.path.realpath(each.path) == real for each in self.loaded)

    def has(self, path: str) -> bool:
        return os.path.realpath(path) in self.seen

    def skip(
        self, path: str, cause: str, fate: Fate = Fate.NEVER, fix: str = "", **more: Any
    ) -> None:
        """The first cause given for a file stands."""
        if self.exists(path):
            self.skipped.setdefault(path, Skipped(path, cause, fate, fix, **more))


@dataclass(frozen=True)
class Loader:
    kind: str
    title: str
    version: str  # that its rules were measured on
    own_check: str  # how to ask the agent itself
    load: Callable[[Context], None]
    reads_below: tuple[str, ...] = ()  # names that load once it works in their folder
    needs_restart: bool = True  # to see a change
