"""The JSON of held saves, for commands and the API. Its text is masked."""

from typing import Self

from pydantic import BaseModel, Field
from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.curate.workspace import Workspace
from recollate.files.diff import diff, signed_lines
from recollate.review.held import get_held, waiting_saves
from recollate.review.prepared import Prepared
from recollate.shapes.times import Time, iso_time
from recollate.store.held_tables import HeldSave, HeldState


class HeldItem(BaseModel):
    id: int
    operation: str = Field(description="`create`, `edit` or `forget`.")
    name: str
    author: str
    time: Time
    is_low_risk: bool = Field(description="As it was when it was held.")

    @classmethod
    def of(cls, guard: Guard, held: HeldSave) -> Self:
        return cls(
            **held.model_dump(include={"id", "operation", "author"}),
            name=guard.masked(held.name),
            time=iso_time(held.time),
            is_low_risk=not held.weight,
        )

    @classmethod
    def waiting(cls, session: Session, guard: Guard, limit: int | None) -> list[Self]:
        return [cls.of(guard, held) for held in waiting_saves(session, limit=limit)]


class HeldComment(BaseModel):
    text: str
    author: str
    time: Time


class HeldInFull(HeldItem):
    state: str = Field(description="`waiting`, `approved` or `rejected`.")
    decided_by: str | None
    change: int | None = Field(description="The one that approving made.")
    memory: str | None = Field(description="Its id. Null for one that is yet to be made.")
    why: list[str] = Field(description="Each risk, in words.")
    obstacle: str | None = Field(description="Why it cannot be approved as it stands.")
    is_token_revoked: bool
    diff: list[str] = Field(description="From now. Lines start with `-`, `+` or a space.")
    comments: list[HeldComment]
    warnings: list[str] = []

    @classmethod
    def read(cls, workspace: Workspace, held_id: int, warnings: list[str] | None = None) -> Self:
        with workspace.reading() as session:
            guard, held = workspace.guard(session), get_held(session, held_id)
            prepared, waits = Prepared(session, guard, held), held.state == HeldState.WAITING
            ends = prepared.ends if waits else (None, None)
            old, new = (guard.masked_text_of(end.on_disk if end else None) for end in ends)
            return cls(
                **HeldItem.of(guard, held).model_dump(),
                state=held.state,
                decided_by=held.decided_by,
                change=held.made_change,
                memory=prepared.memory.id if prepared.memory else None,
                why=[risk.why for risk in prepared.risks] if waits else [],
                obstacle=prepared.obstacle if waits else None,
                is_token_revoked=prepared.is_token_revoked,
                diff=signed_lines(diff(old, new)),
                comments=[
                    HeldComment(**each | {"time": iso_time(each["time"])})
                    for each in prepared.comments
                ],
                warnings=warnings or [],
            )
