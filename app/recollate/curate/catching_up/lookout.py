"""Catching up the same few sources before every call of an agent, mostly with no query."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap

from recollate.curate.catching_up.catch_up import catch_up_sources
from recollate.curate.catching_up.sentry import MANY_FILES, TRUSTED_SECONDS, bounds_of, sentry_of
from recollate.curate.workspace import Workspace
from recollate.files.disk import still_has
from recollate.files.patterns import matching
from recollate.files.walk import Listing, has_other_names
from recollate.store.tables import Source


@dataclass
class _Seen:
    """A source as it lay when it was last caught up."""

    source: Source
    time: float
    folders: list[str]
    named: list[str]
    files: dict[str, str]  # signatures of the plain files in `folders`
    others: dict[str, str]
    rings: object = None  # of the bell, when `files` last held


class Lookout:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace.whole
        self._sentry = sentry_of(workspace)
        self._seen: dict[int, _Seen] = {}
        self._replacements = workspace.file.replacements

    def are_as_seen(self, sources: Sequence[Source]) -> bool:
        """Whether `catch_up` would have nothing to do."""
        is_same_database = self._workspace.file.replacements == self._replacements
        return is_same_database and all(map(self._is_as_seen, sources))

    def catch_up(self, sources: Sequence[Source]) -> None:
        if (replacements := self._workspace.file.replacements) != self._replacements:
            self._seen, self._replacements = {}, replacements
        behind = {source.id: source for source in sources if not self._is_as_seen(source)}
        if not behind:
            return
        now, listings = time.monotonic(), dict[int, Listing]()
        with self._workspace.reading() as session:
            is_current = self._sentry.are_current(
                self._workspace, session, [*behind.values()], listings
            )
        if not is_current:
            catch_up_sources(self._workspace, behind.keys())
        kept = {
            key: seen
            for key, seen in self._seen.items()
            if key not in behind and now - seen.time < TRUSTED_SECONDS
        }
        self._seen = kept | {k: _seen(behind[k], listing, now) for k, listing in listings.items()}

    def _is_as_seen(self, source: Source) -> bool:
        if self._sentry.is_quiet(self._workspace, source):
            return True
        seen = self._seen.get(source.id)
        if seen is None or time.monotonic() - seen.time > TRUSTED_SECONDS:
            return False
        if seen.source is not source and bounds_of(seen.source) != bounds_of(source):
            return False
        if not _hold(seen.others):
            return False
        patterns = source.patterns
        if patterns and seen.named != matching(source.path, patterns, source.boundary):
            return False
        if len(seen.files) < MANY_FILES:
            return _hold(seen.files)
        rings = self._sentry.bell.rings(seen.folders)
        if rings is None or rings != seen.rings:
            if not _hold(seen.files):
                return False
            if rings is not None and not any(map(has_other_names, seen.files)):
                seen.rings = rings
        return True


def _seen(source: Source, listing: Listing, now: float) -> _Seen:
    seen = _Seen(
        source, now, listing.folders, listing.named, listing.unchanged, dict(listing.marks)
    )
    for path, found in listing.files.items():
        is_plain = source.patterns is None and not found.is_link
        (seen.files if is_plain else seen.others)[path] = found.signature
    return seen


def _hold(signatures: dict[str, str]) -> bool:
    return all(starmap(_holds, signatures.items()))


def _holds(path: str, earlier: str) -> bool:
    try:
        return still_has(earlier, os.stat(path))
    except (OSError, ValueError):
        return not earlier
