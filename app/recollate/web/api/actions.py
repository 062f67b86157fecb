"""Pin, forget, move, status and rating: for one memory, and for many as one change."""

from fastapi import APIRouter

from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.pin import pin, unpin
from recollate.curate.rate import rate
from recollate.curate.references import memory_id, scope_id
from recollate.curate.status import set_status
from recollate.curate.unforget import unforget
from recollate.shapes.memories import ChangedMemories, ChangedMemory, RankedMemory
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import (
    Confirmation,
    ConfirmedSelection,
    Destination,
    MovedSelection,
    NewStatus,
    Rating,
    Reference,
    Selection,
)

router = APIRouter(prefix="/memories", tags=["Actions"])


@router.post("/{ref:path}/pin", summary="Pin a memory")
def pin_memory(workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference) -> ChangedMemory:
    return ChangedMemory.of(workspace, pin(workspace, author, [memory_id(workspace, ref)]))


@router.post("/{ref:path}/unpin", summary="Unpin a memory")
def unpin_memory(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference
) -> ChangedMemory:
    return ChangedMemory.of(workspace, unpin(workspace, author, [memory_id(workspace, ref)]))


@router.post("/{ref:path}/forget", summary="Forget a memory")
def forget_memory(
    workspace: CurrentWorkspace,
    author: CurrentAuthor,
    ref: Reference,
    body: Confirmation | None = None,
) -> ChangedMemory:
    """One that is pinned, holds many facts or is tracked by git needs `confirmed`.

    Without it, the refusal has the code `confirm` and lists the `cautions`.
    """
    body, subjects = body or Confirmation(), [memory_id(workspace, ref)]
    outcome = forget(workspace, author, subjects, confirmed=body.confirmed, passage=body.passage)
    return ChangedMemory.of(workspace, outcome)


@router.post("/{ref:path}/unforget", summary="Bring back a forgotten or missing memory")
def unforget_memory(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference
) -> ChangedMemory:
    outcome = unforget(workspace, author, [memory_id(workspace, ref, gone_first=True)])
    return ChangedMemory.of(workspace, outcome)


@router.post("/{ref:path}/move", summary="Move a memory to another scope or source")
def move_memory(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference, body: Destination
) -> ChangedMemory:
    subjects = [memory_id(workspace, ref)]
    outcome = move(workspace, author, subjects, scope_id(workspace, body.scope), body.source_id)
    return ChangedMemory.of(workspace, outcome)


@router.post("/{ref:path}/status", summary="Set a memory's status")
def change_status(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference, body: NewStatus
) -> ChangedMemory:
    subjects = [memory_id(workspace, ref)]
    successor = body.successor and memory_id(workspace, body.successor)
    outcome = set_status(workspace, author, subjects, body.status, body.reason, successor)
    return ChangedMemory.of(workspace, outcome)


@router.post("/{ref:path}/rate", summary="Rate a memory, or confirm that it is still true")
def rate_memory(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference, body: Rating
) -> RankedMemory:
    return RankedMemory.of(
        workspace, rate(workspace, author, memory_id(workspace, ref), body.verdict, body.note)
    )


@router.post("/pin", summary="Pin many memories as one change")
def pin_memories(
    workspace: CurrentWorkspace, author: CurrentAuthor, body: Selection
) -> ChangedMemories:
    return ChangedMemories.of(workspace, pin(workspace, author, body.ids))


@router.post("/unpin", summary="Unpin many memories as one change")
def unpin_memories(
    workspace: CurrentWorkspace, author: CurrentAuthor, body: Selection
) -> ChangedMemories:
    return ChangedMemories.of(workspace, unpin(workspace, author, body.ids))


@router.post("/forget", summary="Forget many memories as one change")
def forget_memories(
    workspace: CurrentWorkspace, author: CurrentAuthor, body: ConfirmedSelection
) -> ChangedMemories:
    """If any of them needs `confirmed` and it is not given, none is forgotten."""
    outcome = forget(workspace, author, body.ids, confirmed=body.confirmed, passage=body.passage)
    return ChangedMemories.of(workspace, outcome)


@router.post("/unforget", summary="Bring back many memories as one change")
def unforget_memories(
    workspace: CurrentWorkspace, author: CurrentAuthor, body: Selection
) -> ChangedMemories:
    return ChangedMemories.of(workspace, unforget(workspace, author, body.ids))


@router.post("/move", summary="Move many memories as one change")
def move_memories(
    workspace: CurrentWorkspace, author: CurrentAuthor, body: MovedSelection
) -> ChangedMemories:
    outcome = move(workspace, author, body.ids, scope_id(workspace, body.scope), body.source_id)
    return ChangedMemories.of(workspace, outcome)
