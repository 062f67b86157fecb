"""Keeping the tables of scopes and sources in step with what discovery has found."""

import os
import time
from collections.abc import Sequence
from typing import Any

from sqlmodel import Session, col, select

from recollate.agents.agent import Place, Project
from recollate.agents.instructions import nested_files
from recollate.agents.registry import SHARED
from recollate.curate.projects import ScopeBook
from recollate.curate.shared_store import restored_folder, shared_place
from recollate.curate.workspace import Workspace
from recollate.files.paths import RealPaths, relative_link
from recollate.store import settings
from recollate.store.scopes import move_source, relocate_history, relocate_source
from recollate.store.tables import Scope, Source

_STRANDED_AUDIENCE = "No session loads it: its project is no longer in that folder."


class Registrar:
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

    def register(self, projects: list[Project], places: list[Place], problems: list[str]) -> bool:
        """Whether all was registered already."""
        for project in projects:
            if os.path.isdir(project.folder):
                self._scopes.scope_for(project)
        self._roots = {project.tree_root for project in projects}
        for place in places:
            if place.is_ready or _is_offered(place) or os.path.lexists(place.path):
                self._register(place)
        for scope in self._scopes.all():
            self.register_shared(scope)
        for source in list(self._by_path.values()):
            self._follow_data_folder(source)
        relocate_history(self._session, self._moves)
        if settings.get_setting(self._session, settings.DISCOVERY_PROBLEMS, []) != problems:
            settings.put_setting(self._session, settings.DISCOVERY_PROBLEMS, problems)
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
