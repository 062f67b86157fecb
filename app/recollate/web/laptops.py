"""What a connected laptop asks beside the tools: whose token it has, its hooks, and its import."""

from contextlib import suppress

from fastapi import APIRouter, Request
from sqlmodel import col, select

from recollate.curate.preferences import agents_enabled
from recollate.recall import hooks
from recollate.recall.caller import Caller, SwitchedOff
from recollate.recall.handover import take_in
from recollate.store.tables import Scope
from recollate.team.laptop_messages import HookAnswer, OwnMemory, Taken, Welcome
from recollate.web.access import CurrentVisitor, CurrentWorkspace
from recollate.web.mcp_endpoint import caller_of

router = APIRouter(prefix="/mcp")


@router.get("/whoami")
def whoami(workspace: CurrentWorkspace, visitor: CurrentVisitor) -> Welcome:
    ids = visitor.token.project_ids if visitor.token else None
    with workspace.reading() as session:
        names = session.exec(select(Scope.name).where(col(Scope.id).in_(ids or ())))
        return Welcome(
            person=visitor.person.name,
            person_id=visitor.person.id,
            workspace=workspace.name,
            read_only=workspace.read_only,
            projects=None if ids is None else sorted(names),
            is_script=not visitor.is_agent,
            enabled=agents_enabled(session),
        )


@router.get("/start")
def start(request: Request, workspace: CurrentWorkspace, limit: int | None = None) -> HookAnswer:
    try:
        return HookAnswer(text=hooks.index_text(workspace, _caller(request), limit))
    except SwitchedOff:
        return HookAnswer()


@router.post("/compact")
def compact(request: Request, workspace: CurrentWorkspace) -> HookAnswer:
    with suppress(SwitchedOff):
        hooks.mark_compaction(workspace, _caller(request))
    return HookAnswer()


@router.post("/import")
def import_one(request: Request, workspace: CurrentWorkspace, memory: OwnMemory) -> Taken:
    return take_in(workspace, _caller(request), memory)


def _caller(request: Request) -> Caller:
    return caller_of(request, request.app.state.reception)
