"""Which person, if any, stands behind a memory's current text."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from recollate.store.history import Operation
from recollate.store.review_tables import Decision, Review
from recollate.store.tables import Change, Memory, Touch, Version

_WRITING = (Operation.CREATE, Operation.EDIT)
_DID = {Decision.ACCEPTED: "accepted", Decision.REVERTED: "restored", Decision.EDITED: "edited"}


@dataclass(frozen=True)
class Reviewer:
    name: str
    did: str
    time: float


def reviewer_of(session: Session, memory: Memory) -> Reviewer | None:
    """By the text's digest, so a review holds again when the very same text comes back."""
    same_text = select(Version.id).where(
        Version.memory_key == memory.key, Version.digest == memory.digest
    )
    reviews = select(Review).where(
        Review.memory_key == memory.key,
        col(Review.version_id).in_(same_text),
        col(Review.decision).in_(_DID),
    )
    for review in session.exec(reviews.order_by(col(Review.id).desc()).limit(1)):
        return Reviewer(review.author, _DID[Decision(review.decision)], review.time)
    written = select(Change).where(
        Touch.change_id == Change.id,
        Touch.memory_key == memory.key,
        col(Touch.is_subject),
        col(Touch.after_version).in_(same_text),
        col(Change.person_id).is_not(None),
        col(Change.operation).in_(_WRITING),
    )
    change = session.exec(written.order_by(col(Touch.change_id).desc()).limit(1)).first()
    return Reviewer(change.author, "written", change.time) if change else None
