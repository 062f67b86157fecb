"""The JSON for what the next session sees, which the command and the API share."""

from typing import Self

from pydantic import BaseModel, Field

from recollate.agents.loading.context import Loaded, Meter, Skipped
from recollate.next_session.foresee import Foresight
from recollate.next_session.sees import Sight


class SessionContext(BaseModel):
    agent: str
    cwd: str
    measured_on: str = Field(description="The version of the agent whose rules these are.")
    files: list[Loaded] = Field(description="In the order in which they load.")
    not_loaded: list[Skipped]
    meters: list[Meter]
    tokens: int = Field(description="A rough estimate.")
    notes: list[str]

    @classmethod
    def of(cls, foresight: Foresight) -> Self:
        return cls(
            agent=foresight.loader.kind,
            cwd=foresight.cwd,
            measured_on=foresight.loader.version,
            files=foresight.loaded,
            not_loaded=foresight.skipped,
            meters=foresight.meters,
            tokens=foresight.tokens,
            notes=foresight.notes,
        )


class Sights(BaseModel):
    agents: list[Sight]
