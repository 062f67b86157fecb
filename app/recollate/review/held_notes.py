"""A report's note stands in every session's index, so the policy covers it too."""

import time

from sqlalchemy import delete
from sqlmodel import Session, col

from recollate.curate.authors import Author
from recollate.curate.preferences import HOLD, Hold, get_preference
from recollate.review.risks_in_text import commands_in, hidden_in, urls_in
from recollate.store.review_tables import Comment
from recollate.store.settings import announce


def is_for_people_only(session: Session, note: str) -> bool:
    policy = get_preference(session, HOLD)
    if policy == Hold.RISKY:
        return bool(hidden_in(note)) or any(urls_in(note)) or any(commands_in(note))
    return policy == Hold.ALL and bool(note)


def leave_as_comment(session: Session, agent: Author, memory_key: int, note: str) -> None:
    """It takes the place of that agent's last, so a loop cannot pile them up."""
    by_agent = col(Comment.author) == agent.name, col(Comment.person_id).is_(None)
    on_memory = col(Comment.memory_key) == memory_key
    session.connection().execute(delete(Comment).where(on_memory, *by_agent))
    said = Comment(
        memory_key=memory_key, text=note, author=agent.name, person_id=None, time=time.time()
    )
    session.add(said)
    announce(session)
