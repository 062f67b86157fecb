"""Instruction files as memory: finding all that load in a folder, and writing to one."""

import os
import time
from collections.abc import Iterator

from sqlmodel import Session, col, select

from recollate.agents.agent import Machine, Project
from recollate.agents.instructions import INSTRUCTIONS
from recollate.agents.loading.registry import LOADERS, load_context
from recollate.curate.catching_up.catch_up import catch_up, catch_up_sources
from recollate.curate.sources import FolderKind, add_folder
from recollate.curate.stand_in import stands_in_for
from recollate.curate.workspace import Workspace
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Invalid, NotFound
from recollate.files.disk import Unreadable, read_file
from recollate.files.encoding import text_of
from recollate.files.paths import is_markdown, is_storable, is_within, relative_link
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.memories import PRESENT
from recollate.store.scopes import path_alias, scope_at, user_scope
from recollate.store.tables import Alias, Memory, Scope, Source, Status

_IS_INSTRUCTIONS = (col(Source.dialect) == INSTRUCTIONS.key) & col(Source.tracked)
# By source, so that the scope's memories are not walked.
_IN_SCOPES = select(Source.id).where(_IS_INSTRUCTIONS, col(Source.scope_id).in_(listed("scopes")))
_READABLE = KeptQuery(
    select(Memory.path)
    .where(col(Memory.source_id).in_(_IN_SCOPES), PRESENT, col(Memory.problem).is_(None))
    .order_by(col(Memory.key))
)


def look_into(workspace: Workspace, folder: str) -> Scope:
    """Record every file that any agent loads in `folder`, and return its project.

    A folder that is new is added as a project. The home folder is none, and gives user-wide.
    """
    if "\0" in folder or not os.path.isdir(folder):
        raise NotFound(f"There is no folder {folder}.")
    with workspace.reading() as session:
        if scope := stands_in_for(workspace, session, folder):
            return scope
        machine = workspace.machine_in(session)
    project = Project.at(folder)
    homes = os.path.realpath(machine.home), os.path.dirname(project.folder)
    with workspace.reading() as session:
        is_known = session.get(Alias, path_alias(project.tree_root)) is not None
        is_known &= _source_at(session, project.tree_root) is not None
    if not (is_known or project.folder in homes or workspace.read_only):
        add_folder(workspace, project.tree_root, FolderKind.PROJECT)
    catch_up(workspace)
    paths = set(_looked_at(machine, project.folder))
    with workspace.reading() as session:
        known = session.exec(select(Memory.path).where(col(Memory.path).in_(paths), PRESENT))
        unknown = paths - set(known)
        scope = None if project.folder in homes else scope_at(session, project.folder)
        scope = scope or user_scope(session)
    if unknown:
        catch_up_sources(workspace, _note_paths(workspace, unknown))
    return scope


def instruction_file(plan: Plan, path: str) -> Step:
    """Its step. A file that does not exist is made, empty."""
    for step in plan.steps:
        if step.after.path == path:
            return _present(step)
    source = _source_around(plan.session, path)
    if source is None:
        raise Invalid(f"{path} lies in no project or agent's folder that Recollate knows.")
    plan.need_whole(source)
    here = (col(Memory.path) == path) | (col(Memory.real_path) == os.path.realpath(path))
    if memory := plan.session.exec(select(Memory).where(here, PRESENT)).first():
        return plan.step(memory)
    plan.on_commit.append(lambda _: _add_pattern(source, path))
    return plan.create(source, path, b"")


def instruction_texts(session: Session, scope_ids: list[str]) -> Iterator[tuple[str, str]]:
    """Path and text as they lie on disk, not masked."""
    for path in _READABLE.values(session, scopes=scope_ids):
        try:
            yield path, text_of(read_file(path))
        except Unreadable:
            continue


def _present(step: Step) -> Step:
    if not step.after.present:
        step.set(status=Status.NORMAL, data=b"")
    return step


def _looked_at(machine: Machine, folder: str) -> Iterator[str]:
    for kind in LOADERS:
        context = load_context(kind, machine, folder)
        # An import that its agent refuses may name any file on the machine.
        skipped = {path for path in context.skipped if is_within(path, context.git_root or folder)}
        paths = {each.path for each in context.loaded} | skipped | context.seen
        yield from (p for p in paths - context.withheld if is_markdown(p) and is_storable(p))


def _note_paths(workspace: Workspace, paths: set[str]) -> set[int]:
    """Returns the sources that have more to list."""
    with workspace.writing() as session:
        owners = {path: _source_around(session, path) for path in paths}
        for path, source in owners.items():
            if source:
                _add_pattern(source, path)
                source.baseline = time.time()  # it was there before we looked
        return {source.id for source in owners.values() if source}


def _add_pattern(source: Source, path: str) -> None:
    source.patterns = sorted({*(source.patterns or ()), relative_link(source.path, path)})


def _source_at(session: Session, folder: str) -> Source | None:
    return session.exec(select(Source).where(Source.path == folder, Source.tracked)).first()


def _source_around(session: Session, path: str) -> Source | None:
    """The nearest source above it, if that is one of instructions."""
    folder = path
    while folder != (folder := os.path.dirname(folder)):
        if source := _source_at(session, folder):
            is_inside = not source.boundary or is_within(os.path.realpath(path), source.boundary)
            return source if source.dialect == INSTRUCTIONS.key and is_inside else None
    return None
