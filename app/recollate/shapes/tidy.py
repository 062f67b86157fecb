"""The JSON of a tidy-up. Keys are only ever added."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from recollate.store.suggestion_tables import TidyRun
from recollate.suggest.tidy.outgoing import Outgoing


class Run(BaseModel):
    reader: str
    state: str
    started: datetime
    topics: int = Field(description="That waited at its start. 0 for an agent's run.")
    topics_read: int
    tokens: int
    drafts: int
    dropped: dict[str, int] = Field(description="Drafts, by cause.")
    problem: str | None

    @classmethod
    def of(cls, run: TidyRun) -> Self:
        return cls(**run.model_dump())


class Tidying(BaseModel):
    url: str
    model: str
    topics: int
    paths: list[str] = Field(description="The files whose text is sent.")
    estimated_tokens: int
    token_budget: int
    texts: list[str] | None = Field(default=None, description="Each topic as it is sent.")
    run: Run | None = Field(default=None, description="Null if nothing was sent.")

    @classmethod
    def of(cls, outgoing: Outgoing) -> Self:
        return cls(
            url=outgoing.endpoint.url,
            model=outgoing.endpoint.model,
            topics=len(outgoing.topics),
            paths=outgoing.paths,
            estimated_tokens=outgoing.tokens,
            token_budget=outgoing.endpoint.token_budget,
        )


class Runs(BaseModel):
    runs: list[Run] = Field(description="The latest first.")
    next_run: datetime | None
