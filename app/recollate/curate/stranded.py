"""Memory that its agent keeps under the name of a folder that the project has left."""

import os
from collections.abc import Sequence

from sqlmodel import Session, select

from recollate.agents.agent import Project
from recollate.agents.dialect import INDEX_NAME
from recollate.agents.registry import DIALECTS, SHARED
from recollate.agents.slugs import plain_slug, slug
from recollate.curate.authors import Author
from recollate.curate.indexes import index_to_write, line_for
from recollate.curate.sources import FolderKind, add_folder
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Invalid, NotFound
from recollate.files.paths import stem_of
from recollate.files.pointers import Index
from recollate.store.history import Operation
from recollate.store.memories import IS_MEMORY, PRESENT
from recollate.store.scopes import find_scope, team_scope, tracked_sources
from recollate.store.tables import Memory, Scope, ScopeKind, Source, Status


def stranded_sources(session: Session, scope_id: str | None = None) -> list[Source]:
    """Those that hold memories. A team's projects need no folder on its server."""
    if team_scope(session):
        return []
    holding = select(Memory.key).where(Memory.source_id == Source.id, PRESENT, IS_MEMORY).exists()
    query = select(Source, Scope).join(Scope).where(Source.tracked, holding)
    query = query.where(Scope.kind == ScopeKind.PROJECT)
    if scope_id:
        query = query.where(Scope.id == scope_id)
    return [source for source, scope in session.exec(query) if _is_stranded(source, scope)]


def stranded_at(session: Session, reference: str) -> list[Source]:
    """By a source's own folder, by a project's old folder, or by its scope."""
    path = os.path.abspath(os.path.expanduser(reference))
    names = {slug(path), plain_slug(path)}  # its agent may no longer know the old folder
    by_folder = [
        source
        for source in stranded_sources(session)
        if source.path == path or os.path.basename(os.path.dirname(source.path)) in names
    ]
    try:
        by_scope = stranded_sources(session, find_scope(session, reference).id)
    except NotFound:
        by_scope = []
    return list({source.id: source for source in (*by_folder, *by_scope)}.values())


def relocate(
    workspace: Workspace, author: Author, source_ids: Sequence[int], folder: str
) -> Outcome:
    """Move their files to where each agent looks for the project in `folder`, as one change."""
    with workspace.reading() as session:
        stranded = {source.id for source in stranded_sources(session)}
    if not source_ids or not stranded.issuperset(source_ids):
        raise NotFound("No memory is stranded there: its agents still look where it lies.")
    scope = add_folder(workspace, folder, FolderKind.PROJECT)
    project = Project.at(os.path.expanduser(folder))

    def build(plan: Plan) -> None:
        for source in map(plan.source, source_ids):
            home = _home_for(plan.session, source, scope, project)
            plan.need_whole(source, home)
            _move_files(plan, source, home)

    return perform(workspace, author, Operation.MOVE, build)


def _is_stranded(source: Source, scope: Scope) -> bool:
    if source.dialect == SHARED.key:
        return not os.path.isdir(scope.path or "")
    is_by_path = DIALECTS[source.dialect].needs_index and source.boundary is None
    return is_by_path and source.preference is None


def _home_for(session: Session, source: Source, scope: Scope, project: Project) -> Source:
    homes = [
        each
        for each in tracked_sources(session, scope.id)
        if each.dialect == source.dialect and each.preference is not None and not each.boundary
    ]
    reader = DIALECTS[source.dialect].reader
    if not homes:
        raise Invalid(f"{reader} has no folder for {project.folder} yet. Start it there once.")
    return min(homes, key=lambda each: (each.label != project.labelled(reader), len(each.label)))


def _move_files(plan: Plan, source: Source, home: Source) -> None:
    """Folders and names stay as they are, so that links and the index's own words still hold."""
    if home.id == source.id:
        return
    old_index = plan.own_index(source)
    old_index = old_index if old_index and old_index.after.present else None
    index = Index(old_index.document.body if old_index else "", home.path)
    query = select(Memory).where(Memory.source_id == source.id, PRESENT)
    moved: list[Step] = []
    for step in map(plan.step, plan.session.exec(query).all()):
        if step is not old_index:
            wanted = os.path.join(home.path, os.path.relpath(step.after.path, source.path))
            path = plan.free_path(os.path.dirname(wanted), stem_of(wanted))
            index = index.retargeted({wanted, step.after.path} - {path}, path)
            step.set(source_id=home.id, path=path)
            step.is_subject = True
            moved.append(step)
    if old_index:
        old_index.set(status=Status.FORGOTTEN)
    elif _loads_without_index(home, moved):
        return
    if new_index := index_to_write(plan, home):
        made = (_line(home, step) for step in moved if not step.is_index)
        if text := index.text.strip("\n") if old_index else "\n".join(made):
            new_index.index = new_index.index.appended(text)
    elif old_index:
        raise Invalid(f"{os.path.join(home.path, INDEX_NAME)} cannot be written.")


def _loads_without_index(home: Source, moved: Sequence[Step]) -> bool:
    """As an agent's older file does, which a new index would switch off."""
    legacy = DIALECTS[home.dialect].legacy_index
    if legacy is None or os.path.lexists(os.path.join(home.path, INDEX_NAME)):
        return False
    return any(step.after.path == os.path.join(home.path, legacy) for step in moved)


def _line(home: Source, step: Step) -> str:
    assert step.memory is not None
    return line_for(home, step.memory, step.after.path)
