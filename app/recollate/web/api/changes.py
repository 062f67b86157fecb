"""Reading and reverting changes."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from recollate.curate.revert import revert
from recollate.limits import LARGEST_NUMBER
from recollate.review.sweep_span import parse_end, parse_start
from recollate.shapes.changes import ChangeList
from recollate.shapes.memories import ChangedMemories
from recollate.store.history import ChangeFilter
from recollate.store.memories import find_memory
from recollate.store.scopes import find_scope
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import InScope, Limit, Revert
from recollate.web.audit_download import AuditDownload, audit_download

router = APIRouter(prefix="/changes", tags=["Changes"])

OfMemory = Annotated[str | None, Query(description="Only one memory's: id, path or name.")]
Moment = Annotated[str | None, Query(description="A date, an ISO time, or an age such as `2h`.")]


@router.get("", summary="List changes, newest first")
def list_changes(
    workspace: CurrentWorkspace,
    memory: OfMemory = None,
    scope: InScope = None,
    limit: Limit = None,
    before: Annotated[
        int | None, Query(ge=0, le=LARGEST_NUMBER, description="Only those older than this id.")
    ] = None,
) -> ChangeList:
    with workspace.reading() as session:
        wanted = ChangeFilter(
            memory_key=find_memory(session, memory).key if memory else None,
            scope_id=find_scope(session, scope).id if scope else None,
        )
        return ChangeList.of(session, wanted, limit, before)


@router.get(".csv", summary="The audit trail, newest first", response_class=AuditDownload)
def audit_trail(
    workspace: CurrentWorkspace,
    memory: OfMemory = None,
    scope: InScope = None,
    author: str | None = None,
    operation: str | None = None,
    since: Moment = None,
    until: Moment = None,
) -> AuditDownload:
    with workspace.reading() as session:
        wanted = ChangeFilter(
            memory_key=find_memory(session, memory).key if memory else None,
            scope_id=find_scope(session, scope).id if scope else None,
            author=author or None,
            operation=operation or None,
            since=parse_start(since) if since else None,
            until=parse_end(until) if until else None,
        )
    return audit_download(workspace, wanted)


@router.post("/{id}/revert", summary="Revert a change")
def revert_change(
    workspace: CurrentWorkspace,
    author: CurrentAuthor,
    id: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)],
    body: Revert | None = None,
) -> ChangedMemories:
    """The revert is a change too, and can be reverted."""
    body = body or Revert()
    outcome = revert(workspace, author, id, body.mode, accept_secrets=body.accept_secrets)
    return ChangedMemories.of(workspace, outcome)
