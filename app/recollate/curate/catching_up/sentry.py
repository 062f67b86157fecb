"""Whether sources are as recorded. In a large folder, told by the few files that rang.

A hard link that is made elsewhere rings no bell, and nor does a write through it. That is seen at
the next look at every file.
"""

import os
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from sqlmodel import Session

from recollate.agents.registry import DIALECTS, SHARED
from recollate.curate.catching_up.catch_up import are_current
from recollate.curate.catching_up.survey import is_as_recorded, keys_at
from recollate.curate.workspace import Workspace
from recollate.files.bell import Bell
from recollate.files.disk import inode_of, signature_at
from recollate.files.paths import fold, is_storable
from recollate.files.walk import Listing, folded_names_in, has_other_names, look_at
from recollate.store.database import plain_rows
from recollate.store.tables import Source

TRUSTED_SECONDS = 30  # after a look at every file
MANY_FILES = 200  # fewer are not worth one of the user's few inotify instances
_MOMENT_SECONDS = 0.01
_PAST_SO_MANY = "SELECT 1 FROM memory WHERE source_id = ? AND status = 'normal' LIMIT 1 OFFSET ?"


@dataclass
class _Look:
    time: float
    grounds: object
    rung: set[str] = field(default_factory=set)  # the names since, that are not yet checked
    names: set[str] | None = None  # folded: all that lay there, and all that rang since


class Sentry:
    """One for each database that a process has open: see `sentry_of`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._looks: dict[int, _Look] = {}  # by source
        self._bell: Bell | None = None

    def is_quiet(self, workspace: Workspace, source: Source) -> bool:
        """Whether it is known, with no query and no wait for a walk, to be as recorded."""
        if source.id not in self._looks or not self._lock.acquire(timeout=_MOMENT_SECONDS):
            return False
        try:
            look = self._trusted_look(workspace, source)
            return look is not None and not look.rung
        finally:
            self._lock.release()

    def surely_lacks(self, workspace: Workspace, source: Source, path: str) -> bool:
        """Whether it is known that nothing lies there, in any letter case."""
        folder, name = os.path.split(path)
        with self._lock:
            is_heard = folder == source.path and source.id in self._looks
            if (look := self._trusted_look(workspace, source) if is_heard else None) is None:
                return False
            if look.names is None:
                look.names = folded_names_in(folder)
            return look.names is not None and fold(name) not in look.names

    def are_current(
        self,
        workspace: Workspace,
        session: Session,
        sources: Sequence[Source],
        listings: dict[int, Listing] | None = None,
    ) -> bool:
        """`listings` is given those of the sources that had to be walked and cannot be heard."""
        small, verdicts = [], []
        for source in sources:
            if not self._is_worth_hearing(session, source):
                small.append(source)
                continue
            with self._lock:
                verdicts.append(self._is_current(workspace, session, source, listings))
        return (not small or are_current(workspace, session, small, listings)) and all(verdicts)

    def _is_worth_hearing(self, session: Session, source: Source) -> bool:
        """Agents save into our own store, and a bell that is open already costs no instance."""
        is_ours = source.dialect == SHARED.key and os.path.isdir(source.path)
        return (is_ours and self._bell is not None) or _has_many_files(session, source)

    def _is_current(
        self,
        workspace: Workspace,
        session: Session,
        source: Source,
        listings: dict[int, Listing] | None,
    ) -> bool:
        look = self._trusted_look(workspace, source)  # which starts to listen, too
        if look and all(_is_known(session, source, name) for name in look.rung):
            look.rung.clear()
            return True
        self._looks.pop(source.id, None)
        look, walked = _Look(time.monotonic(), _grounds(workspace, source)), dict[int, Listing]()
        is_current = are_current(workspace, session, [source], walked)
        can_hear = self.bell.rings([source.path]) is not None
        if is_current and can_hear and walked and _rings_for_all(walked[source.id], source):
            self._looks[source.id] = look
        elif listings is not None:
            listings |= walked
        return is_current

    def _trusted_look(self, workspace: Workspace, source: Source) -> _Look | None:
        names, look = self.bell.written_in(source.path), self._looks.get(source.id)
        is_recent = look and time.monotonic() - look.time < TRUSTED_SECONDS
        if not (look and is_recent) or names is None or look.grounds != _grounds(workspace, source):
            self._looks.pop(source.id, None)
            return None
        look.rung |= names
        if look.names is not None:
            look.names.update(map(fold, names))
        return look

    @property
    def bell(self) -> Bell:
        with _opening:
            self._bell = self._bell or Bell()
        return self._bell


_opening = threading.Lock()
_sentries: WeakKeyDictionary[object, Sentry] = WeakKeyDictionary()


def sentry_of(workspace: Workspace) -> Sentry:
    return _sentries.get(workspace.file) or _sentries.setdefault(workspace.file, Sentry())


def bounds_of(source: Source) -> tuple[object, ...]:
    where = source.path, source.real_path, source.boundary
    return *where, source.dialect, source.patterns, source.baseline


def _grounds(workspace: Workspace, source: Source) -> object:
    folder = inode_of(signature_at(source.path))  # a watch stays with the folder that it began on
    return bounds_of(source), folder, source.problem, workspace.file.replacements


def _has_many_files(session: Session, source: Source) -> bool:
    is_plain = source.patterns is None and DIALECTS[source.dialect].stub is None
    return is_plain and bool(plain_rows(session, _PAST_SO_MANY, source.id, MANY_FILES))


def _rings_for_all(listing: Listing, source: Source) -> bool:
    """No folder or symlink lies in it, and no file has a name elsewhere."""
    is_flat = listing.marks.keys() == {source.path}
    return is_flat and not (listing.has_hard_links or any(map(has_other_names, listing.files)))


def _is_known(session: Session, source: Source, name: str) -> bool:
    path = os.path.join(source.path, name)
    if not is_storable(path) or os.path.islink(path):
        return False
    if (found := look_at(path, source.boundary)) is None:
        return not keys_at(session, source.id, path)
    return not has_other_names(path) and is_as_recorded(session, source.id, found)
