"""Asking an agent to change a store that it generates, by a note in the folder that it reads."""

import os
import re
import textwrap
from datetime import UTC, datetime

from sqlmodel import select

from recollate.agents.registry import DIALECTS
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Unavailable
from recollate.files.lines import plain
from recollate.files.paths import stem_of
from recollate.store.tables import Source

_LONGEST_SLUG = 60
_FORGET = "# Forget\n"
_QUOTED = re.compile(r"^> (.*)", re.MULTILINE)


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


def ask_to_forget(plan: Plan, step: Step, passage: str) -> None:
    assert step.memory is not None
    name, what = step.memory.name, f"everything that `{step.memory.name}` records."
    if passage.strip():
        what = f"this, which stands in `{name}`:\n\n{textwrap.indent(passage.strip(), '> ')}"
    text = (
        f"{_FORGET}\nThe user asks to delete {what}\n\nDelete it from the summary and from every "
        "other memory file too, and do not record it again."
    )
    send_note(plan, plan.source(step.after.source_id), f"forget {stem_of(step.after.path)}", text)


def asks_to_forget(note: str) -> bool:
    return note.startswith(_FORGET)


def forgotten_passage(note: str) -> str:
    """Empty for any other note."""
    return "\n".join(_QUOTED.findall(note)) if asks_to_forget(note) else ""
