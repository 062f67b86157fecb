"""Correcting a claim in every copy, and the check that follows."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from recollate.curate.correct.choices import Choices
from recollate.curate.correct.correct import add_for_agent, correct, propose
from recollate.curate.correct.coverage import coverage_for
from recollate.curate.correct.fact import Fact, parse_mode
from recollate.curate.correct.record import Correcting
from recollate.curate.workspace import Workspace
from recollate.errors import Invalid
from recollate.next_session.arrival import check_correction
from recollate.next_session.folders import session_folder
from recollate.shapes.corrections import CorrectionCheck, CorrectionResult
from recollate.shapes.memories import ChangedMemories
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import Text
from recollate.web.forms import Number

router = APIRouter(prefix="/corrections", tags=["Corrections"])

Project = Annotated[
    str | None, Query(description="A known project's folder. Else that of the correction.")
]


class NewCorrection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    wrong: Text
    right: Text
    source: Text
    summary: Text = ""
    mode: Text | None = Field(default=None, description="in-place, replace or supersede.")
    scope: Text | None = Field(default=None, description="`user`, or a project's name or id.")
    everywhere: bool = False
    tick: list[Text] = Field(default=[], description="Offered edits to make, by id or path.")
    leave_out: list[Text] = []
    texts: dict[Text, Text] = Field(default={}, description="Other words for edits, by id.")
    add_to: list[Text] = Field(default=[], description="Agents to tell in an instruction file.")
    seen: Text | None = Field(default=None, description="From the preview.")

    def parsed(self, workspace: Workspace) -> tuple[Correcting, Choices]:
        if bool(self.scope) == self.everywhere:
            raise Invalid("Give either a scope, or everywhere: true.")
        fact, mode = Fact(self.wrong, self.right, self.source, self.summary), parse_mode(self.mode)
        coverage = coverage_for(workspace, self.scope, everywhere=self.everywhere)
        choices = Choices(self.tick, self.leave_out, self.texts, self.add_to, self.seen)
        return Correcting(fact, coverage, mode), choices


@router.post("/preview", summary="Find every copy of a claim, and show each edit")
def preview_correction(workspace: CurrentWorkspace, body: NewCorrection) -> CorrectionResult:
    proposal = propose(workspace, *body.parsed(workspace))
    return CorrectionResult.of(proposal, proposal.warnings)


@router.post("", summary="Correct a claim, as one change")
def make_correction(
    workspace: CurrentWorkspace, author: CurrentAuthor, body: NewCorrection
) -> CorrectionResult:
    done = correct(workspace, author, *body.parsed(workspace))
    change_id = done.outcome.change_id
    check = check_correction(workspace, change_id) if change_id else None
    return CorrectionResult.of(done.proposal, done.outcome.warnings, check)


@router.get("/{change}", summary="What each agent's next session gets of a correction")
def correction_check(
    workspace: CurrentWorkspace, change: Number, project: Project = None
) -> CorrectionCheck:
    return CorrectionCheck.of(check_correction(workspace, change, _folder(workspace, project)))


@router.post("/{change}/add/{agent}", summary="Put the right fact in an agent's instruction file")
def add_right_fact(
    workspace: CurrentWorkspace,
    author: CurrentAuthor,
    change: Number,
    agent: str,
    project: Project = None,
) -> ChangedMemories:
    outcome = add_for_agent(workspace, author, change, agent, _folder(workspace, project))
    return ChangedMemories.of(workspace, outcome)


def _folder(workspace: Workspace, project: str | None) -> str | None:
    return session_folder(workspace, project) if project else None
