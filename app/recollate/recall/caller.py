"""The agent behind a call: its name, its kind and its project."""

import math
import os
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlmodel import Session, select

from recollate.agents.agent import Project
from recollate.agents.kinds import kind_of
from recollate.curate import authors
from recollate.curate.authors import Author
from recollate.curate.catching_up.discovery import discover_for
from recollate.curate.catching_up.lookout import Lookout
from recollate.curate.preferences import AGENTS_ENABLED, agents_enabled
from recollate.curate.remote_projects import checked_remote
from recollate.curate.sources import FolderKind, add_folder, looks_like_project
from recollate.curate.workspace import Workspace
from recollate.errors import Ambiguous, NotFound, Refusal
from recollate.files.faults import Unwritable
from recollate.files.git import checkout_of
from recollate.files.paths import is_within
from recollate.files.remotes import looks_like_remote
from recollate.recall.acquaintance import Acquaintance
from recollate.store.scopes import (
    USER,
    find_scope,
    first_owner_id,
    scope_at,
    scope_of_remote,
    team_scope,
    tracked_sources,
    user_scope,
)
from recollate.store.settings import announce
from recollate.store.tables import AgentCall, Person, Role, Scope, ScopeKind
from recollate.team.visitor import Visitor

_CALL_PRECISION_SECONDS = 60
_DISCOVERY_SECONDS = 30
_MOST_KNOWN = 1_000


class SwitchedOff(Refusal):
    code = "disabled"

    def __init__(self) -> None:
        super().__init__(
            "Recollate's memory is switched off for agents. Carry on without it. The user can "
            f"turn it on in its Settings, or with `recollate settings set {AGENTS_ENABLED} true`."
        )


@dataclass(frozen=True)
class Caller:
    author: Author
    kind: str
    user_wide: Scope
    project: Scope | None
    folder: str | None  # where it works, if that is a project's folder or could become one
    team_wide: Scope | None = None
    remote: str | None = None  # by which it named its project, which may not exist yet
    lag: str = ""  # a line that says why its memory is behind the disk, if it is
    tree: str | None = None  # the worktree that `folder` lies in, if that has just been looked up

    @classmethod
    def in_scope(
        cls, session: Session, author: Author, kind: str, scope: Scope | None, folder: str | None
    ) -> "Caller":
        """An agent of whoever is looking or, in a user-wide scope, of that scope's person."""
        user_wide = scope if scope and scope.kind == ScopeKind.USER else user_scope(session)
        project = scope if scope and scope.kind == ScopeKind.PROJECT else None
        return cls(author, kind, user_wide, project, folder, team_scope(session))

    @property
    def scope_ids(self) -> list[str]:
        return [scope.id for scope in (self.user_wide, self.team_wide, self.project) if scope]

    def name_of(self, scope_id: str) -> str:
        """Of one of its scopes, as its tools spell it."""
        named = self.project, self.team_wide
        return next((each.name for each in named if each and each.id == scope_id), USER)

    def scopes_covering(self, scope: Scope) -> list[str]:
        """Those that reach every agent that `scope` reaches."""
        return list(dict.fromkeys([scope.id, (self.team_wide or self.user_wide).id]))


class _Local(NamedTuple):
    """What a client on this machine is known by."""

    name: str
    kind: str | None
    here: Project


