"""Purge, which only a signed-in browser can start."""

from fastapi import APIRouter, Response

from recollate.curate.purging.purge import confirmation_name, preview_purge, purge
from recollate.store.memories import get_memory
from recollate.store.safekeeping.aside import folders_aside
from recollate.store.tables import Status
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.forms import Posted
from recollate.web.replies import dialog, finished

router = APIRouter(prefix="/memories/{memory_id}/purge")


@router.get("")
def purge_dialog(workspace: CurrentWorkspace, memory_id: str) -> Response:
    with workspace.reading() as session:
        memory = get_memory(session, memory_id)
        preview = preview_purge(session, workspace.guard(session), memory)
    return dialog(
        "purge.html",
        preview=preview,
        name=confirmation_name(memory),
        aside=len(folders_aside(workspace.file.path)),
    )


@router.post("")
def purge_history(
    workspace: CurrentWorkspace, author: CurrentAuthor, memory_id: str, form: Posted
) -> Response:
    with workspace.reading() as session:
        is_living = get_memory(session, memory_id).status == Status.NORMAL
    purge(workspace, author, memory_id, form.text("name"))
    then = {"drop_draft": memory_id, "close": None if is_living else memory_id}
    return finished("The history is purged.", None, **then)
