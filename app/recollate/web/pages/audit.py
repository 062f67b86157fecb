"""The Changes tab's button for the audit trail."""

from fastapi import APIRouter, Response

from recollate.web.access import CurrentWorkspace
from recollate.web.audit_download import audit_download
from recollate.web.pages.changes import Asked

router = APIRouter()


@router.get("/changes.csv")
def download(workspace: CurrentWorkspace, query: Asked) -> Response:
    with workspace.reading() as session:
        return audit_download(workspace, query.wanted(session))
