"""Telling a plan that its sources are as recorded. In a large folder, by the files that rang."""

import os
import threading
import time
from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from sqlmodel import Session

from recollate.agents.registry import DIALECTS
from recollate.curate.catching_up.catch_up import are_current
from recollate.curate.catching_up.lookout import MANY_FILES, TRUSTED_SECONDS, bounds_of
from recollate.curate.catching_up.survey import is_as_recorded
from recollate.curate.workspace import Workspace
from recollate.files.bell import Bell
from recollate.files.paths import is_storable
from recollate.files.walk import Listing, has_other_names, look_at
from recollate.store.database import plain_rows
from recollate.store.tables import Source

_OF_SOURCE = "SELECT 1 FROM memory WHERE source_id = ? AND status = 'normal'"
_HAS_MORE_THAN = f"{_OF_SOURCE} LIMIT 1 OFFSET ?"
_HAS_PATH = f"{_OF_SOURCE} AND path = ?"
_sentries: WeakKeyDictionary[object, "_Sentry"] = WeakKeyDictionary()  # by database


def are_as_recorded(workspace: Workspace, session: Session, sources: Sequence[Source]) -> bool:
    if len(sources) != 1 or not _is_large_and_plain(session, sources[0]):
        return are_current(workspace, session, sources)
    sentry = _sentries.setdefault(workspace.file, _Sentry())
    return sentry.is_current(workspace, session, sources[0])


def _is_large_and_plain(session: Session, source: Source) -> bool:
    is_plain = source.patterns is None and DIALECTS[source.dialect].stub is None
    return is_plain and bool(plain_rows(session, _HAS_MORE_THAN, source.id, MANY_FILES))


class _Sentry:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._looks: dict[int, tuple[float, object]] = {}  # by source: when, and on what grounds

    @cached_property
    def _bell(self) -> Bell:
        return Bell()

    def is_current(self, workspace: Workspace, session: Session, source: Source) -> bool:
        with self._lock:
            now, real = time.monotonic(), os.path.realpath(source.path)
            grounds = bounds_of(source), real, source.problem, workspace.file.replacements
            # Taken out, so that a fault halfway cannot leave the names unseen and the look trusted.
            looked, then = self._looks.pop(source.id, (now, None))
            names = self._bell.written_in(real)
            is_trusted = then == grounds and now - looked < TRUSTED_SECONDS and names is not None
            if is_trusted and all(_is_known(session, source, name) for name in names or ()):
                self._looks[source.id] = looked, grounds
                return True
            listings: dict[int, Listing] = {}
            if not are_current(workspace, session, [source], listings):
                return False
            if source.id in listings and _rings_for_all(listings[source.id], source):
                self._looks[source.id] = now, grounds
            return True


def _rings_for_all(listing: Listing, source: Source) -> bool:
    """No folder or symlink lies in it, and no file has a name elsewhere."""
    is_flat = listing.marks.keys() == {source.path}
    return is_flat and not (listing.has_hard_links or any(map(has_other_names, listing.files)))


def _is_known(session: Session, source: Source, name: str) -> bool:
    path = os.path.join(source.path, name)
    if not is_storable(path) or os.path.islink(path):
        return False
    if (found := look_at(path, source.boundary)) is None:
        return not plain_rows(session, _HAS_PATH, source.id, path)
    return not has_other_names(path) and is_as_recorded(session, source.id, found)
