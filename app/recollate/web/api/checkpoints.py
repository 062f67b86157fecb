"""Saving, listing, comparing and restoring checkpoints."""

from fastapi import APIRouter

from recollate.curate.checkpoint import save_checkpoint
from recollate.shapes.checkpoints import Checkpoint, CheckpointList, Restoration
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import InScope, Label, Limit, Restore

router = APIRouter(prefix="/checkpoints", tags=["Checkpoints"])


@router.get("", summary="List checkpoints, newest first")
def list_checkpoints(workspace: CurrentWorkspace, limit: Limit = None) -> CheckpointList:
    with workspace.reading() as session:
        return CheckpointList.of(session, limit)


@router.post("", summary="Mark this point in the history", status_code=201)
def new_checkpoint(workspace: CurrentWorkspace, author: CurrentAuthor, body: Label) -> Checkpoint:
    return Checkpoint.of(save_checkpoint(workspace, author, body.label))


@router.get("/{ref}", summary="Compare a checkpoint with now")
def compare_checkpoint(workspace: CurrentWorkspace, ref: str, scope: InScope = None) -> Restoration:
    return Restoration.preview(workspace, ref, scope)


@router.post("/{ref}/restore", summary="Restore a checkpoint as one change")
def restore_checkpoint(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: str, body: Restore
) -> Restoration:
    preview = Restoration.preview(workspace, ref, body.scope)
    if body.previewed_at is not None:
        preview.previewed_at = body.previewed_at
    return preview.carried_out(workspace, author, accept_secrets=body.accept_secrets)
