"""What people say to each other about a memory. No agent is shown it."""

import time
from collections.abc import Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.notes import checked_note
from recollate.curate.workspace import Workspace
from recollate.errors import Forbidden, Invalid, NotFound, TooLarge
from recollate.store.memories import get_memory
from recollate.store.review_tables import Comment
from recollate.store.settings import announce
from recollate.store.sight import require_reach


def add_comment(workspace: Workspace, author: Author, memory_id: str, text: str) -> Comment:
    workspace.whole.require_writable()  # a viewer may
    with workspace.writing() as session:
        memory = get_memory(session, memory_id)
        text = checked_comment(workspace, session, memory.scope_id, text)
        count = select(func.count(col(Comment.id))).where(Comment.memory_key == memory.key)
        if session.exec(count).one() >= limits.COMMENTS_ON_A_MEMORY:
            raise TooLarge(
                f"A memory takes {limits.COMMENTS_ON_A_MEMORY} comments. Remove an old one first."
            )
        comment = Comment(
            memory_key=memory.key,
            text=text,
            author=author.name,
            person_id=author.person_id,
            time=time.time(),
        )
        session.add(comment)
        announce(session)
    return comment


def checked_comment(workspace: Workspace, session: Session, scope_id: str, text: str) -> str:
    require_reach(session, scope_id)
    text = checked_note(workspace.guard(session), text, "comment", limits.COMMENT_CHARACTERS)
    if not text:
        raise Invalid("The comment is empty.")
    return text


def remove_comment(
    workspace: Workspace, author: Author, comment_id: int, *, is_owner: bool
) -> None:
    workspace.whole.require_writable()
    with workspace.writing() as session:
        comment = session.get(Comment, comment_id)
        if comment is None:
            raise NotFound("That comment has been removed already.")
        if comment.person_id != author.person_id and not is_owner:
            raise Forbidden(f"Only {comment.author} or an owner can remove this comment.")
        session.delete(comment)
        announce(session)


def comments_on(session: Session, memory_key: int) -> Sequence[Comment]:
    """Oldest first. Mask them to show them: a word may have turned out to be a secret since."""
    query = select(Comment).where(Comment.memory_key == memory_key)
    return session.exec(query.order_by(col(Comment.id))).all()
