"""Keeping a scope's topics in step with its memories.

Topics are stored, and new ones are made only for passages that are in none. So an edit brings
that passage back, with its nearest relatives, and no topic that was read is read again.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from filelock import FileLock
from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate.curate.preferences import TIDY_TOPIC_BYTES, get_preference
from recollate.curate.workspace import Workspace
from recollate.store.memories import PRESENT
from recollate.store.scopes import widest_scope_id
from recollate.store.suggestion_tables import Suggestion, TidyTopic
from recollate.store.tables import Memory
from recollate.suggest.tidy.grouping import group
from recollate.suggest.tidy.passages import Passage, load_notes, passages_of
from recollate.suggest.tidy.relations import relate
from recollate.suggest.tidy.topic import FINDINGS_BYTES, findings_in

# How often one gathering may read a scope over. With findings and headings it stays below 3.
_TIMES_OVER = 2.75
_TIMES_OVER_BY_FILES = 2.95


@dataclass(frozen=True)
class Waiting:
    """An unread topic, as far as one reader may see it."""

    id: str
    scope_id: str
    size: int
    paths: list[str]

    @property
    def condition(self) -> Any:
        return col(Memory.path).in_(self.paths)


def gather(workspace: Workspace, scope_id: str, reach: Sequence[Any]) -> list[Waiting]:
    """`reach` has the conditions on the memories that the reader may see."""
    workspace.require_writable()
    # Not the write lock: relating a large scope takes seconds, and saves must not wait for it.
    with FileLock(workspace.folder / "topics.lock"):
        with workspace.reading() as session:
            near = col(Memory.scope_id).in_([scope_id, widest_scope_id(session)])
            passages = passages_of(load_notes(session, near, *reach))
            stored = _stored(session, scope_id)
            outdated = _outdated(session, scope_id, stored, passages)
            kept = [topic for topic in stored if set(topic.subjects) - outdated]
            new = _new_topics(session, scope_id, passages, kept)
            absorbed = _absorb(new, kept, outdated)
        if new or outdated:
            with workspace.writing() as session:
                for topic in _stored(session, scope_id):
                    if topic.id in absorbed:
                        session.delete(topic)
                    elif outdated.intersection(topic.passages):
                        keep_only(session, topic, topic.passages.keys() - outdated)
                for place, topic in enumerate(new, last_place(session) + 1):
                    topic.place = place
                    session.merge(topic)
    topics = [*(topic for topic in kept if topic.id not in absorbed), *new]
    return [_waiting(topic, passages) for topic in topics if _waits(topic, passages)]


def keep_only(session: Session, topic: TidyTopic, keys: set[str]) -> None:
    topic.passages = {key: each for key, each in topic.passages.items() if key in keys}
    topic.subjects = [key for key in topic.subjects if key in keys]
    if not topic.subjects:
        session.delete(topic)


def last_place(session: Session) -> int:
    return session.exec(select(func.max(TidyTopic.place))).one() or 0


def _stored(session: Session, scope_id: str) -> Sequence[TidyTopic]:
    query = select(TidyTopic).where(TidyTopic.scope_id == scope_id)
    return session.exec(query.order_by(col(TidyTopic.place))).all()


def _outdated(
    session: Session, scope_id: str, topics: Sequence[TidyTopic], passages: dict[str, Passage]
) -> set[str]:
    """The keys of passages that are no more. Of memories out of reach, we cannot tell."""
    near = col(Memory.scope_id).in_([scope_id, widest_scope_id(session)])
    out_of_reach = set(session.exec(select(Memory.id).where(near, PRESENT)))
    out_of_reach -= {passage.note.memory.id for passage in passages.values()}
    return {
        key
        for topic in topics
        for key, memory_id in topic.passages.items()
        if key not in passages and memory_id not in out_of_reach
    }


def _new_topics(
    session: Session, scope_id: str, by_key: dict[str, Passage], kept: Sequence[TidyTopic]
) -> list[TidyTopic]:
    passages = list(by_key.values())
    own = {at for at, passage in enumerate(passages) if passage.note.memory.scope_id == scope_id}
    seated = {key for topic in kept for key in topic.subjects}
    subjects = {at for at in own if passages[at].key not in seated}
    if not subjects:
        return []
    room = get_preference(session, TIDY_TOPIC_BYTES) - FINDINGS_BYTES
    notes = {passages[at].note for at in own}
    store_bytes = sum(len(note.document.text.encode()) for note in notes)
    budget = min(_TIMES_OVER * store_bytes, room * len(subjects))
    seats = _TIMES_OVER_BY_FILES * len(notes) + len(own) - len(notes)
    cited = [list(each.revisions) for each in findings_in(session, Suggestion.scope_id == scope_id)]
    sizes = [passage.size for passage in passages]
    groups = group(sizes, relate(passages, subjects, cited), subjects, room, budget, seats)
    # What an agent has reported comes first.
    groups.sort(key=lambda members: not any(passages[at].note.memory.reasons for at in members))
    topics = []
    for members in map(sorted, groups):
        held = {passages[at].key: passages[at].note.memory.id for at in members}
        topic_id = hashlib.sha256(" ".join([scope_id, *held]).encode()).hexdigest()[:10]
        keys = [passages[at].key for at in members if at in subjects]
        topics.append(
            TidyTopic(id=topic_id, scope_id=scope_id, place=0, passages=held, subjects=keys)
        )
    return topics


def _absorb(new: Sequence[TidyTopic], kept: Sequence[TidyTopic], outdated: set[str]) -> set[str]:
    """The ids of unread topics that a new one holds whole. It takes over their subjects."""
    holders: dict[str, list[TidyTopic]] = defaultdict(list)
    for topic in new:
        for key in topic.passages:
            holders[key].append(topic)
    absorbed = set()
    for old in (topic for topic in kept if not topic.is_read):
        keys = old.passages.keys() - outdated
        if heir := next((t for t in holders[min(keys)] if keys <= t.passages.keys()), None):
            heir.subjects = sorted({*heir.subjects, *old.subjects} - outdated)
            absorbed.add(old.id)
    return absorbed


def _waits(topic: TidyTopic, passages: dict[str, Passage]) -> bool:
    return not topic.is_read and any(key in passages for key in topic.subjects)


def _waiting(topic: TidyTopic, passages: dict[str, Passage]) -> Waiting:
    seen = [passages[key] for key in topic.passages if key in passages]
    paths = list(dict.fromkeys(passage.note.memory.path for passage in seen))
    return Waiting(topic.id, topic.scope_id, sum(passage.size for passage in seen), paths)
