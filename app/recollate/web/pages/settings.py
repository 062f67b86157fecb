"""Settings: the sources, added folders and false alarms."""

from fastapi import APIRouter, Request, Response
from sqlalchemy import func
from sqlmodel import col, select

from recollate.curate import secrecy, sources
from recollate.curate.catching_up.catch_up import catch_up_sources
from recollate.curate.catching_up.survey import FOLDER_MISSING
from recollate.curate.stranded import relocate, stranded_sources
from recollate.errors import NotFound
from recollate.next_session.folders import known_folders
from recollate.store.memories import IS_MEMORY, PRESENT
from recollate.store.scopes import all_scopes, scope_title, tracked_sources
from recollate.store.tables import Memory, Scope, Source
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.forms import Number, Posted
from recollate.web.rendering import render
from recollate.web.replies import acted, dialog, finished
from recollate.web.views.frame import frame
from recollate.web.views.welcome import discovery_problems

router = APIRouter(prefix="/settings")


@router.get("")
def settings_page(request: Request, workspace: CurrentWorkspace) -> Response:
    with workspace.reading() as session:
        held = select(Memory.source_id, func.count()).where(PRESENT, IS_MEMORY)
        counts = dict(session.exec(held.group_by(col(Memory.source_id))).all())
        index_files = select(Memory.source_id, Memory.id).where(PRESENT, Memory.is_index)
        scopes = {scope.id: scope for scope in all_scopes(session)}
        shown = [s for s in tracked_sources(session) if s.id in counts or s.problem]
        watcher, machine = request.app.state.watcher, workspace.machine_in(session)
        return render(
            "settings/sources.html",
            frame=frame(request, session, "settings"),
            sources=sorted(
                shown, key=lambda s: (not s.problem, scopes[s.scope_id].name.casefold())
            ),
            counts=counts,
            roots=machine.roots,
            is_searched=machine.is_searched,
            stranded={source.id for source in stranded_sources(session)},
            indexes=dict(session.exec(index_files.order_by(func.length(Memory.path).desc())).all()),
            scopes=scopes,
            folder_missing=FOLDER_MISSING,
            added=sources.added_folders(session),
            false_alarms=secrecy.false_alarms(session),
            discovery_problems=discovery_problems(session),
            data_folder=str(workspace.folder),
            why_polling=watcher and watcher.why_polling,
        )


@router.post("/folders")
def add_folder(request: Request, workspace: CurrentWorkspace, form: Posted) -> Response:
    kind = next((each for each in sources.FolderKind if each == form.text("kind")), None)
    scope = sources.add_folder(workspace, form.text("path").strip(), kind)
    if watcher := request.app.state.watcher:
        watcher.wake()
    else:
        catch_up_sources(workspace, None)
    return finished(f"Added to the scope “{scope_title(scope)}”.", reset=True)


@router.post("/folders/remove")
def remove_folder(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    sources.remove_folder(workspace, author, form.text("path"))
    return finished("Removed. Its files are untouched, and its history is kept.")


@router.post("/sources/{source_id}/gone")
def accept_missing(
    workspace: CurrentWorkspace, author: CurrentAuthor, source_id: Number
) -> Response:
    sources.accept_missing_folder(workspace, author, source_id)
    return finished("Its memories are now listed as missing, under Forgotten.")


@router.post("/sources/{source_id}/relocate-dialog")
def ask_where_it_went(workspace: CurrentWorkspace, source_id: Number) -> Response:
    with workspace.reading() as session:
        if (source := session.get(Source, source_id)) is None:
            raise NotFound("There is no such source.")
        folders = known_folders(session, workspace.machine_in(session))
        path = session.get_one(Scope, source.scope_id).path
    likely = path if path in folders else ""
    return dialog("relocate.html", source=source, folders=folders, likely=likely)


@router.post("/sources/{source_id}/relocate")
def relocate_source(
    workspace: CurrentWorkspace, author: CurrentAuthor, source_id: Number, form: Posted
) -> Response:
    return acted("Moved", relocate(workspace, author, [source_id], form.text("folder").strip()))
