"""A plain export. One with history or withheld memories takes an owner in a browser."""

from fastapi import APIRouter

from recollate.curate.references import scope_id
from recollate.transfer.export.selection import Selection
from recollate.web.access import CurrentWorkspace
from recollate.web.export_download import ZipDownload, export_download

router = APIRouter(tags=["Export"])


@router.get("/export.zip", summary="Today's memories as Markdown files", response_class=ZipDownload)
def export_memories(workspace: CurrentWorkspace, scope: str | None = None) -> ZipDownload:
    return export_download(workspace, Selection(scope_id(workspace, scope) if scope else None), 0)
