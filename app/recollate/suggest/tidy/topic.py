"""One topic, as one reader may see it at this moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from recollate.agents.tool_index import TOLD_IN_FULL, rest_of_line
from recollate.curate.guard import Guard
from recollate.store.suggestion_tables import Suggestion, TidyTopic
from recollate.store.tables import Memory
from recollate.suggest.listing import SuggestionFilter
from recollate.suggest.rules.tidy_up import RULE
from recollate.suggest.tidy.passages import Passage, clip, load_notes, passages_of

FINDINGS_BYTES = 1_600
_MOST_FINDINGS = 5
_FINDINGS_KEY = "findings"


@dataclass(frozen=True)
class Topic:
    id: str
    scope_id: str
    memory_ids: frozenset[str]  # also of those that have changed since it was gathered
    passages: list[Passage]
    has_news: bool  # it is unread, and the reader may see a passage that it is read for
    blocks: dict[str, str]  # what the reader gets, in order, by key

    @property
    def revisions(self) -> dict[str, int]:
        return {each.note.memory.id: each.note.memory.revision for each in self.passages}

    @property
    def text(self) -> str:
        return "\n\n".join(self.blocks.values())


def open_topic(session: Session, guard: Guard, stored: TidyTopic, reach: Sequence[Any]) -> Topic:
    """Without what has changed, or gone out of reach, since it was gathered."""
    notes = load_notes(session, col(Memory.id).in_(set(stored.passages.values())), *reach)
    current = passages_of(notes)
    passages = [current[key] for key in stored.passages if key in current]
    blocks = {passage.key: passage.shown(guard.masked) for passage in passages}
    if findings := _findings_on(session, passages):
        blocks[_FINDINGS_KEY] = guard.masked(findings)
    has_news = not stored.is_read and any(key in current for key in stored.subjects)
    memory_ids = frozenset(note.memory.id for note in notes)
    return Topic(stored.id, stored.scope_id, memory_ids, passages, has_news, blocks)


def findings_in(session: Session, *conditions: Any) -> Sequence[Suggestion]:
    """What the rules found, the worst first. The doubtful too: a reader can settle those."""
    pending = SuggestionFilter(doubtful=None).conditions()
    query = select(Suggestion).where(*pending, Suggestion.rule != RULE.name, *conditions)
    return session.exec(query.order_by(col(Suggestion.weight).desc(), col(Suggestion.id))).all()


def _findings_on(session: Session, passages: Sequence[Passage]) -> str:
    """Only those that rest on nothing else, since a message may quote any file that it cites."""
    memories = {passage.note.memory.key: passage.note.memory for passage in passages}
    paths = {memory.path for memory in memories.values()}
    revisions = {memory.id: memory.revision for memory in memories.values()}
    lines = []
    for each in findings_in(session, col(Suggestion.memory_key).in_(memories)):
        if paths.issuperset(each.paths) and each.revisions.items() <= revisions.items():
            cited = ", ".join(dict.fromkeys([memories[each.memory_key].id, *each.revisions]))
            kind = f"{each.rule}, doubtful" if each.is_doubtful else each.rule
            told = f": {rest_of_line(each.message)}" if each.rule in TOLD_IN_FULL else ""
            lines.append(f"finding ({kind}) on {cited}{told}")
    most_bytes = FINDINGS_BYTES // _MOST_FINDINGS - 1
    return "\n".join(clip(line, most_bytes) for line in lines[:_MOST_FINDINGS])