class Reception:
    """Turns what a client says of itself into a Caller whose memory is current."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._lookout = Lookout(workspace)
        self._replacements = workspace.file.replacements
        self._view: tuple[object, Workspace] = None, workspace
        self._discovered: dict[str | None, float] = {}  # by project
        self._known: dict[Hashable, tuple[Caller, Acquaintance]] = {}

    def local_view(self) -> Workspace:
        """The workspace for an agent on this machine, which is the first owner's."""
        mark, (seen, view) = self.workspace.commit_mark(), self._view
        if mark != seen:
            if self.workspace.is_team:
                view = self._operator().view_of(self.workspace, as_agent=True)
            self._view = mark, view
        return view

    def view_for(self, caller: Caller) -> Workspace:
        """As `local_view`, with no query outside a team. The caller must just have been met."""
        return self.local_view() if caller.team_wide else self.workspace

    def in_folder(self, name: str, kind: str | None, folder: str) -> Caller:
        """For a process that the agent started. A project that is new to us is added."""
        here = Project.at(folder)
        return self._caught_up(
            _Local(name, kind, here),
            lambda: self._in_folder(name, kind, here),
            # Anywhere else, what lies on disk can change the answer.
            lambda caller: bool(caller.project and caller.project.path == here.tree_root),
        )

    def at_hand(self, name: str, kind: str | None, folder: str) -> Caller | None:
        """As `in_folder`, but None if anything would have to be looked up anew or recorded."""
        if not self.workspace.file.is_in_place:
            return None
        found = self._still_known(_Local(name, kind, Project.at(folder)))
        return found[0] if found and self._lookout.are_as_seen(found[1].sources) else None

    def _in_folder(self, name: str, kind: str | None, here: Project) -> Caller:
        caller, folder = self._admit(self._operator(), name, kind), here.folder
        if _is_no_project(self.workspace, folder):
            return caller
        project = project_at(self.workspace, folder)
        if self._discover(project):
            project = project_at(self.workspace, folder)
        if caller.team_wide and project is None:  # no folder joins a team by an agent's visit
            checkout = checkout_of(folder)
            return self._by_remote(self.workspace, caller, checkout.remote() if checkout else None)
        caller = replace(caller, folder=folder, project=project, tree=here.tree_root)
        if project is None and _root_of(self.workspace, folder) and not self.workspace.read_only:
            caller = with_project(self.workspace, caller)
        elif project and not (self.workspace.read_only or caller.team_wide):
            self._add_worktree(project, here.tree_root)
        return caller

    def with_token(
        self,
        visitor: Visitor,
        name: str,
        kind: str | None,
        project: str | None = None,
        remote: str | None = None,
    ) -> Caller:
        """For a client on the network, which names a known project, or any git remote."""
        who = visitor.person.id, visitor.person.name, visitor.token.id if visitor.token else None
        return self._caught_up(
            (name, kind, who, project, remote),
            lambda: self._with_token(visitor, name, kind, project, remote),
            lambda _: True,
        )

    def _with_token(
        self, visitor: Visitor, name: str, kind: str | None, project: str | None, remote: str | None
    ) -> Caller:
        caller = self._admit(visitor, name, kind)
        self._discover(None)
        view = visitor.view_of(self.workspace, as_agent=True)
        if not project:
            return self._by_remote(view, caller, checked_remote(remote) if remote else None)
        try:
            with view.reading() as session:
                scope = find_scope(session, project, by_path=caller.team_wide is None)
        except (NotFound, Ambiguous):
            if looks_like_remote(project):
                return self._by_remote(view, caller, checked_remote(project))
            advice = "give its git remote" if view.is_team else "add it with `recollate add PATH`"
            raise NotFound(
                "The project that this client names is not one that it can reach. Ask the user "
                f"to check its name, or to {advice}."
            ) from None
        if scope.kind == ScopeKind.PROJECT:
            caller = replace(caller, project=scope, folder=scope.path)
        return caller

    def _by_remote(self, view: Workspace, caller: Caller, remote: str | None) -> Caller:
        with view.reading() as session:
            project = scope_of_remote(session, remote) if remote else None
        return replace(caller, project=project, remote=remote)

    def _operator(self) -> Visitor:
        with self.workspace.reading() as session:
            return Visitor(session.get_one(Person, first_owner_id(session)), Role.OWNER)

    def _admit(self, visitor: Visitor, name: str, kind: str | None) -> Caller:
        author = authors.agent_of(visitor.person, name, visitor.token.id if visitor.token else None)
        kind = kind_of(kind or name) or "unknown"
        with visitor.view_of(self.workspace).reading() as session:
            is_enabled = agents_enabled(session)
            caller = Caller.in_scope(session, author, kind, None, None)
            last_call = session.get(AgentCall, kind)
        if last_call is None or abs(time.time() - last_call.time) > _CALL_PRECISION_SECONDS:
            with suppress(Unwritable), self.workspace.writing() as session:
                session.merge(AgentCall(kind=kind, time=time.time()))
                announce(session)
        if not is_enabled:
            raise SwitchedOff
        return caller

    def _discover(self, project: Scope | None) -> bool:
        """Whether it was time to."""
        key = project.id if project else None
        if time.monotonic() - self._discovered.get(key, -math.inf) <= _DISCOVERY_SECONDS:
            return False
        with suppress(Unwritable):  # what is known already can still be read
            discover_for(self.workspace, key)
        self._discovered[key] = time.monotonic()
        return True

    def _add_worktree(self, project: Scope, root: str) -> None:
        """One that has its own copy of a folder of notes, and that no agent's files tell of."""
        with self.workspace.reading() as session:
            places = [
                (s.path, s.boundary)
                for s in tracked_sources(session, project.id)
                if s.boundary and s.patterns is None
            ]
        if not os.path.exists(os.path.join(root, ".git")) or any(root == top for _, top in places):
            return
        if any(os.path.isdir(os.path.join(root, os.path.relpath(*place))) for place in places):
            add_folder(self.workspace, root, FolderKind.PROJECT)

    def _still_known(self, key: Hashable) -> tuple[Caller, Acquaintance] | None:
        self.workspace.file.follow()
        if (replacements := self.workspace.file.replacements) != self._replacements:
            self._known, self._discovered, self._replacements = {}, {}, replacements
        found = self._known.get(key)
        return found if found and found[1].still_holds() else None

    def _caught_up(
        self, key: Hashable, identify: Callable[[], Caller], lasts: Callable[[Caller], bool]
    ) -> Caller:
        if found := self._still_known(key):
            caller, known = found
        else:
            self._known.pop(key, None)
            mark, caller = self.workspace.commit_mark(), identify()
            self._discover(caller.project)
            until = (
                self._discovered[caller.project.id if caller.project else None] + _DISCOVERY_SECONDS
            )
            known = Acquaintance(self.workspace, caller.scope_ids, until)
            if len(self._known) >= _MOST_KNOWN:
                self._known = {}
            # A write in between may have taken away what it was identified by.
            if lasts(caller) and mark == self.workspace.commit_mark():
                self._known[key] = caller, known
        try:
            self._lookout.catch_up(known.sources)
        except Unwritable as cause:
            return replace(caller, lag=f"{cause} This is what was last recorded.\n")
        return caller


