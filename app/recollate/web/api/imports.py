"""Importing a file that is sent as the request's body."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from recollate.shapes.imports import ImportResult
from recollate.transfer.jobs import job_for
from recollate.transfer.parcel import Parcel
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.uploads import with_upload

router = APIRouter(tags=["Import"])

_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.post(
    "/import",
    summary="Preview or import a zip, or a JSON, SQLite or Markdown file",
    openapi_extra={"requestBody": {"required": True, "content": _BINARY}},
)
async def import_file(
    request: Request,
    workspace: CurrentWorkspace,
    author: CurrentAuthor,
    name: Annotated[str, Query(description="The file's name")] = "",
    format_key: Annotated[str | None, Query(alias="format")] = None,
    scope: Annotated[str | None, Query(description="For all of it")] = None,
    sensitive: Annotated[bool, Query(description="Also what its own store marks so")] = False,
    apply: Annotated[bool, Query(description="Else it is only previewed")] = False,
    preview: Annotated[str | None, Query(description="Refuse unless it is as in this")] = None,
) -> ImportResult:
    def use(parcel: Parcel) -> ImportResult:
        job = job_for(
            workspace,
            author,
            parcel,
            format_key,
            scope,
            with_sensitive=sensitive,
            may_restore=False,
        )
        if apply:
            return ImportResult.carried_out(job, author, preview)
        return ImportResult.previewed(job)

    return await with_upload(request, workspace, name, use)
