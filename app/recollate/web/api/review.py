"""Reading the review queue, and deciding on it."""

from fastapi import APIRouter

from recollate.curate.references import memory_id
from recollate.review import decisions
from recollate.review.comments import add_comment
from recollate.review.queue import weigh
from recollate.shapes.review import Comment, Queue, Reopened, ReviewOfMemory, Reviews
from recollate.store.memories import find_memory
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import (
    Limit,
    NewComment,
    Reference,
    ReviewIds,
    RunRevert,
    SeenItems,
    SeenRun,
)

router = APIRouter(prefix="/review", tags=["Review"])


@router.get("", summary="List what waits for review, riskiest first")
def list_waiting(workspace: CurrentWorkspace, limit: Limit = None) -> Queue:
    weigh(workspace)
    with workspace.reading() as session:
        return Queue.of(session, workspace.guard(session), limit)


@router.get("/memories/{ref:path}", summary="One memory's waiting run, reviewer and comments")
def show_review(workspace: CurrentWorkspace, ref: Reference) -> ReviewOfMemory:
    with workspace.reading() as session:
        return ReviewOfMemory.of(session, workspace.guard(session), find_memory(session, ref))


@router.post("/memories/{ref:path}/accept", summary="Accept a run")
def accept_run(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference, body: SeenRun
) -> Reviews:
    return Reviews.of(decisions.accept(workspace, author, memory_id(workspace, ref), body.seen))


@router.post("/memories/{ref:path}/revert", summary="Revert a run, as one change")
def revert_run(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference, body: RunRevert
) -> Reviews:
    decided = decisions.revert_run(
        workspace, author, memory_id(workspace, ref), body.seen, accept_secrets=body.accept_secrets
    )
    return Reviews.of(decided)


@router.post("/memories/{ref:path}/comments", summary="Comment on a memory")
def comment(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference, body: NewComment
) -> Comment:
    added = add_comment(workspace, author, memory_id(workspace, ref), body.text)
    return Comment.of(added, added.text)


@router.post("/accept-low-risk", summary="Accept those of the given runs that have no risk")
def accept_low_risk(workspace: CurrentWorkspace, author: CurrentAuthor, body: SeenItems) -> Reviews:
    return Reviews.of(decisions.accept_low_risk(workspace, author, body.seen))


@router.post("/undo", summary="Take decisions back")
def undo_reviews(workspace: CurrentWorkspace, author: CurrentAuthor, body: ReviewIds) -> Reopened:
    memories = decisions.undo_reviews(workspace, author, body.reviews)
    return Reopened(reopened=[memory.id for memory in memories])
