"""Reverting all that one agent did."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from recollate.limits import LARGEST_NUMBER
from recollate.review.sweep import preview_sweep, revert_agent
from recollate.review.sweep_span import Span
from recollate.shapes.sweep import AgentRevert
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import Text

router = APIRouter(prefix="/revert-agent", tags=["Changes"])


class AgentAndSpan(BaseModel):
    author: Text = Field(description="As the changes name it.")
    since: Text = Field(description="A date, an ISO time, or an age such as `2h`.")
    until: Text | None = None


class Previewed(AgentAndSpan):
    model_config = ConfigDict(extra="forbid")  # a misspelt `until` would widen the span

    previewed_at: int | None = Field(
        default=None, ge=0, le=LARGEST_NUMBER, description="From the preview: newer changes stay."
    )


@router.get("", summary="Preview reverting one agent's changes")
def preview_agent_revert(
    workspace: CurrentWorkspace, asked: Annotated[AgentAndSpan, Query()]
) -> AgentRevert:
    with workspace.reading() as session:
        span = Span.of(session, asked.author, asked.since, asked.until)
    return AgentRevert.of(preview_sweep(workspace, span))


@router.post("", summary="Revert one agent's changes, as one change")
def revert_one_agent(
    workspace: CurrentWorkspace, author: CurrentAuthor, body: Previewed
) -> AgentRevert:
    with workspace.reading() as session:
        span = Span.of(session, body.author, body.since, body.until)
    return AgentRevert.of(revert_agent(workspace, author, span, body.previewed_at))
