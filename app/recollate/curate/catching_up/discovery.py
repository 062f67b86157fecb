"""Finding the folders in which memory lies, and keeping the table of sources in step."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import Session, col, select

from recollate.agents.agent import Machine, Place, Preference, Project, subfolders
from recollate.agents.claude import registry_file
from recollate.agents.instructions import instruction_places, nested_files
from recollate.agents.registry import AGENTS, FOLDER, SHARED
from recollate.curate.authors import RECOLLATE
from recollate.curate.projects import ScopeBook
from recollate.curate.restored import restored_folder
from recollate.curate.shared_store import shared_place
from recollate.curate.untrack import out_of_bounds, untrack
from recollate.curate.workspace import Workspace
from recollate.files.paths import RealPaths, is_storable, is_within, relative_link
from recollate.store import settings
from recollate.store.scopes import move_source, path_alias, relocate_history, relocate_source
from recollate.store.tables import AddedFolder, Alias, Scope, ScopeKind, Source

_STRANDED_AUDIENCE = "No session loads it: its project is no longer in that folder."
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
        if not strays and _Registrar(workspace, session, baseline, dry_run=True).register(
            discovery
        ):
            return discovery
    with workspace.writing() as session:
        machine = workspace.machine_in(session)
        for source in out_of_bounds(session, machine):
            untrack(workspace, session, RECOLLATE, source)
        discovery = look_around(session, machine)
        _Registrar(workspace, session, baseline, dry_run=False).register(discovery)
        settings.announce(session)
    return discovery


def add_shared_store(workspace: Workspace, session: Session, scope: Scope) -> Source:
    """For a scope that is new in this session."""
    _Registrar(workspace, session, None, dry_run=False, only=[scope.id]).register_shared(scope)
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
    registrar = _Registrar(workspace, session, None, dry_run=True, only=scope_ids)
    return registrar.register(Discovery(projects, places, [], problems))


def _projects(folders: list[str]) -> list[Project]:
    projects = {project.folder: project for project in map(Project.at, dict.fromkeys(folders))}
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


class _Registrar:
    """A dry run changes only objects in the session, and needs no lock."""

    def __init__(
        self,
        workspace: Workspace,
        session: Session,
        baseline: float | None,
        *,
        dry_run: bool,
        only: Sequence[str] | None = None,
    ) -> None:
        """With `only`, it knows just those scopes, and all else is news to it."""
        self._workspace = workspace
        self._real = RealPaths()
        self._session = session
        self._dry_run = dry_run
        self._baseline = baseline or settings.get_setting(session, settings.CREATED)
        self._scopes = ScopeBook(session, only)
        query = select(Source)
        sources = session.exec(query.where(col(Source.scope_id).in_(only)) if only else query).all()
        self._by_path = {source.path: source for source in sources}
        self._by_real_path = {source.real_path: source for source in sources if source.tracked}
        self._shared = {
            source.scope_id: source for source in sources if source.dialect == SHARED.key
        }
        self._claimed: set[str] = set()
        self._roots: set[str] = set()
        self._moves: dict[int, tuple[str, str]] = {}
        self._is_current = True

    def register(self, discovery: Discovery) -> bool:
        """Whether all was registered already."""
        for project in discovery.projects:
            if os.path.isdir(project.folder):
                self._scopes.scope_for(project)
        self._roots = {project.tree_root for project in discovery.projects}
        for place in discovery.places:
            if place.is_ready or _is_offered(place) or os.path.lexists(place.path):
                self._register(place)
        for scope in self._scopes.all():
            self.register_shared(scope)
        for source in list(self._by_path.values()):
            self._follow_data_folder(source)
        relocate_history(self._session, self._moves)
        if settings.get_setting(self._session, settings.DISCOVERY_PROBLEMS, []) != (
            discovery.problems
        ):
            settings.put_setting(self._session, settings.DISCOVERY_PROBLEMS, discovery.problems)
        session = self._session
        return self._is_current and not (
            session.new or any(map(session.is_modified, session.dirty))
        )

    def register_shared(self, scope: Scope) -> None:
        place = shared_place(self._workspace, scope)
        source = self._shared.get(scope.id)
        if source and source.path != place.path:  # the data folder was moved or copied
            self._relocate(source, place.path)
            self._by_path[place.path] = source
        self._register(place, scope)

    def _follow_data_folder(self, source: Source) -> None:
        origin = source.restored_from
        folder = origin and restored_folder(self._workspace, origin, source.dialect)
        if folder and folder != source.path:
            self._relocate(source, folder)
            source.boundary = source.boundary and folder

    def _relocate(self, source: Source, folder: str) -> None:
        self._is_current = False
        if not self._dry_run:
            self._moves[source.id] = source.path, folder
            relocate_source(self._session, source, folder)

    def _register(self, place: Place, scope: Scope | None = None) -> None:
        real_path = self._real.of(place.path)
        source = self._by_path.get(place.path) or self._by_real_path.get(real_path)
        if real_path in self._claimed or (source and source.path != place.path):
            return  # a second path to a folder that is a source already
        self._claimed.add(real_path)
        if scope is None and (source is None or isinstance(place.owner, Project)):
            scope = self._scopes.scope_for(place.owner)
        columns: dict[str, Any] = {
            "real_path": real_path,
            "boundary": place.boundary,
            "dialect": place.dialect.key,
            "label": place.label,
            "audience": place.audience,
            "preference": place.preference,
            "patterns": self._patterns(place, source),
        }
        if place.preference is not None and not _is_offered(place):
            columns |= {"audience": _STRANDED_AUDIENCE, "preference": None}
        if source is None:
            assert scope is not None
            new = Source(path=place.path, scope_id=scope.id, baseline=self._baseline, **columns)
            new.is_shared = not place.dialect.fixed
            if place.patterns:
                new.baseline = time.time()  # a project brings its instruction files along
            self._session.add(new)
            return
        if source.dialect != place.dialect.key:
            source.is_shared = not place.dialect.fixed
        if columns["patterns"] != source.patterns:
            source.baseline = time.time()  # so may a new pattern
        # Setting a column costs more than reading it, and nearly all stay as they are.
        stored = vars(source)
        if changed := {k: v for k, v in columns.items() if stored[k] != v}:
            source.sqlmodel_update(changed)
        if not source.tracked:
            source.tracked, source.baseline = True, self._baseline
        if scope and scope.id != source.scope_id:
            self._is_current = False
            if not self._dry_run:
                move_source(self._session, source, scope.id)

    def _patterns(self, place: Place, source: Source | None) -> list[str] | None:
        """What was found further down stays. That search is made once, when the project is new."""
        if place.patterns is None:
            return None
        found = (source and source.patterns) or []
        if not found and place.owner and not self._dry_run:
            found = [relative_link(place.path, p) for p in nested_files(place.path, self._roots)]
        return sorted({*found, *place.patterns})


def _is_offered(place: Place) -> bool:
    owner = place.owner
    is_there = not isinstance(owner, Project) or os.path.isdir(owner.folder)
    return place.preference is not None and is_there
