"""The import page. It sends the file twice, so none is kept between preview and import."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from recollate.files.diff import diff
from recollate.shapes.imports import ImportResult
from recollate.store.scopes import all_scopes
from recollate.transfer.jobs import job_for
from recollate.transfer.parcel import ENDINGS, Parcel
from recollate.transfer.readers.registry import READERS
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.rendering import render
from recollate.web.uploads import with_upload
from recollate.web.views.frame import frame

router = APIRouter()


@router.get("/import")
def import_page(request: Request, workspace: CurrentWorkspace) -> Response:
    with workspace.reading() as session:
        return render(
            "import/page.html",
            frame=frame(request, session, "settings"),
            scopes=all_scopes(session),
            readers=READERS,
            endings=ENDINGS,
        )


@router.post("/import")
async def preview_or_import(
    request: Request,
    workspace: CurrentWorkspace,
    author: CurrentAuthor,
    name: str = "",
    format_key: Annotated[str, Query(alias="format")] = "",
    scope: str = "",
    sensitive: bool = False,
    preview: str = "",
) -> Response:
    """It imports only with the mark of a preview."""

    def use(parcel: Parcel) -> Response:
        job = job_for(workspace, author, parcel, format_key, scope, with_sensitive=sensitive)
        if preview:
            result = ImportResult.carried_out(job, author, preview)
        else:
            result = ImportResult.previewed(job)
        template = "import/backup.html" if result.backup else "import/result.html"
        return render(template, result=result, with_sensitive=sensitive, diff=diff)

    return await with_upload(request, workspace, name, use)
