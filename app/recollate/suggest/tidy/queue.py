"""The order in which topics are read."""

from collections.abc import Collection, Sequence

from sqlmodel import Session, col, select

from recollate.store.suggestion_tables import TidyTopic
from recollate.suggest.tidy.gathering import keep_only, last_place
from recollate.suggest.tidy.topic import Topic


def unread(session: Session, scope_ids: Collection[str]) -> Sequence[TidyTopic]:
    query = select(TidyTopic).where(col(TidyTopic.scope_id).in_(scope_ids), ~col(TidyTopic.is_read))
    return session.exec(query.order_by(col(TidyTopic.place))).all()


def mark_read(session: Session, topic: Topic) -> None:
    """A passage that this reader did not get leaves the topic, and waits for one who may."""
    if stored := session.get(TidyTopic, topic.id):
        stored.is_read = True
        keep_only(session, stored, {passage.key for passage in topic.passages})


def put_last(session: Session, topic_id: str) -> None:
    """One that always fails must not use up every run's budget."""
    if stored := session.get(TidyTopic, topic_id):
        stored.place = last_place(session) + 1
