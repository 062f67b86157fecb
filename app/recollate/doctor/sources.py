"""The sources: there, and readable, as they are on the disk now."""

import os
from collections.abc import Iterator

from sqlmodel import col, select

from recollate.curate.catching_up.discovery import look_around
from recollate.curate.roots import roots_in
from recollate.doctor import clock, portability
from recollate.doctor.finding import Finding, fault, fine, warning
from recollate.doctor.patient import Patient
from recollate.store.memories import PRESENT, holds_files
from recollate.store.tables import Memory

_MOST_FILES = 10


def check(patient: Patient) -> Iterator[Finding]:
    with patient.reading() as session:
        roots = roots_in(session)
        problems = [] if roots is not None else look_around(session, patient.machine).problems
        gone = [
            source
            for source, listing in patient.sources
            if not listing.exists and holds_files(session, source.id)
        ]
        query = select(Memory.path, Memory.problem).where(PRESENT, col(Memory.problem).is_not(None))
        unread = session.exec(query.order_by(Memory.path)).all()
    for problem in problems:
        yield fault(problem, "Mend that file: until then, some projects may be missed.")
    for root in roots or ():
        if not os.path.isdir(root):
            yield fault(
                f"The root {root} is no folder.",
                "Make or mount it, or take it out of RECOLLATE_ROOTS or `sources.roots`.",
            )
    for source in gone:
        yield fault(
            f"{source.path} is missing, and it held memories.",
            f"Mount or restore it. If its project has moved, {patient.command('relocate')} "
            "follows it. If it is gone for good, say so in Settings.",
        )
    for source, listing in patient.sources:
        for path, cause in sorted(listing.unreadable.items())[:_MOST_FILES]:
            yield fault(
                f"{path} is not read: {cause}.", f"Mend it, or move it out of {source.path}."
            )
    for path, why in unread[:_MOST_FILES]:
        yield warning(f"{path}: {why}", "Mend the file, or move it out of its source.")
    if len(unread) > _MOST_FILES:
        more = len(unread) - _MOST_FILES
        yield warning(f"More files that cannot be read: {more:,}.", "The console lists them all.")
    yield from portability.check(patient)
    yield from clock.check(patient)
    files = sum(len(listing.files) for _, listing in patient.sources)
    present = sum(listing.exists for _, listing in patient.sources)
    yield fine(f"Sources on the disk: {present:,}. Files in them: {files:,}.")
