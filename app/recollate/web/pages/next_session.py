"""The Next session tab, its fixes, and the line that a memory's detail takes from it."""

import os
from typing import Any

from fastapi import APIRouter, Request, Response
from sqlmodel import Session, col, select

from recollate.agents.loading.context import Remedy
from recollate.agents.loading.registry import LOADERS, VERSIONS
from recollate.curate.instructions import look_into
from recollate.curate.stand_in import stands_in_for
from recollate.curate.workspace import Workspace
from recollate.errors import Invalid, NotFound
from recollate.files.paths import is_markdown, is_within, shorten_home
from recollate.next_session.audience import audience_of
from recollate.next_session.auto_memory import set_auto_memory, switch_of
from recollate.next_session.folders import (
    folder_of_scope,
    folder_within,
    session_folder,
    session_folders,
)
from recollate.next_session.foresee import by_cause, foresee
from recollate.next_session.remedies import apply_remedy
from recollate.next_session.sees import who_sees
from recollate.store.database import chunks
from recollate.store.memories import PRESENT, get_memory
from recollate.store.scopes import find_scope, scope_at
from recollate.store.tables import Memory, Scope
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.forms import Form, Posted
from recollate.web.rendering import render
from recollate.web.replies import acted, finished
from recollate.web.views.frame import frame
from recollate.web.views.other_sources import other_sources

router = APIRouter()

_FILES_A_CAUSE = 200
_DONE = {
    Remedy.POINT: "Added a pointer to",
    Remedy.LIFT: "Moved up the pointer to",
    Remedy.PIN: "Pinned",
    Remedy.IMPORT: "Imported",
    Remedy.COPY_TEXT: "Copied the text of",
    Remedy.MOVE_TEXT: "Moved the text of",
    Remedy.TAKE_ALONG: "Took along",
}


@router.get("/next-session")
def next_session_page(
    request: Request,
    workspace: CurrentWorkspace,
    project: str = "",
    below: str = "",
    agent: str = "claude",
    phrase: str = "",
    scope: str = "",
) -> Response:
    with workspace.reading() as session:
        folders = session_folders(workspace, session)
        if scope and not project:
            project = folder_of_scope(workspace, session, find_scope(session, scope), folders)
        is_chosen = project in folders
        project = project or next(iter(folders), "")
        own_scope = _scope_of(workspace, session, project) if project in folders else None
    shown: dict[str, Any] = {"foresight": None, "sights": [], "fault": None, "ids": {}}
    try:
        if folders:
            cwd = folder_within(folders, project, below)
            shown["foresight"] = foresight = foresee(workspace, agent, cwd)
            shown["groups"] = groups = by_cause(foresight.skipped)
            shown["switch"] = (
                None if workspace.is_team else switch_of(workspace.machine, agent, cwd)
            )
            paths = [each.path for each in foresight.loaded]
            paths += [each.path for group in groups for each in group[:_FILES_A_CAUSE]]
            shown["ids"] = _recorded_ids(request, workspace, cwd, paths)
            shown["sights"] = sights = who_sees(workspace, cwd, phrase) if phrase.strip() else []
            shown["ids"] |= _recorded_ids(request, workspace, cwd, [s.path or "" for s in sights])
    except (Invalid, NotFound) as refusal:
        shown["fault"] = str(refusal)  # beside the form, in which it can be put right
    agents = {kind: loader.title for kind, loader in LOADERS.items()}
    agents |= {name: f"OpenCode {loader.version[0]}" for name, loader in VERSIONS.items()}
    with workspace.reading() as session:
        foreseen = shown["foresight"]
        return render(
            "next_session/page.html",
            chosen_scope=own_scope.id if own_scope and is_chosen else "",
            others=other_sources(session, own_scope, foreseen) if own_scope and foreseen else [],
            frame=frame(request, session, "next-session"),
            asked={"project": project, "below": below, "agent": agent, "phrase": phrase},
            folders=folders,
            agents=agents,
            most_files=_FILES_A_CAUSE,
            **shown,
        )


@router.post("/next-session/fix")
def fix(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    cwd, remedy = _folder(workspace, form), form.choice("remedy", Remedy)
    outcome = apply_remedy(workspace, author, form.text("agent"), cwd, remedy, form.all("path"))
    return acted(_DONE[remedy], outcome)


@router.post("/next-session/auto-memory")
def switch_auto_memory(workspace: CurrentWorkspace, form: Posted) -> Response:
    is_on, cwd = form.text("state") == "on", _folder(workspace, form)
    changes = set_auto_memory(workspace, form.text("agent"), cwd, on=is_on)
    files = "".join(f" {shorten_home(each.path)} was {each.action}d." for each in changes)
    return finished(f"Its auto memory is {'on' if is_on else 'off'} here.{files}")


@router.get("/next-session/of/{memory_id}")
def audience_line(workspace: CurrentWorkspace, memory_id: str) -> Response:
    with workspace.reading() as session:
        try:
            audience = audience_of(workspace, session, get_memory(session, memory_id))
        except NotFound:
            audience = None  # it went while its detail was open
        folders = session_folders(workspace, session)
        around = [folder for folder in folders if audience and is_within(audience.cwd, folder)]
    place = {}
    if audience and around:
        below = os.path.relpath(audience.cwd, around[-1])
        place = {"project": around[-1], "below": "" if below == os.curdir else below}
    return render("next_session/audience.html", audience=audience, place=place)


def _scope_of(workspace: Workspace, session: Session, project: str) -> Scope | None:
    return stands_in_for(workspace, session, project) or scope_at(session, project)


def _folder(workspace: Workspace, form: Form) -> str:
    return session_folder(workspace, form.text("project"), form.text("below"))


def _recorded_ids(
    request: Request, workspace: Workspace, cwd: str, paths: list[str]
) -> dict[str, str]:
    """Files that are new to us are recorded, so that they can be opened and are watched."""
    ids = _ids(workspace, paths)
    # Some can never be recorded, and each live update would otherwise try again.
    tried: set[str] = request.app.state.unrecordable
    untried = set(paths) - ids.keys() - tried
    if new := {path for path in untried if is_markdown(path) and os.path.isfile(path)}:
        look_into(workspace, cwd)
        ids = _ids(workspace, paths)
        tried |= new - ids.keys()
        if watcher := request.app.state.watcher:
            watcher.wake()
    return ids


def _ids(workspace: Workspace, paths: list[str]) -> dict[str, str]:
    """By real path, since a symlink is recorded with its target."""
    real = {path: os.path.realpath(path) for path in paths if os.path.isabs(path)}
    with workspace.reading() as session:
        known = select(Memory.real_path, Memory.id).where(PRESENT)
        ids = {
            path: memory_id
            for some in chunks(set(real.values()))
            for path, memory_id in session.exec(known.where(col(Memory.real_path).in_(some)))
        }
    return {path: ids[target] for path, target in real.items() if target in ids}
