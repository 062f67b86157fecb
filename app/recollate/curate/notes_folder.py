"""Asking an agent to change a store that it generates, by a note in the folder that it reads."""

import os
import re
from datetime import UTC, datetime

from sqlmodel import select

from recollate.agents.registry import DIALECTS
from recollate.curate.plan import Plan
from recollate.curate.step import Step
from recollate.errors import Unavailable
from recollate.files.lines import plain
from recollate.store.tables import Source

_LONGEST_SLUG = 60


def send_note(plan: Plan, source: Source, slug: str, text: str) -> Step:
    dialect = DIALECTS[source.dialect]
    assert dialect.notes_folder is not None
    folder = os.path.join(source.path, dialect.notes_folder)
    notes = plan.session.exec(select(Source).where(Source.path == folder, Source.tracked)).first()
    if notes is None:
        raise Unavailable(f"{folder} cannot be used, so {dialect.reader} cannot be sent a note.")
    # Codex's own tool allows no other form of name.
    words = "-".join(re.findall("[a-z0-9]+", slug.lower()))[:_LONGEST_SLUG].strip("-") or "note"
    path = plan.free_path(folder, f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S}-{words}")
    step = plan.create(notes, path, (plain(text).rstrip() + "\n").encode())
    step.is_subject = step.is_authored = True
    plan.warn_once(
        f"{dialect.reader} was sent a note. Until its next consolidation, it still loads and "
        "finds the old text."
    )
    return step
