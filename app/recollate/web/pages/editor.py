"""Writing: a new memory, and the edit of one. A refusal lands in the form and leaves the draft."""

import re
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response

from recollate.agents.registry import DIALECTS
from recollate.curate import new
from recollate.curate.edit import StaleRevision, edit
from recollate.curate.guard import SecretFound
from recollate.curate.merging import merge_draft
from recollate.curate.reading import masked_document, open_document
from recollate.curate.secrecy import mark_false_alarm
from recollate.curate.shown_pointer import pointer_to
from recollate.curate.workspace import Workspace
from recollate.curate.writing.load_limit import PastTheCut
from recollate.errors import Conflict, Invalid, Refusal
from recollate.files.diff import diff
from recollate.files.document import Fields
from recollate.secrets.mask import MASK
from recollate.store.memories import get_memory
from recollate.store.scopes import USER, find_scope
from recollate.store.suggestion_tables import Suggestion
from recollate.store.tables import Source, Status
from recollate.suggest.shown import shown
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Form, OptionalNumber, Posted
from recollate.web.rendering import render
from recollate.web.replies import acted
from recollate.web.status import http_status
from recollate.web.views.homes import home_picker
from recollate.web.views.listing import Asked
from recollate.web.views.review import address_of
from recollate.web.views.split import split_page
from recollate.web.views.suggestions import address_with

router = APIRouter()

_OUR_CONFLICT_MARK = re.compile(r"^(?:<<<<<<< yours|>>>>>>> on disk)\r?$", re.MULTILINE)


@router.get("/memories/new")
def new_form(request: Request, workspace: CurrentWorkspace, query: Asked) -> Response:
    with workspace.reading() as session:
        picker = home_picker(session, query.scope or USER)
        blank = Fields("", "", "", "")
        return split_page(
            request,
            session,
            query,
            "editor",
            memory=None,
            has_fields=True,
            fields=blank,
            picker=picker,
        )


@router.get("/memories/homes")
def homes_of_scope(workspace: CurrentWorkspace, scope: str) -> Response:
    with workspace.reading() as session:
        return render("parts/homes.html", picker=home_picker(session, scope))


@router.post("/memories/new")
def save_new(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    try:
        _accept_false_alarm(workspace, author, form)
        with workspace.reading() as session:
            scope = find_scope(session, form.text("scope") or USER)
        outcome = new.create(
            workspace,
            author,
            scope.id,
            form.memory_fields(),
            form.number("source"),
            asks_before_cut=_asks(form),
        )
    except Refusal as refusal:
        return _notice(refusal)
    return acted("Created", outcome, open=url(f"/memories/{outcome.memory.id}"), drop_draft="new")


@router.get("/memories/{memory_id}/edit")
def edit_form(
    request: Request,
    workspace: CurrentWorkspace,
    memory_id: str,
    query: Asked,
    line: OptionalNumber = None,
    beside: str = "",
    filters: str = "",  # of the suggestions to go back to
    review: str = "",  # the entry of the queue to go on to
) -> Response:
    with workspace.reading() as session:
        memory, guard = get_memory(session, memory_id), workspace.guard(session)
        # An open editor is never swapped away, so its page must render even when saving cannot.
        dialect = DIALECTS[session.get_one(Source, memory.source_id).dialect]
        is_editable = memory.status == Status.NORMAL and not (
            memory.withheld or memory.problem or dialect.read_only
        )
        pointer = pointer_to(session, guard, memory)
        document = masked_document(session, guard, memory) if is_editable else None
        suggestion = session.get(Suggestion, beside)
        context: dict[str, Any] = {
            "memory": memory,
            "has_fields": dialect.has_fields and not memory.is_index,
            "read_only": dialect.read_only,
            "fields": document.fields if document else None,
            # From 0, of the text. One before it is in the frontmatter.
            "line": line - document.body_line if line and document else None,
            "beside": shown(session, guard, [suggestion])[0] if suggestion else None,
            "review": review,
            "filters": filters,
            "hook": pointer.hook if pointer and MASK not in pointer.hook else None,
        }
        return split_page(request, session, query, "editor", open_id=memory.id, **context)


@router.post("/memories/{memory_id}/edit")
def save_edit(
    workspace: CurrentWorkspace, author: CurrentAuthor, memory_id: str, form: Posted
) -> Response:
    draft, hook = form.memory_fields(), form.optional("hook")
    hook = None if hook == form.optional("old_hook") else hook
    try:
        if _OUR_CONFLICT_MARK.search(draft.text or ""):
            raise Invalid(
                "The text still has a clash between <<<<<<< and >>>>>>>. Settle it first."
            )
        _accept_false_alarm(workspace, author, form)
        outcome = edit(
            workspace,
            author,
            memory_id,
            form.number("revision") or 0,
            draft,
            hook,
            asks_before_cut=_asks(form),
        )
    except StaleRevision:
        return _conflict(workspace, memory_id, form.number("revision") or 0, draft)
    except Refusal as refusal:
        return _notice(refusal)
    if following := form.text("review"):
        return acted("Saved", outcome, show=address_of(following), drop_draft=memory_id)
    if (filters := form.optional("filters")) is not None:
        return acted("Saved", outcome, show=address_with(filters), drop_draft=memory_id)
    return acted("Saved", outcome, open=url(f"/memories/{memory_id}"), drop_draft=memory_id)


def _asks(form: Form) -> bool:
    return not form.text("past_the_cut")


def _accept_false_alarm(workspace: Workspace, author: CurrentAuthor, form: Form) -> None:
    fingerprint, _, kind = form.text("false_alarm").partition(" ")
    if fingerprint:
        mark_false_alarm(workspace, author, fingerprint, kind)


def _notice(refusal: Refusal) -> Response:
    sightings = refusal.sightings if isinstance(refusal, SecretFound) else []
    cuts = refusal.warnings if isinstance(refusal, PastTheCut) else []
    context: dict[str, Any] = {"refusal": refusal, "sightings": sightings, "cuts": cuts}
    return _in_form("editor_refusal.html", http_status(refusal), **context)


def _in_form(template: str, status: int, **context: Any) -> Response:
    response = render(f"memories/{template}", status=status, **context)
    response.headers["HX-Reswap"] = "innerHTML"  # tells it from an error page that is not ours
    return response


def _conflict(workspace: Workspace, memory_id: str, revision: int, draft: Fields) -> Response:
    with workspace.reading() as session:
        memory, guard = get_memory(session, memory_id), workspace.guard(session)
        if memory.withheld:
            return _notice(
                Conflict(
                    "The file changed on disk, and now looks secret. Redact it, then save again."
                )
            )
        theirs = open_document(session, guard, memory).fields
        merged, clashes = merge_draft(session, guard, memory, revision, draft)
        ours_shown, theirs_shown = (guard.masked(_as_text(each, draft)) for each in (draft, theirs))
    return _in_form(
        "editor_conflict.html",
        409,
        memory=memory,
        diff=diff(ours_shown, theirs_shown),
        clashes=clashes,
        merged=asdict(merged),
        theirs=asdict(theirs),
    )


def _as_text(fields: Fields, sent: Fields) -> str:
    """The fields that the form has, one below the other."""
    names = [name for name in ("name", "description", "type") if getattr(sent, name) is not None]
    return "".join(f"{name}: {getattr(fields, name)}\n" for name in names) + (fields.text or "")
