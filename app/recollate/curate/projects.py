"""Which scope a project is: it is known by its paths and its git remote."""

import os
from collections.abc import Sequence

from sqlmodel import Session, col, select

from recollate.agents.agent import Project, UnknownProject
from recollate.curate.workspace import new_id
from recollate.store.scopes import path_alias, remote_alias, user_scope
from recollate.store.tables import Alias, Scope, ScopeKind

RESERVED_NAMES = ("user", "user-wide", "global", "team", "team-wide")


class ScopeBook:
    """Adds to the session what it does not know yet."""

    def __init__(self, session: Session, only: Sequence[str] | None = None) -> None:
        self._session = session
        scopes, aliases = select(Scope), select(Alias)
        if only:
            scopes = scopes.where(col(Scope.id).in_(only))
            aliases = aliases.where(col(Alias.scope_id).in_(only))
        self._scopes = {scope.id: scope for scope in session.exec(scopes)}
        self._aliases = {alias.value: alias for alias in session.exec(aliases)}
        self._names = {*RESERVED_NAMES, *(each.name.casefold() for each in self._scopes.values())}
        self._answers: dict[Project | UnknownProject | None, Scope] = {None: user_scope(session)}

    def all(self) -> list[Scope]:
        return list(self._scopes.values())

    def scope_for(self, owner: Project | UnknownProject | None) -> Scope:
        if owner is not None and owner not in self._answers:
            self._answers[owner] = self._find_or_add(owner)
        return self._answers[owner]

    def _find_or_add(self, owner: Project | UnknownProject) -> Scope:
        aliases = _aliases_of(owner)
        path = owner.main_root if isinstance(owner, Project) else None
        known = [self._scopes[self._aliases[a].scope_id] for a in aliases if a in self._aliases]
        scope = next((each for each in known if not _has_parted(owner, each)), None)
        if scope is None:
            name = owner.name if isinstance(owner, UnknownProject) else self._free_name(owner)
            scope = Scope(id=new_id(), kind=ScopeKind.PROJECT, name=name, path=path)
            self._scopes[scope.id] = scope
            self._names.add(name.casefold())
            self._session.add(scope)
        elif path and scope.path != path and not os.path.isdir(scope.path or ""):
            scope.path = path if os.path.isdir(path) else scope.path  # it has moved
        for value in aliases:
            if value not in self._aliases:
                self._aliases[value] = Alias(value=value, scope_id=scope.id)
                self._session.add(self._aliases[value])
            elif _has_parted(owner, self._scopes[self._aliases[value].scope_id]):
                self._aliases[value].scope_id = scope.id
        return scope

    def _free_name(self, project: Project) -> str:
        """The folder's name, with as many of its parents as set it apart."""
        parts = project.main_root.replace(os.sep, "/").split("/")
        for count in range(1, len(parts)):
            name = "/".join(parts[-count:])
            if name and name.casefold() not in self._names:
                return name
        return project.main_root


def _has_parted(owner: Project | UnknownProject, scope: Scope) -> bool:
    """Two clones of one starter are two projects once their origins differ."""
    if not isinstance(owner, Project) or owner.checkout is None:
        return False
    if scope.path is None or scope.path == owner.main_root:
        return False
    first = Project.at(scope.path).checkout
    if first is None or first.git_folder == owner.checkout.git_folder:
        return False
    return first.remote() != owner.checkout.remote()


def _aliases_of(owner: Project | UnknownProject) -> list[str]:
    if isinstance(owner, UnknownProject):
        return [f"folder:{owner.folder}"]
    aliases = [path_alias(owner.main_root), path_alias(owner.folder)]
    if owner.checkout and (remote := owner.checkout.remote()):
        aliases.append(remote_alias(remote))
    return aliases
