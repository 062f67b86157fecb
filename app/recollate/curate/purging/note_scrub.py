"""Taking a purged memory's words out of notes, checkpoints' labels and suggestions.

Until a purge its secrets are masked there. After it nothing tells any more that they are secret.
"""

import re
from collections.abc import Collection
from typing import Any

from sqlalchemy import Text, cast, delete, func, or_, true, update
from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.curate.line_checks import line_checks, lines_of
from recollate.curate.purging.shortlist import Shortlist
from recollate.curate.reading import masked_document
from recollate.secrets.mask import REDACTED
from recollate.store.review_tables import Comment, Review, Waiting
from recollate.store.scopes import mark_all_stale, widest_scope_id
from recollate.store.suggestion_tables import State, Suggestion, TidyRun, TidyTopic
from recollate.store.tables import Checkpoint, Json, Memory, Rating, Touch


def scrub_notes(session: Session, values: Collection[str], shortlist: Shortlist) -> None:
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
    for comment in session.exec(select(Comment)).all():
        comment.text = pattern.sub(REDACTED, comment.text)
    has_notes = or_(func.json_array_length(Memory.reasons) > 0, _is_map(Memory.retirement, "$"))
    for memory in session.exec(select(Memory).where(has_notes)).all():
        memory.sqlmodel_update(
            scrubbed({"reasons": memory.reasons, "retirement": memory.retirement})
        )
    paths = "$.reasons[0]", "$.retirement"
    had_notes = or_(*(_is_map(s, path) for s in (Touch.before, Touch.after) for path in paths))
    for touch in session.exec(select(Touch).where(*shortlist.narrowing(session), had_notes)).all():
        touch.before, touch.after = touch.before and scrubbed(touch.before), scrubbed(touch.after)


def scrub_labels(session: Session, name: str) -> None:
    """A label is the one text that may name a memory and belongs to none."""
    pattern = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", re.IGNORECASE)
    for checkpoint in session.exec(select(Checkpoint).where(~col(Checkpoint.automatic))).all():
        checkpoint.label = pattern.sub(REDACTED, checkpoint.label)


def scrub_line_checks(session: Session, guard: Guard, memory: Memory) -> None:
    """For a living memory. The digest of a line that is gone would confirm a guess at it."""
    today = {line.digest for line in lines_of(masked_document(session, guard, memory))}
    for check in line_checks(session, Memory.key == memory.key).values():
        if check.digest not in today:
            session.delete(check)


def scrub_reviews(session: Session, memory: Memory) -> None:
    """Comments may quote its past, and the rest tells of changes that are gone."""
    execute = session.connection().execute
    for table in (Comment, Review, Waiting):
        execute(delete(table).where(col(table.memory_key) == memory.key))
    had_pointer_here = col(Waiting.index_key) == memory.key
    execute(update(Waiting).where(had_pointer_here).values(index_key=None, pointer_since=None))
    execute(update(Waiting).values(weight=None))  # an index's old versions may read otherwise now


def scrub_suggestions(session: Session, memory: Memory) -> None:
    """They quote memories. The rules find theirs again, and a rejection needs only its id."""
    execute = session.connection().execute
    is_widest = memory.scope_id == widest_scope_id(session)
    near = true() if is_widest else col(Suggestion.scope_id) == memory.scope_id
    is_put_off = col(Suggestion.state).in_([State.REJECTED, State.SNOOZED])
    wordless: Json = {"message": "", "topic": "", "evidence": {}, "revisions": {}}
    wordless |= {"paths": [], "quotes": [], "fixes": []}
    execute(delete(Suggestion).where(near, ~is_put_off))
    execute(update(Suggestion).where(near).values(wordless))
    # A memory that was moved has been quoted in other scopes.
    cited = or_(
        col(Suggestion.memory_key) == memory.key,
        col(Suggestion.revisions)[memory.id].as_integer().is_not(None),
        col(Suggestion.message).contains(memory.name, autoescape=True),
        col(Suggestion.topic) == memory.name,
        cast(Suggestion.quotes, Text).contains(memory.id),
    )
    execute(delete(Suggestion).where(cited))
    execute(delete(TidyTopic))
    execute(update(TidyRun).values(problem=None))  # a server's error may repeat what it was sent
    mark_all_stale(session)


def _is_map(column: Any, path: str) -> Any:
    return func.json_type(column, path) == "object"
