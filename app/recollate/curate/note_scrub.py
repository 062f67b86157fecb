"""Taking a purged memory's secrets out of other memories' notes, and out of checkpoints' labels.

Until a purge they are masked there. After it nothing tells any more that they are secret.
"""

import re
from collections.abc import Collection
from typing import Any

from sqlalchemy import func, or_
from sqlmodel import Session, col, select

from recollate.secrets.mask import REDACTED
from recollate.store.tables import Checkpoint, Json, Memory, Rating, Touch


def scrub_notes(session: Session, values: Collection[str]) -> None:
    if not values:
        return
    pattern = re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True))))

    def scrubbed(state: Json) -> Json:
        reasons = [{**r, "note": pattern.sub(REDACTED, r["note"])} for r in state["reasons"]]
        if retirement := state["retirement"]:
            retirement = {**retirement, "reason": pattern.sub(REDACTED, retirement["reason"])}
        return {**state, "reasons": reasons, "retirement": retirement}

    for checkpoint in session.exec(select(Checkpoint)).all():
        checkpoint.label = pattern.sub(REDACTED, checkpoint.label)
    for rating in session.exec(select(Rating).where(Rating.note != "")).all():
        rating.note = pattern.sub(REDACTED, rating.note)
    has_notes = or_(func.json_array_length(Memory.reasons) > 0, _is_map(Memory.retirement, "$"))
    for memory in session.exec(select(Memory).where(has_notes)).all():
        memory.sqlmodel_update(
            scrubbed({"reasons": memory.reasons, "retirement": memory.retirement})
        )
    paths = "$.reasons[0]", "$.retirement"
    had_notes = or_(*(_is_map(s, path) for s in (Touch.before, Touch.after) for path in paths))
    for touch in session.exec(select(Touch).where(had_notes)).all():
        touch.before, touch.after = touch.before and scrubbed(touch.before), scrubbed(touch.after)


def scrub_labels(session: Session, name: str) -> None:
    """A label is the one text that may name a memory and belongs to none."""
    pattern = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", re.IGNORECASE)
    for checkpoint in session.exec(select(Checkpoint).where(~col(Checkpoint.automatic))).all():
        checkpoint.label = pattern.sub(REDACTED, checkpoint.label)


def _is_map(column: Any, path: str) -> Any:
    return func.json_type(column, path) == "object"
