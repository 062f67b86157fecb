"""Comparing the sources' folders with what is recorded. Nothing is written."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sqlmodel import Session, col, select

from recollate.agents.registry import DIALECTS
from recollate.curate.catching_up.listing import Lister
from recollate.files.disk import Unreadable, digest, is_unchanged, read_file
from recollate.files.walk import Found, Listing, look_at
from recollate.store.database import plain_rows
from recollate.store.memories import PRESENT
from recollate.store.scopes import copies_of_tracked_sources, sources_by_ids
from recollate.store.tables import Memory, Source

Progress = Callable[[int, int], None]  # files done, and their total

FOLDER_MISSING = "The folder is missing."
_MOST_CAUSES = 3
MOST_UNSIGNED = 16
_RECORD = (
    "SELECT real_path, digest, problem FROM memory "
    "WHERE path = ? AND source_id = ? AND status = 'normal'"
)
_SECOND_PATHS = "SELECT path, real_path, source_id FROM secondpath"
_RECORDED = "SELECT path, signature FROM memory WHERE source_id = ? AND status = 'normal'"
_KEY = "SELECT key FROM memory WHERE path = ? AND source_id = ? AND status = 'normal'"


@dataclass
class Survey:
    started: float = field(default_factory=time.time)
    suspects: list[tuple[int, Found]] = field(default_factory=list)  # with their source's id
    vanished: dict[int, tuple[str, int]] = field(default_factory=dict)  # key to path and source
    vanished_second_paths: list[str] = field(default_factory=list)
    problems: dict[int, str | None] = field(default_factory=dict)  # of sources whose row is behind
    # The real folders to watch, each with the sources that it matters to.
    folders: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    link_targets: set[str] = field(default_factory=set)  # whose names need not end in .md

    @property
    def is_clean(self) -> bool:
        return not (self.suspects or self.vanished or self.vanished_second_paths or self.problems)


def survey(session: Session, home: str, source_ids: Collection[int] | None = None) -> Survey:
    return survey_of(session, home, _wanted(session, source_ids))


def survey_of(
    session: Session,
    home: str,
    sources: Sequence[Source],
    listings: dict[int, Listing] | None = None,
) -> Survey:
    """`listings` is given each source's, by its id."""
    result, doubles = Survey(), list[tuple[int, Found]]()
    lister = Lister(session, home)
    second_paths: dict[int, dict[str, str]] = defaultdict(dict)
    for path, real_path, source_id in plain_rows(session, _SECOND_PATHS):
        second_paths[source_id][path] = real_path
    for source in sources:
        recorded = dict(plain_rows(session, _RECORDED, source.id))
        listing = lister.files_of(source, recorded)
        _compare(result, source, listing, recorded, second_paths[source.id], doubles)
        gone = filter(listing.vouches_for, _unlisted(listing, recorded))
        for path in gone:
            for key in keys_at(session, source.id, path):
                result.vanished[key] = path, source.id
        if listings is not None:
            listings[source.id] = listing
    # A second path becomes the first when the file is no longer known by any other.
    result.suspects += (
        (source_id, found)
        for source_id, found in doubles
        if result.vanished or not _is_recorded(session, found.real_path)
    )
    return result


def _compare(
    result: Survey,
    source: Source,
    listing: Listing,
    recorded: dict[str, str],
    second_paths: dict[str, str],
    doubles: list[tuple[int, Found]],
) -> None:
    for folder in listing.folders:
        result.folders[folder].add(source.id)
    for path, found in listing.files.items():
        if found.real_path != path:
            result.folders[os.path.dirname(found.real_path)].add(source.id)
            result.link_targets.add(found.real_path)
        if second_paths and second_paths.get(path) == found.real_path:
            doubles.append((source.id, found))
        elif not is_unchanged(recorded.get(path, ""), found.signature):
            result.suspects.append((source.id, found))
    result.vanished_second_paths += _unlisted(listing, second_paths)
    problem = _problem(listing, holds_files=bool(recorded))
    if problem != source.problem or source.baseline is not None:
        result.problems[source.id] = problem


def keys_at(session: Session, source_id: int, path: str) -> list[int]:
    """Of what is recorded as lying there."""
    return [key for (key,) in plain_rows(session, _KEY, path, source_id)]


def lacks_only_signatures(session: Session, result: Survey) -> bool:
    """As after our own saves. Reading a few files costs less than a commit for each."""
    if result.vanished or result.vanished_second_paths or result.problems:
        return False
    return len(result.suspects) <= MOST_UNSIGNED and all(
        is_as_recorded(session, *suspect) for suspect in result.suspects
    )


def is_as_recorded(session: Session, source_id: int, found: Found) -> bool:
    is_settled = is_unchanged(found.signature, found.signature)
    digest_at = _digest_at if is_settled else _digest_at.__wrapped__
    try:
        on_disk = None if found.problem else digest_at(found.path, found.signature)
    except Unreadable:
        return False
    recorded = plain_rows(session, _RECORD, found.path, source_id)
    return on_disk is not None and recorded == [(found.real_path, on_disk, None)]


@lru_cache(maxsize=16 * MOST_UNSIGNED)
def _digest_at(path: str, _signature: str) -> str | None:
    data = read_file(path)
    return None if data is None else digest(data)


def _unlisted(listing: Listing, paths: Collection[str]) -> list[str]:
    return [path for path in paths if path not in listing.unchanged and path not in listing.files]


def survey_edits(session: Session, real_paths: Collection[str]) -> Survey | None:
    """Of these files alone. None unless each is a memory that lies where it did."""
    query = select(Memory, Source).join(Source).where(col(Memory.real_path).in_(real_paths))
    result, known = Survey(), session.exec(query.where(PRESENT)).all()
    for memory, source in known:
        dialect, found = DIALECTS[source.dialect], look_at(memory.path, source.boundary)
        is_plain = not (dialect.is_instructions or dialect.stub)
        if not (is_plain and found and found.real_path == memory.real_path):
            return None
        if not is_unchanged(memory.signature, found.signature):
            result.suspects.append((source.id, found))
    is_each = {memory.real_path for memory, _ in known} == set(real_paths)
    return result if is_each and all(map(os.path.isfile, real_paths)) else None


def _wanted(session: Session, source_ids: Collection[int] | None) -> Sequence[Source]:
    if source_ids is None:
        return copies_of_tracked_sources(session)
    return [source for source in sources_by_ids(session, source_ids) if source.tracked]


def _is_recorded(session: Session, real_path: str) -> bool:
    query = select(Memory.key).where(Memory.real_path == real_path, PRESENT)
    return session.exec(query).first() is not None


def _problem(listing: Listing, *, holds_files: bool) -> str | None:
    if not listing.exists:
        return FOLDER_MISSING if holds_files else None
    causes = [f"{path} is not read: {cause}." for path, cause in sorted(listing.unreadable.items())]
    if len(causes) > _MOST_CAUSES:
        causes[_MOST_CAUSES:] = [f"Nor are {len(causes) - _MOST_CAUSES} more."]
    return " ".join(causes) or None
