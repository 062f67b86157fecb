"""Comparing the sources' folders with what is recorded. Nothing is written."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from recollate.curate.listing import Lister
from recollate.files.disk import is_unchanged
from recollate.files.walk import Found, Listing
from recollate.store.database import chunks
from recollate.store.memories import PRESENT
from recollate.store.scopes import tracked_sources
from recollate.store.tables import Memory, SecondPath, Source

FOLDER_MISSING = "The folder is missing."
_MOST_CAUSES = 3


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
    sources = tracked_sources(session)
    lister = Lister(session, sources, home)
    second_paths: dict[int, dict[str, str]] = defaultdict(dict)
    for second in session.exec(select(SecondPath)):
        second_paths[second.source_id][second.path] = second.real_path
    wanted = [source for source in sources if source_ids is None or source.id in source_ids]
    records = _recorded(session, wanted)
    result, doubles = Survey(), list[tuple[int, Found]]()
    for source in wanted:
        recorded = records.pop(source.id, [])
        listing = lister.files_of(source, {path for _, path, _ in recorded})
        _compare(result, source, listing, recorded, second_paths[source.id], doubles)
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
    recorded: Sequence[tuple[int, str, str]],
    second_paths: dict[str, str],
    doubles: list[tuple[int, Found]],
) -> None:
    signatures = {path: signature for _, path, signature in recorded}
    for folder in listing.folders:
        result.folders[folder].add(source.id)
    for path, found in listing.files.items():
        if found.real_path != path:
            result.folders[os.path.dirname(found.real_path)].add(source.id)
            result.link_targets.add(found.real_path)
        if second_paths.get(path) == found.real_path:
            doubles.append((source.id, found))
        elif not is_unchanged(signatures.get(path, ""), found.signature):
            result.suspects.append((source.id, found))
    for key, path, _ in recorded:
        if path not in listing.files and listing.vouches_for(path):
            result.vanished[key] = path, source.id
    result.vanished_second_paths += (path for path in second_paths if path not in listing.files)
    problem = _problem(listing, holds_files=bool(recorded))
    if problem != source.problem or source.baseline is not None:
        result.problems[source.id] = problem


def _recorded(session: Session, sources: list[Source]) -> dict[int, list[tuple[int, str, str]]]:
    """By source, each file's key, path and signature."""
    records: dict[int, list[tuple[int, str, str]]] = defaultdict(list)
    query = select(Memory.source_id, Memory.key, Memory.path, Memory.signature).where(PRESENT)
    for ids in chunks([source.id for source in sources]):
        for source_id, key, path, signature in session.exec(
            query.where(col(Memory.source_id).in_(ids))
        ):
            records[source_id].append((key, path, signature))
    return records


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
