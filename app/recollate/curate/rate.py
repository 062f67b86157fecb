"""Ratings, and "still true". They weigh on a memory's rank and change no file."""

import time
from collections.abc import Sequence

from sqlalchemy import delete
from sqlmodel import Session, col, select

from recollate.curate.authors import Author
from recollate.curate.notes import checked_note
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Invalid, NotFound
from recollate.standing import Verdict
from recollate.store.memories import get_memory
from recollate.store.ranking import DAY
from recollate.store.scopes import mark_edited
from recollate.store.settings import announce
from recollate.store.sight import require_reach
from recollate.store.tables import Memory, Rating, Status


def rate(
    workspace: Workspace, author: Author, memory_id: str, verdict: Verdict, note: str | None = None
) -> Memory:
    workspace.require_writable()
    with workspace.writing() as session:
        memory = get_memory(session, memory_id)
        if memory.is_index:
            raise Invalid("That is an index file, not a memory.")
        if memory.status != Status.NORMAL:
            raise Conflict(f"“{memory.name}” is {memory.status}, so it has no rank.")
        add_rating(session, author, memory, verdict, checked_note(workspace.guard(session), note))
    return memory


def add_rating(
    session: Session, author: Author, memory: Memory, verdict: Verdict, note: str = ""
) -> None:
    """One rater has one voice a day, so that a loop cannot vote a memory up or down."""
    require_reach(session, memory.scope_id)
    now = time.time()
    same_question = (col(Rating.verdict) == Verdict.CONFIRMED) == (verdict == Verdict.CONFIRMED)
    by_rater = col(Rating.memory_key) == memory.key, col(Rating.author) == author.name
    today = col(Rating.time) > now - DAY
    session.connection().execute(delete(Rating).where(*by_rater, same_question, today))
    session.add(
        Rating(memory_key=memory.key, verdict=verdict, note=note, author=author.name, time=now)
    )
    tally(session, memory)


def withdraw_rating(workspace: Workspace, rating_id: int) -> None:
    workspace.require_writable()
    with workspace.writing() as session:
        rating = session.get(Rating, rating_id)
        if rating is None:
            raise NotFound("That rating has been removed already.")
        session.delete(rating)
        tally(session, session.get_one(Memory, rating.memory_key))


def ratings_of(session: Session, memory: Memory, limit: int | None = None) -> Sequence[Rating]:
    """Newest first."""
    query = select(Rating).where(Rating.memory_key == memory.key)
    return session.exec(query.order_by(col(Rating.id).desc()).limit(limit)).all()


def tally(session: Session, memory: Memory) -> None:
    ratings = ratings_of(session, memory)
    memory.disliked = sum(rating.verdict == Verdict.NOT_USEFUL for rating in ratings)
    memory.liked = len(ratings) - memory.disliked
    confirmations = [rating.time for rating in ratings if rating.verdict == Verdict.CONFIRMED]
    memory.confirmed = max(confirmations, default=None)
    mark_edited(session, [memory.scope_id])
    announce(session)
