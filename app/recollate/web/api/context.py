"""What an agent's next session loads, and who sees a phrase."""

from typing import Annotated

from fastapi import APIRouter, Query

from recollate.next_session.folders import session_folder
from recollate.next_session.foresee import foresee
from recollate.next_session.sees import who_sees
from recollate.shapes.context import SessionContext, Sights
from recollate.web.access import CurrentWorkspace

router = APIRouter(tags=["Next session"])

Project = Annotated[str, Query(description="A known project's folder, or one of its worktrees.")]
Below = Annotated[str, Query(description="The sub-folder in which the session starts.")]


@router.get("/context/{agent}", summary="What an agent's next session loads")
def session_context(
    workspace: CurrentWorkspace, agent: str, project: Project, below: Below = ""
) -> SessionContext:
    return SessionContext.of(foresee(workspace, agent, session_folder(workspace, project, below)))


@router.get("/sees", summary="Whether each agent's next session sees a phrase")
def sights(workspace: CurrentWorkspace, phrase: str, project: Project, below: Below = "") -> Sights:
    return Sights(agents=who_sees(workspace, session_folder(workspace, project, below), phrase))
