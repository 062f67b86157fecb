"""The clock: not behind what is recorded."""

import time
from collections.abc import Iterator

from sqlalchemy import func
from sqlmodel import select

from recollate.doctor.finding import Finding, warning
from recollate.doctor.patient import Patient
from recollate.store.tables import Change

_SLACK_SECONDS = 300


def check(patient: Patient) -> Iterator[Finding]:
    with patient.reading() as session:
        latest = session.exec(select(func.max(Change.time))).one()
    if (ahead := (latest or 0) - time.time()) > _SLACK_SECONDS:
        yield warning(
            f"The clock was set back: a change lies {ahead / 3600:,.1f} hours in the future. "
            "The history keeps its order, but ages and lists by date are off.",
            "Set the clock, if it is wrong now.",
        )
