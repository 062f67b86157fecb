"""Many files that changed at once, as in a git checkout. They are recorded as one change."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from sqlmodel import Session, col, select

from recollate.curate import authors
from recollate.curate.authors import Author
from recollate.curate.catching_up.survey import Survey
from recollate.files.disk import Unreadable, digest, read_file
from recollate.store.database import chunks
from recollate.store.history import Operation
from recollate.store.memories import PRESENT
from recollate.store.tables import Change, Memory, Source

LEAST_FILES = 50
_GAP_SECONDS = 2.0  # the longest between two files of one burst
QUIET_SECONDS = 0.4
_JOINING_SECONDS = 600


@dataclass(frozen=True)
class Burst:
    time: float  # of its change, by which every process that takes in a part of it finds that
    author: Author


class _Event(NamedTuple):
    time: float
    path: str
    source_id: int


def is_under_way(session: Session, survey: Survey) -> bool:
    if len(survey.suspects) + len(survey.vanished) < LEAST_FILES:
        return False
    return any(
        survey.started - QUIET_SECONDS < run[-1].time <= time.time() and _are_many(session, run)
        for run in _runs(session, survey)
    )


def bursts_in(session: Session, survey: Survey, last_change: float) -> dict[str, Burst]:
    """By path. Edits that piled up while nobody looked lie further apart, and are in none."""
    now, bursts = time.time(), dict[str, Burst]()
    recent = Change.operation == Operation.BATCH, Change.time > now - _JOINING_SECONDS
    begun = session.exec(select(Change.time).where(*recent)).all()
    if not begun and len(survey.suspects) + len(survey.vanished) < LEAST_FILES:
        return {}
    for run in _runs(session, survey):
        last = run[-1].time
        when = next((each for each in begun if last <= each <= last + _GAP_SECONDS), None)
        if when is None and _are_many(session, run):
            when = last if last_change < last < now else now
        if when is not None:
            sources = {event.source_id for event in run}
            names = {authors.outside(session.get_one(Source, each)) for each in sources}
            burst = Burst(when, names.pop() if len(names) == 1 else Author(authors.OUTSIDE))
            bursts |= {event.path: burst for event in run}
    return bursts


def _runs(session: Session, survey: Survey) -> Iterator[list[_Event]]:
    """Oldest first. What a first index finds is no news."""
    is_new = col(Source.baseline).is_not(None)
    baselines = dict(session.exec(select(Source.id, Source.baseline).where(is_new)).all())
    news = [
        (found.path, source_id)
        for source_id, found in survey.suspects
        if not (found.problem or found.is_imported)
        if found.modified > (baselines.get(source_id) or -math.inf)
    ]
    run: list[_Event] = []
    for event in sorted(
        _Event(_changed_at(p), p, s) for p, s in (*news, *survey.vanished.values())
    ):
        if run and event.time - run[-1].time > _GAP_SECONDS:
            yield run
            run = []
        run.append(event)
    if run:
        yield run


def _changed_at(path: str) -> float:
    """For a file that is gone, its folder tells. A copy can keep its mtime, but not its ctime."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    try:
        status = os.lstat(path)
    except OSError:
        return time.time()
    return status.st_mtime if os.name == "nt" else status.st_ctime


def _are_many(session: Session, run: list[_Event]) -> bool:
    """A file that was only touched, or that we wrote ourselves, does not count."""
    if len(run) < LEAST_FILES:
        return False
    changed = _changed(session, [event.path for event in run])
    return len(list(islice(changed, LEAST_FILES))) == LEAST_FILES


def _changed(session: Session, paths: list[str]) -> Iterator[str]:
    query = select(Memory.path, Memory.digest).where(PRESENT)
    for some in chunks(paths):
        recorded = dict(session.exec(query.where(col(Memory.path).in_(some))).all())
        for path in some:
            with suppress(Unreadable):
                data = read_file(path)
                if recorded.get(path) != (None if data is None else digest(data)):
                    yield path
