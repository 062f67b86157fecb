"""The JSON of memories.

A memory's row holds masked text only. Its body comes from `open_document` and nowhere else.
"""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.curate.notes import note_mask
from recollate.curate.reading import open_document
from recollate.curate.workspace import Workspace
from recollate.shapes.times import Time, iso_time
from recollate.store import memories, tables, tallies
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.memories import MemoryFilter
from recollate.store.ranking import explanation
from recollate.store.reasons import status_of
from recollate.store.search import search_memories

if TYPE_CHECKING:
    from recollate.curate.writing.commit import Outcome

_PLACES = KeptQuery(
    select(tables.Source.id, tables.Source.label, tables.Scope.name)
    .join(tables.Scope)
    .where(col(tables.Source.id).in_(listed("sources")))
)

ChangeId = Annotated[int | None, Field(description="Null when there was nothing to change.")]


class Reason(BaseModel):
    id: str
    doubt: str = Field(description="`stale`, `wrong`, `supersedes` or `person`.")
    note: str
    author: str
    time: Time


class Memory(BaseModel):
    id: str
    name: str
    description: str
    type: str
    path: str
    scope: str = Field(description="`user`, or the project's name.")
    pinned: bool
    status: str = Field(
        description="`normal`, `suspect`, `quiet`, `archived`, `superseded`, `forgotten`, "
        "`missing` or `untracked`."
    )
    revision: int
    author: str
    updated: Time
    source: str
    uses: int
    kind: str
    kinds: list[str] = Field(description="The kinds of agent that may read it. Empty for all.")
    reasons: list[Reason] = Field(description="Why it is suspect.")
    retired_because: str = Field(description="Why it was archived or superseded.")
    successor: str | None = Field(description="The id of the memory that superseded it.")
    problem: str | None = Field(description="Why the file cannot be read.")


class MemoryWithText(Memory):
    text: str

    @classmethod
    def of(cls, session: Session, guard: Guard, row: tables.Memory) -> Self:
        text = open_document(session, guard, row).body
        return cls(**vars(_memories(session, [row])[0]), text=text)


class ChangedMemory(Memory):
    change: ChangeId
    warnings: list[str]

    @classmethod
    def of(cls, workspace: Workspace, outcome: "Outcome") -> Self:
        with workspace.reading() as session:
            memory = _memories(session, [outcome.memory])[0]
        return cls(**vars(memory), change=outcome.change_id, warnings=outcome.warnings)


class RankedMemory(Memory):
    rank: str = Field(description="How its ratings, age and use weigh, in a sentence.")

    @classmethod
    def of(cls, workspace: Workspace, row: tables.Memory) -> Self:
        with workspace.reading() as session:
            return cls(**vars(_memories(session, [row])[0]), rank=explanation(row, time.time()))


class ChangedMemories(BaseModel):
    memories: list[Memory]
    change: ChangeId
    warnings: list[str]

    @classmethod
    def of(cls, workspace: Workspace, outcome: "Outcome") -> Self:
        with workspace.reading() as session:
            changed = _memories(session, outcome.memories)
        return cls(memories=changed, change=outcome.change_id, warnings=outcome.warnings)


class MemoryList(BaseModel):
    memories: list[Memory]
    withheld: int = Field(description="How many in the scope are left out, as they look secret.")

    @classmethod
    def of(cls, session: Session, wanted: MemoryFilter, limit: int | None) -> Self:
        rows = memories.list_memories(session, wanted, limit=limit)
        withheld = tallies.count_withheld(session, wanted.scope_id)
        return cls(memories=_memories(session, rows), withheld=withheld)


class SearchResult(MemoryList):
    matched: Literal["all", "some"] = Field(description="How many of the words each hit holds.")

    @classmethod
    def of_words(
        cls, session: Session, words: str, wanted: MemoryFilter, limit: int | None
    ) -> Self:
        hits = search_memories(session, words, wanted, limit=limit)
        # Not narrowed by the words, or a search could spell out a withheld secret.
        withheld = tallies.count_withheld(session, wanted.scope_id)
        found = _memories(session, hits.memories)
        return cls(memories=found, withheld=withheld, matched=hits.matched)


def _memories(session: Session, rows: Sequence[tables.Memory]) -> list[Memory]:
    places = _PLACES.rows(session, sources={row.source_id for row in rows})
    place_of = {source_id: {"source": label, "scope": scope} for source_id, label, scope in places}
    mask = note_mask(session)
    return [
        Memory.model_validate(vars(row) | place_of[row.source_id] | _derived(row, mask))
        for row in rows
    ]


def _derived(row: tables.Memory, mask: Callable[[str], str]) -> dict[str, object]:
    return {
        "updated": iso_time(row.updated),
        "status": status_of(row),
        "kinds": list(filter(None, row.kinds.split(","))),
        "reasons": [
            reason | {"time": iso_time(reason["time"]), "note": mask(reason["note"])}
            for reason in row.reasons
        ],
        "retired_because": mask((row.retirement or {}).get("reason", "")),
        "successor": (row.retirement or {}).get("successor"),
    }