def project_at(workspace: Workspace, folder: str) -> Scope | None:
    with workspace.reading() as session:
        scope = scope_at(session, folder)
    if scope is None or scope.path is None or Project.at(folder).checkout:
        return scope
    # An agent once ran in HOME, or in a folder of projects. That does not make them one.
    root = _root_of(workspace, folder)
    has_own_root = root is not None and not is_within(scope.path, root)
    return None if has_own_root or _is_no_project(workspace, scope.path) else scope


def with_project(workspace: Workspace, caller: Caller) -> Caller:
    """A plain folder becomes a project when there is first something to keep for it."""
    if caller.project or caller.folder is None:
        return caller
    root = _root_of(workspace, caller.folder) or caller.folder
    return replace(caller, project=add_folder(workspace, root, FolderKind.PROJECT))


def last_calls(session: Session) -> dict[str, float]:
    return {call.kind: call.time for call in session.exec(select(AgentCall))}


def _root_of(workspace: Workspace, folder: str) -> str | None:
    """Of its repository, else the nearest folder with a project's files in it."""
    if checkout := Project.at(folder).checkout:
        return checkout.root
    while not _is_no_project(workspace, folder):
        if looks_like_project(folder):
            return folder
        folder = os.path.dirname(folder)
    return None


def _is_no_project(workspace: Workspace, folder: str) -> bool:
    is_top = folder in (os.path.realpath(workspace.machine.home), os.path.dirname(folder))
    return is_top or not os.path.isdir(folder)
