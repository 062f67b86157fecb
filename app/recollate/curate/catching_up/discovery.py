"""Finding the folders in which memory lies, and having them registered as sources."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session, col, select

from recollate.agents.agent import Machine, Place, Preference, Project, subfolders
from recollate.agents.claude import registry_file
from recollate.agents.instructions import instruction_places
from recollate.agents.registry import AGENTS, FOLDER
from recollate.curate.authors import RECOLLATE
from recollate.curate.catching_up.registrar import Registrar
from recollate.curate.untrack import out_of_bounds, untrack
from recollate.curate.workspace import Workspace
from recollate.files.paths import RealPaths, is_storable, is_within
from recollate.store import settings
from recollate.store.scopes import path_alias
from recollate.store.tables import AddedFolder, Alias, Scope, ScopeKind, Source

_ADDED_AUDIENCE = "Whichever agents you have pointed to this folder read it."


@dataclass(frozen=True)
class Discovery:
    projects: list[Project]
    places: list[Place]
    landmarks: list[str]
    problems: list[str]
    folders: Sequence[str] = ()  # those named, from which `projects` follow


def look_around(session: Session, machine: Machine) -> Discovery:
    added, problems = session.exec(select(AddedFolder)).all(), list[str]()
    return _look_at(machine, _known_folders(machine, added, problems), added, problems)


def _known_folders(
    machine: Machine, added: Sequence[AddedFolder], problems: list[str]
) -> list[str]:
    folders = [folder.path for folder in added if folder.is_project]
    if machine.is_searched:
        folders += (folder for agent in AGENTS for folder in agent.known_folders(machine, problems))
    folders += (folder for root in machine.roots or () for folder in _checkouts_in(root, problems))
    return list(filter(machine.allows, folders))


def _look_at(
    machine: Machine, folders: list[str], added: Sequence[AddedFolder], problems: list[str]
) -> Discovery:
    projects = _projects(folders)
    places = [place for agent in AGENTS for place in agent.places(machine, projects)]
    places = _without_borrowed(places)
    if not machine.is_searched:
        places = _of_projects(places, projects)
    places += [_added_place(folder.path) for folder in added if not folder.is_project]
    # User-wide first: in a project at HOME, ~/.claude/agent-memory is not that project's.
    places.sort(key=lambda place: place.owner is not None)
    # Last, since a folder of memory files that is a project's root holds its instructions too.
    instructions = list(instruction_places(AGENTS, machine, projects))
    places += instructions if machine.is_searched else _of_projects(instructions, projects)
    landmarks = [mark for agent in AGENTS for mark in agent.landmarks(machine, projects)]
    if machine.roots is not None:
        places = [_confined(place, machine) for place in places if machine.allows(place.path)]
        landmarks = [*filter(machine.allows, landmarks), *machine.roots]
    places = [place for place in places if is_storable(place.path)]
    return Discovery(projects, places, landmarks, problems, folders)


def is_no_news(workspace: Workspace, earlier: Discovery, real_paths: set[str]) -> bool:
    """Of a write to these. Claude Code keeps rewriting the file that also lists its projects."""
    with workspace.whole.reading() as session:
        machine, problems = workspace.machine_in(session), list[str]()
        if real_paths != {os.path.realpath(registry_file(machine))}:
            return False
        folders = _known_folders(machine, session.exec(select(AddedFolder)).all(), problems)
    return bool(folders) and (folders, problems) == (earlier.folders, earlier.problems)


def discover(workspace: Workspace, baseline: float | None = None) -> Discovery:
    """Files older than `baseline` in a new source count as found there, not as just created."""
    workspace = workspace.whole
    with workspace.reading() as session, session.no_autoflush:
        machine = workspace.machine_in(session)
        discovery, strays = look_around(session, machine), out_of_bounds(session, machine)
        trial = Registrar(workspace, session, baseline, dry_run=True)
        if not strays and trial.register(discovery.projects, discovery.places, discovery.problems):
            return discovery
    with workspace.writing() as session:
        machine = workspace.machine_in(session)
        for source in out_of_bounds(session, machine):
            untrack(workspace, session, RECOLLATE, source)
        discovery = look_around(session, machine)
        registrar = Registrar(workspace, session, baseline, dry_run=False)
        registrar.register(discovery.projects, discovery.places, discovery.problems)
        settings.announce(session)
    return discovery


def add_shared_store(workspace: Workspace, session: Session, scope: Scope) -> Source:
    """For a scope that is new in this session."""
    Registrar(workspace, session, None, dry_run=False, only=[scope.id]).register_shared(scope)
    return session.exec(select(Source).where(Source.scope_id == scope.id)).one()


def discover_for(workspace: Workspace, project_id: str | None) -> None:
    """Looks at one project, the wide scopes and the agents' lists of projects.

    Only the whole picture tells whose a folder is, so any news there leads to `discover`.
    """
    with workspace.whole.reading() as session, session.no_autoflush:
        is_current = _is_current(workspace.whole, session, project_id)
    if not is_current:
        discover(workspace)


def _is_current(workspace: Workspace, session: Session, project_id: str | None) -> bool:
    machine, problems = workspace.machine_in(session), list[str]()
    added = session.exec(select(AddedFolder)).all()
    owners = dict(session.exec(select(Alias.value, Alias.scope_id)).all())

    def is_ours(folder: str) -> bool:
        return project_id is not None and owners.get(path_alias(folder)) == project_id

    folders = [
        folder if path_alias(folder) in owners else os.path.realpath(folder)
        for folder in _known_folders(machine, added, problems)
    ]
    if any(path_alias(folder) not in owners and os.path.isdir(folder) for folder in folders):
        return False
    ours = list(filter(is_ours, folders))
    # The instructions in a project further up would else be taken for user-wide.
    near = [folder for folder in folders if any(is_within(each, folder) for each in ours)]
    seen = _look_at(machine, near, added, problems)
    projects = [project for project in seen.projects if is_ours(project.main_root)]
    places = [
        place
        for place in seen.places
        if place.owner is None
        or (isinstance(place.owner, Project) and is_ours(place.owner.main_root))
    ]
    is_wanted = (col(Scope.kind) != ScopeKind.PROJECT) | (col(Scope.id) == project_id)
    scope_ids = session.exec(select(Scope.id).where(is_wanted)).all()
    if out_of_bounds(session, machine, scope_ids):
        return False
    registrar = Registrar(workspace, session, None, dry_run=True, only=scope_ids)
    return registrar.register(projects, places, problems)


def _projects(folders: list[str]) -> list[Project]:
    real_folders = dict.fromkeys(map(RealPaths().of, folders))
    projects = {folder: Project.at_real(folder) for folder in real_folders}
    for project in list(projects.values()):
        for root in (project.tree_root, project.main_root):
            if root not in projects:
                projects[root] = Project.at(root)
    return sorted(projects.values(), key=lambda project: project.folder)


def _checkouts_in(root: str, problems: list[str]) -> list[str]:
    """The root if it is one, else those that lie directly in it."""
    if not os.path.isdir(root):
        problems.append(f"The root {root} is not a folder.")
    for folders in ([root], [os.path.join(root, name) for name in subfolders(root)]):
        if found := [each for each in folders if os.path.exists(os.path.join(each, ".git"))]:
            return found
    return []


def _of_projects(places: list[Place], projects: list[Project]) -> list[Place]:
    known = {project.main_root for project in projects}
    return [p for p in places if isinstance(p.owner, Project) and p.owner.main_root in known]


def _confined(place: Place, machine: Machine) -> Place:
    """No symlink may lead out of the roots."""
    is_confined = place.boundary is not None and machine.allows(place.boundary)
    return place if is_confined else replace(place, boundary=os.path.realpath(place.path))


def _without_borrowed(places: list[Place]) -> list[Place]:
    """A project's settings cannot take over a folder that is user-wide or another project's."""
    if not any(place.is_borrowed for place in places):
        return places
    holders = {os.path.realpath(p.path): p.owner for p in places if not p.is_borrowed}

    def is_anothers(place: Place) -> bool:
        holder = holders.get(os.path.realpath(place.path), place.owner)
        if isinstance(holder, Project) and os.path.isdir(holder.folder):
            return not isinstance(place.owner, Project) or place.owner.main_root != holder.main_root
        return holder is None and place.owner is not None

    return [place for place in places if not (place.is_borrowed and is_anothers(place))]


def _added_place(path: str) -> Place:
    owner = Project.at(path)
    boundary = owner.checkout.root if owner.checkout else None
    label = f"Folder {os.path.basename(path)}"
    return Place(path, FOLDER, label, _ADDED_AUDIENCE, owner, boundary, Preference.ADDED_FOLDER)
