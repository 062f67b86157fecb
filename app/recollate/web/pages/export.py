"""The export page, which says what a download would hold, and the download."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response

from recollate.store.scopes import all_scopes
from recollate.transfer.export.selection import Selection
from recollate.transfer.export.writing import look_ahead
from recollate.web.access import CurrentWorkspace
from recollate.web.export_download import export_download
from recollate.web.forms import OptionalNumber
from recollate.web.rendering import render
from recollate.web.views.frame import frame

router = APIRouter()


def _wanted(scope: str = "", kind: Literal["", "withheld", "full"] = "") -> Selection:
    return Selection(scope or None, full=kind == "full", with_withheld=kind == "withheld")


Wanted = Annotated[Selection, Depends(_wanted)]


@router.get("/export")
def export_page(request: Request, workspace: CurrentWorkspace, wanted: Wanted) -> Response:
    exposure = look_ahead(workspace, wanted)
    with workspace.reading() as session:
        return render(
            "settings/export.html",
            frame=frame(request, session, "settings"),
            scopes=all_scopes(session),
            wanted=wanted,
            exposure=exposure,
        )


@router.get("/export.zip")
def download_export(
    workspace: CurrentWorkspace, wanted: Wanted, secrets: OptionalNumber = None
) -> Response:
    return export_download(workspace, wanted, secrets or 0)
