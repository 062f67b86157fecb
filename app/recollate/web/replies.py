"""Answers to a page's actions: a toast, a dialog, or word of what to show next."""

import json
from collections.abc import Sequence
from typing import Any

from fastapi import Response

from recollate.curate.writing.commit import Outcome
from recollate.plurals import counted
from recollate.web.address import url
from recollate.web.rendering import render

Undo = tuple[str, dict[str, str]]  # where to post, and what


def toast(
    message: str, *, status: int = 200, undo: Undo | None = None, warnings: Sequence[str] = ()
) -> Response:
    context: dict[str, Any] = {"message": message, "undo": undo, "warnings": warnings}
    return _in_place(render("parts/toast.html", status=status, is_error=status >= 400, **context))


def finished(message: str, outcome: Outcome | None = None, **then: Any) -> Response:
    """`then` goes to the page's script: `open` names an address, `drop_draft` a draft."""
    change_id, warnings = (outcome.change_id, outcome.warnings) if outcome else (None, [])
    undo: Undo | None = (url(f"/changes/{change_id}/revert"), {}) if change_id else None
    return undoable(message, warnings, undo, **then)


def undoable(
    message: str, warnings: Sequence[str], undo: Undo | None = None, **then: Any
) -> Response:
    response = toast(message, undo=undo, warnings=warnings)
    response.headers["HX-Trigger"] = json.dumps({"finished": then})
    return response


def acted(verb: str, outcome: Outcome, **then: Any) -> Response:
    """As in: Pinned “deploy-window”."""
    if outcome.change_id is None:
        return finished("Nothing needed changing.", outcome, **then)
    count = len(outcome.memories)
    subject = f"“{outcome.memory.name}”" if count == 1 else counted(count, "memory")
    return finished(f"{verb} {subject}.", outcome, **then)


def dialog(template: str, **context: Any) -> Response:
    return _in_place(render(f"dialogs/{template}", **context))


def _in_place(response: Response) -> Response:
    """The body says where each of its parts goes, and leaves the request's own target alone."""
    response.headers["HX-Reswap"] = "none"
    return response
