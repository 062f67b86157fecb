"""One topic, as one reader may see it at this moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col

from recollate.agents.tool_index import rest_of_line
from recollate.curate.guard import Guard
from recollate.store.suggestion_tables import Suggestion, TidyTopic
from recollate.store.tables import Memory
from recollate.suggest.listing import SuggestionFilter, list_suggestions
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
    def text(self) -> str:
        return "\n\n".join(self.blocks.values())


def open_topic(session: Session, guard: Guard, stored: TidyTopic, reach: Sequence[Any]) -> Topic:
    """Without what has changed, or gone out of reach, since it was gathered."""
    notes = load_notes(session, col(Memory.id).in_(set(stored.passages.values())), *reach)
    current = passages_of(notes)
    passages = [current[key] for key in stored.passages if key in current]
    blocks = {passage.key: passage.shown(guard.masked) for passage in passages}
    if findings := _findings_on(session, stored.scope_id, passages):
        blocks[_FINDINGS_KEY] = guard.masked(findings)
    has_news = not stored.is_read and any(key in current for key in stored.subjects)
    memory_ids = frozenset(note.memory.id for note in notes)
    return Topic(stored.id, stored.scope_id, memory_ids, passages, has_news, blocks)


def findings_in(session: Session, scope_id: str) -> list[Suggestion]:
    """What the rules found, the doubtful too: a reader can settle those."""
    pending = list_suggestions(session, SuggestionFilter(doubtful=None, scope_id=scope_id))
    return [each for each in pending if each.rule != RULE.name]


def _findings_on(session: Session, scope_id: str, passages: Sequence[Passage]) -> str:
    """Only those that rest on nothing else, since a message may quote any file that it cites."""
    memories = {passage.note.memory.key: passage.note.memory for passage in passages}
    paths = {memory.path for memory in memories.values()}
    revisions = {memory.id: memory.revision for memory in memories.values()}
    lines = [
        f"finding on {memories[each.memory_key].id} ({each.rule}{', doubtful' * each.is_doubtful})"
        f": {rest_of_line(each.message)}"
        for each in findings_in(session, scope_id)
        if each.memory_key in memories
        and paths.issuperset([*each.paths, *(quote["path"] for quote in each.quotes)])
        and each.revisions.items() <= revisions.items()
    ]
    return "\n".join(
        clip(line, FINDINGS_BYTES // _MOST_FINDINGS - 1) for line in lines[:_MOST_FINDINGS]
    )
