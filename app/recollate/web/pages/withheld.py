"""Memories that look secret: their masked findings, and what their owner can do."""

from fastapi import APIRouter, Request, Response

from recollate.curate import secrecy
from recollate.store.scopes import sources_by_ids
from recollate.store.versions import fetch_ahead, version_data
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Posted
from recollate.web.replies import acted, finished
from recollate.web.views.listing import Asked, resolved
from recollate.web.views.split import split_page

router = APIRouter()

_MOST_FILES = 100


@router.get("/memories/withheld")
def withheld_page(request: Request, workspace: CurrentWorkspace, query: Asked) -> Response:
    with workspace.reading() as session:
        guard = workspace.guard(session)
        files = secrecy.withheld_files(session, resolved(session, query).scope)
        listed = files[:_MOST_FILES]
        sources = {s.id: s for s in sources_by_ids(session, {m.source_id for m in listed})}
        fetch_ahead(session, (memory.version_id for memory in listed))
        shown = [
            (each, sources[each.source_id], guard.sightings(version_data(session, each.version_id)))
            for each in listed
        ]
        return split_page(request, session, query, "withheld", files=shown, total=len(files))


@router.post("/memories/{memory_id}/redact")
def redact(workspace: CurrentWorkspace, author: CurrentAuthor, memory_id: str) -> Response:
    outcome = secrecy.redact(workspace, author, memory_id)
    return acted("Redacted", outcome, open=url(f"/memories/{outcome.memory.id}"))


@router.post("/false-alarms")
def mark_false_alarm(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    fingerprint, _, kind = form.text("false_alarm").partition(" ")
    secrecy.mark_false_alarm(workspace, author, fingerprint, kind)
    return finished("Marked as a false alarm. Settings can take that back.")


@router.post("/false-alarms/withdraw")
def withdraw_false_alarm(workspace: CurrentWorkspace, form: Posted) -> Response:
    secrecy.withdraw_false_alarm(workspace, form.text("fingerprint"))
    return finished("That value counts as a secret again.")
