"""An export as a download."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO
from urllib.parse import quote

from fastapi.responses import StreamingResponse

from recollate.curate.workspace import Workspace
from recollate.errors import Unavailable
from recollate.files.disk import cause_of
from recollate.transfer.export.selection import Selection
from recollate.transfer.export.writing import suggested_name, write_export

_CHUNK = 256 * 1024


class ZipDownload(StreamingResponse):
    media_type = "application/zip"


def export_download(workspace: Workspace, wanted: Selection, known_secrets: int) -> ZipDownload:
    """It is written first, to a file with no name: a slow reader would else hold the database
    open, and a purge waits for that."""
    disposition = f"attachment; filename*=UTF-8''{quote(suggested_name(workspace, wanted))}"
    with ExitStack() as unless_sent:
        try:
            file = unless_sent.enter_context(tempfile.TemporaryFile(dir=workspace.folder))
            write_export(workspace, wanted, file, known_secrets)
            headers = {"Content-Disposition": disposition, "Content-Length": str(file.tell())}
        except OSError as error:
            raise Unavailable(f"The export cannot be written: {cause_of(error)}.") from None
        unless_sent.pop_all()
    return ZipDownload(_chunks(file), headers=headers)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK):
            yield chunk
