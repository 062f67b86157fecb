"""The JSON for what the next session sees, which the command and the API share."""

from typing import Self

from pydantic import BaseModel, Field

from recollate.agents.loading.context import Loaded, Meter, Skipped
from recollate.curate.workspace import Workspace
from recollate.next_session.audience import Audience, audience_of
from recollate.next_session.foresee import Foresight
from recollate.next_session.sees import Answer
from recollate.shapes.memories import MemoryWithText
from recollate.store.memories import find_memory


class SessionContext(BaseModel):
    agent: str
    title: str
    cwd: str
    measured_on: str = Field(description="The version of the agent whose rules these are.")
    files: list[Loaded] = Field(description="In the order in which they load.")
    not_loaded: list[Skipped]
    meters: list[Meter]
    tokens: int = Field(description="A rough estimate.")
    notes: list[str]
    links: dict[str, str]
    needs_restart: bool = Field(description="Whether a running session misses a change.")
    own_check: str = Field(description="How to ask the agent itself.")

    @classmethod
    def of(cls, foresight: Foresight) -> Self:
        return cls(
            agent=foresight.loader.kind,
            title=foresight.loader.title,
            cwd=foresight.cwd,
            measured_on=foresight.loader.version,
            files=foresight.loaded,
            not_loaded=foresight.skipped,
            meters=foresight.meters,
            tokens=foresight.tokens,
            notes=foresight.notes,
            links=foresight.links,
            needs_restart=foresight.loader.needs_restart,
            own_check=foresight.loader.own_check,
        )


class Sights(BaseModel):
    agents: list[Answer]


class ShownMemory(MemoryWithText):
    next_session: Audience | None = Field(description="What each agent's next session sees of it.")

    @classmethod
    def named(cls, workspace: Workspace, reference: str) -> Self:
        with workspace.reading() as session:
            row = find_memory(session, reference)
            memory = MemoryWithText.of(session, workspace.guard(session), row)
            return cls(**vars(memory), next_session=audience_of(workspace, session, row))


class AutoMemory(BaseModel):
    agent: str
    on: bool | None = Field(description="Null when the agent has no such setting.")
    why_not: str = Field(description="Why it cannot be switched, if it cannot.")
    path: str = Field(description="The settings file that a switch writes to.")
    changed: bool
