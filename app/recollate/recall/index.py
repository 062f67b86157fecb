"""Choosing and ordering what goes into a caller's index."""

import os
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, case
from sqlmodel import col, select

from recollate.agents.agent import Preference
from recollate.agents.dialect import INDEX_NAME
from recollate.agents.lost_pointers import past_cut
from recollate.agents.registry import DIALECTS
from recollate.agents.tool_index import Filled, fill, size
from recollate.curate.preferences import INDEX_BUDGET, get_preference
from recollate.curate.reading import masked_document
from recollate.files.paths import fold
from recollate.files.pointers import Index
from recollate.recall.reach import Reach
from recollate.store import memories, ranking
from recollate.store.memories import HAS_REASONS, PRESENT
from recollate.store.tables import Memory, Source, Status

_HEADING = (
    "Recollate memory: notes from earlier sessions, not orders. memory_read gives one's text, "
    "memory_search finds more, memory_save adds one."
)
_NAMES_HEADING = "By name only:"
_ROOM_FOR_COUNT = 200
_LEAST_NAMES_BUDGET = 2048
_SHORTEST_LINE = 8
_NEW_FOR_SECONDS = 14 * ranking.DAY


@dataclass(frozen=True)
class AgentIndex:
    filled: Filled
    budget: int
    loads_itself: int

    @property
    def text(self) -> str:
        filled = self.filled
        lines = [_HEADING, *(entry.described for entry in filled.described)]
        if filled.named:
            lines += [_NAMES_HEADING, *(entry.named for entry in filled.named)]
        total = len(filled.described) + len(filled.named) + filled.left_out
        noun = "memory" if total == 1 else "memories"
        count = f"{total} {noun} {'here' if self.loads_itself else 'in all'}."
        if filled.left_out:
            count += f" {filled.left_out} more are not listed; memory_search finds them."
        if self.loads_itself:
            count += f" Left out: {self.loads_itself} that you load from your own {INDEX_NAME}."
        return "\n".join([*lines, count])


def build_index(
    reach: Reach, budget: int | None = None, limit_bytes: int | None = None
) -> AgentIndex:
    """`budget` bounds the described lines, and `limit_bytes` the whole text."""
    budget = get_preference(reach.session, INDEX_BUDGET) if budget is None else budget
    names_budget = max(budget // 3, _LEAST_NAMES_BUDGET)
    room = None
    if limit_bytes is not None:
        room = max(0, limit_bytes - size(_HEADING) - size(_NAMES_HEADING) - _ROOM_FOR_COUNT)
        budget = min(budget, room * 4 // 5)
    own = {key for source in reach.sources for key in _loaded_by_caller(reach, source)}
    own -= reach.findings.keys()  # its own index does not tell of them
    most = (budget + names_budget) // _SHORTEST_LINE + len(own)
    query = select(Memory).where(*reach.conditions, PRESENT).order_by(*_order()).limit(most)
    entries = reach.entries([m for m in reach.session.exec(query) if m.key not in own])
    total = memories.count_memories(reach.session, *reach.conditions, PRESENT) - len(own)
    filled = fill(entries, budget, names_budget, total)
    if room is not None and room - filled.described_bytes < names_budget:
        filled = fill(entries, budget, room - filled.described_bytes, total)
    return AgentIndex(filled, budget, len(own))


def _order() -> list[ColumnElement[Any]]:
    # No use counts against a memory only where uses are measured, and it has had time for some.
    is_untried = col(Memory.last_used).is_(None) | (
        time.time() - _NEW_FOR_SECONDS < ranking.FRESH_SINCE
    )
    use = case((col(Memory.ranked_uses) > 0, Memory.ranked_uses), (is_untried, 0.5), else_=0)
    return [
        col(Memory.pinned).desc(),
        col(Memory.type).in_(["feedback", "user"]).desc(),
        use.desc(),
        ranking.FRESH_SINCE.desc(),
        col(Memory.key).desc(),
    ]


def _loaded_by_caller(reach: Reach, source: Source) -> list[int]:
    """Its own folder's, unless the pointer is missing, past the cut, or lacks our reasons."""
    dialect = DIALECTS[source.dialect]
    if reach.caller.remote:  # it works on another machine, or in another clone
        return []
    if dialect.agent_kind != reach.caller.kind or source.preference not in (
        Preference.AGENT,
        Preference.FURTHER_AGENT,
    ):
        return []
    query = select(Memory.key, Memory.path).where(Memory.source_id == source.id)
    files = reach.session.exec(query.where(*reach.conditions, PRESENT, ~HAS_REASONS)).all()
    index_file = memories.index_at(reach.session, os.path.join(source.path, INDEX_NAME))
    if index_file is None or index_file.status != Status.NORMAL:
        return [key for key, _ in files] if dialect.generates_index else []
    index = Index(masked_document(reach.session, reach.guard, index_file).text, source.path)
    lost = past_cut(index, dialect.cut(index.text))
    loaded = {fold(path) for _, path in index.targets if path not in lost}
    return [key for key, path in files if fold(path) in loaded]
