"""The JSON of a correction and of its check, which the command and the API share."""

from typing import Self

from pydantic import BaseModel, Field

from recollate.curate.correct.correct import Proposal
from recollate.curate.correct.edits import Edit
from recollate.next_session.arrival import Arrival, Check, Leftover


class CorrectionEdit(BaseModel):
    id: str
    path: str
    memory: str | None = Field(description="The file's id, unless it is yet to be made.")
    part: str
    line: int | None
    before: str = Field(description="The copy. A block, a note or an addition leaves it standing.")
    after: str
    ticked: bool
    doubt: str = Field(description="Why it is only offered.")

    @classmethod
    def of(cls, edit: Edit) -> Self:
        return cls(
            id=edit.id,
            path=edit.path,
            memory=edit.memory.id if edit.memory else None,
            part=edit.label,
            line=edit.line,
            before=edit.before,
            after=edit.after,
            ticked=edit.is_ticked,
            doubt=edit.doubt,
        )


class CorrectionCheck(BaseModel):
    change: int
    folder: str
    reverted: bool
    agents: list[Arrival]
    left: list[Leftover] = Field(description="Files that still make the claim, uncorrected.")
    notes: list[str]

    @classmethod
    def of(cls, check: Check) -> Self:
        return cls(
            change=check.made.change_id,
            folder=check.folder,
            reverted=check.is_reverted,
            agents=check.arrivals,
            left=check.leftovers,
            notes=check.notes,
        )


class CorrectionResult(BaseModel):
    change: int | None = Field(description="None for a preview, and when nothing was changed.")
    edits: list[CorrectionEdit]
    not_corrected: list[Leftover]
    followers: list[str] = Field(description="Files in which only a link or a pointer follows.")
    seen: str = Field(description="Hand it back, to be refused if a file has changed since.")
    warnings: list[str]
    check: CorrectionCheck | None = None

    @classmethod
    def of(cls, proposal: Proposal, warnings: list[str], check: Check | None = None) -> Self:
        return cls(
            change=check.made.change_id if check else None,
            edits=[CorrectionEdit.of(edit) for edit in proposal.edits],
            not_corrected=[
                Leftover(u.memory.id, u.memory.path, u.cause) for u in proposal.unreached
            ],
            followers=proposal.followers,
            seen=proposal.seen,
            warnings=warnings,
            check=CorrectionCheck.of(check) if check else None,
        )
