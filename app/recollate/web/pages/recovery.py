"""Dismissing the banner that tells of a damaged database."""

from fastapi import APIRouter, Response

from recollate.curate.safekeeping.recovery_news import dismiss_news
from recollate.web.access import CurrentWorkspace
from recollate.web.replies import finished

router = APIRouter()


@router.post("/recovery/dismiss")
def dismiss(workspace: CurrentWorkspace) -> Response:
    dismiss_news(workspace)
    return finished("Dismissed.")
