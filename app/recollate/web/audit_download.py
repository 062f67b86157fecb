"""The audit trail as a file, for the page's button and the API alike."""

import time

from fastapi.responses import StreamingResponse

from recollate.curate.workspace import Workspace
from recollate.review.audit import audit_rows
from recollate.review.audit_csv import as_csv
from recollate.store.history import ChangeFilter


class AuditDownload(StreamingResponse):
    media_type = "text/csv"


def audit_download(workspace: Workspace, wanted: ChangeFilter) -> AuditDownload:
    today = time.strftime("%Y-%m-%d")
    disposition = f'attachment; filename="recollate-changes-{today}.csv"'
    return AuditDownload(
        as_csv(audit_rows(workspace, wanted)), headers={"Content-Disposition": disposition}
    )
