"""What the editor asks while a person types. Nothing of the draft is kept here."""

from fastapi import APIRouter
from pydantic import BaseModel

from recollate.files.lines import plain
from recollate.files.visible import without_invisible
from recollate.web.access import CurrentWorkspace
from recollate.web.forms import Posted
from recollate.web.wording import invisible_characters

router = APIRouter()

_FIELDS = ("name", "type", "description", "hook", "text")


class Verdict(BaseModel):
    is_secret: bool  # then the browser must not store it
    invisible: str  # a sentence, or nothing
    cleaned: dict[str, str]  # the fields that hold such characters, without them


@router.post("/memories/draft-check")
def check_draft(workspace: CurrentWorkspace, form: Posted) -> Verdict:
    fields = {name: plain(form.text(name)) for name in _FIELDS}
    with workspace.reading() as session:
        guard = workspace.guard(session)
    cleaned = {name: without_invisible(text) for name, text in fields.items()}
    return Verdict(
        is_secret=any(map(guard.findings, fields.values())),
        invisible=invisible_characters(**fields),
        cleaned={name: text for name, text in cleaned.items() if text != fields[name]},
    )
