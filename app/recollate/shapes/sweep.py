"""The JSON for reverting one agent, which the command and the API share."""

from typing import Self

from pydantic import BaseModel, Field

from recollate.review.sweep import Sweep
from recollate.shapes.times import Time, iso_time


class RevertedFile(BaseModel):
    id: str
    name: str
    path: str
    action: str = Field(description="`change`, `remove` or `bring back`.")
    keeps_later_work: bool


class LeftFile(BaseModel):
    id: str
    name: str
    path: str
    why: str


class AgentRevert(BaseModel):
    author: str
    since: Time
    until: Time | None
    files: list[RevertedFile]
    left: list[LeftFile] = Field(description="Those that stay as they are.")
    previewed_at: int = Field(description="The newest change that this comparison knows.")
    change: int | None = Field(description="Null for a preview.")
    warnings: list[str]

    @classmethod
    def of(cls, sweep: Sweep) -> Self:
        span, outcome, named = sweep.span, sweep.outcome, {"id", "name", "path"}
        return cls(
            author=span.author,
            since=iso_time(span.since),
            until=iso_time(span.until) if span.until else None,
            files=[
                RevertedFile(
                    **each.memory.model_dump(include=named),
                    action=each.action,
                    keeps_later_work=each.keeps_later_work,
                )
                for each in sweep.undoings
            ],
            left=[LeftFile(**e.memory.model_dump(include=named), why=e.why) for e in sweep.left],
            previewed_at=sweep.previewed_at,
            change=outcome.change_id if outcome else None,
            warnings=outcome.warnings if outcome else [],
        )
