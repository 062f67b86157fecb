"""A file to import, which comes as a request's whole body. No request names a path of ours."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from recollate import limits
from recollate.curate.scratch import scratch_folder
from recollate.curate.workspace import Workspace
from recollate.errors import Invalid
from recollate.transfer.parcel import Parcel, open_parcel

Answer = TypeVar("Answer")


async def with_upload(
    request: Request, workspace: Workspace, name: str, use: Callable[[Parcel], Answer]
) -> Answer:
    """A route that calls this declares no body, so not a byte is read before it is admitted."""
    name = name.replace("\\", "/").rpartition("/")[2] or "upload"
    limits.check_length("file's name", name, limits.FILE_NAME_CHARACTERS)
    with scratch_folder(workspace) as scratch:
        path = scratch / "upload"
        try:
            with path.open("wb") as file:
                async for chunk in request.stream():
                    await run_in_threadpool(file.write, chunk)
        except ClientDisconnect:
            raise Invalid("The upload was broken off.") from None
        if not path.stat().st_size:
            raise Invalid("The upload is empty. Send the file as the request's body.")

        def read() -> Answer:
            with open_parcel(str(path), scratch, name) as parcel:
                return use(parcel)

        return await run_in_threadpool(read)
