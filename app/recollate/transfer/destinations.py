"""Which scope a memory of another store goes to. Only the database is asked, never the disk."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import count

from sqlmodel import Session, select

from recollate import limits
from recollate.curate.projects import RESERVED_NAMES
from recollate.curate.workspace import new_id
from recollate.files.document import one_line
from recollate.files.lines import plain
from recollate.files.remotes import named_remote
from recollate.store.scopes import (
    all_scopes,
    find_scope,
    path_alias,
    remote_alias,
    user_scope,
    widest_scope,
)
from recollate.store.tables import Alias, Scope, ScopeKind
from recollate.transfer.incoming import ScopeHint


@dataclass(frozen=True, eq=False)
class Destination:
    scope: Scope
    is_new: bool = False
    found_by: str = ""  # remote, path or name
    aliases: list[str] = field(default_factory=list)  # of a new one


class Destinations:
    def __init__(self, session: Session, chosen: str | None, *, is_team: bool) -> None:
        self.chosen = Destination(find_scope(session, chosen)) if chosen else None
        self._is_team = is_team
        scopes = all_scopes(session)
        self._projects = {s.id: Destination(s) for s in scopes if s.kind == ScopeKind.PROJECT}
        self._aliases = {alias.value: alias.scope_id for alias in session.exec(select(Alias))}
        self._names = {scope.name.casefold(): scope.id for scope in scopes}
        self._by_folder_name: dict[str, list[str]] = {}
        for id_, project in self._projects.items():
            name = _last_part(project.scope.path or project.scope.name).casefold()
            self._by_folder_name.setdefault(name, []).append(id_)
        self._with_remote = {id_ for a, id_ in self._aliases.items() if a.startswith("remote:")}
        self._wide = {
            ScopeKind.USER: Destination(user_scope(session)),
            ScopeKind.TEAM: Destination(widest_scope(session)),
        }
        self._answers: dict[ScopeHint, Destination] = {}

    def of(self, hint: ScopeHint) -> Destination:
        if wide := self.chosen or self._wide.get(hint.kind):
            return wide
        if hint not in self._answers:
            self._answers[hint] = self._project(hint)
        return self._answers[hint]

    def _project(self, hint: ScopeHint) -> Destination:
        remotes = [remote for remote in map(named_remote, hint.remotes) if remote]
        aliases = {remote_alias(remote): "remote" for remote in remotes}
        if path := plain(hint.path).rstrip("/\\"):
            aliases[path_alias(path)] = "path"
        name = _usable_name(hint.name or _last_part(path or next(iter(remotes), "")))
        namesakes = self._by_folder_name.get(name.casefold(), [])
        leads = [(self._aliases.get(alias), how) for alias, how in aliases.items()]
        leads.append((self._names.get(name.casefold()), "name"))
        leads += [(id_, "name") for id_ in namesakes if len(namesakes) == 1]
        for scope_id, how in leads:
            is_another = how != "remote" and remotes and scope_id in self._with_remote
            if scope_id and (known := self._projects.get(scope_id)) and not is_another:
                return known if known.is_new else Destination(known.scope, found_by=how)
        # A laptop's path means nothing on a team's server.
        kept = [a for a, how in aliases.items() if how == "remote" or not self._is_team]
        return self._new(name, [alias for alias in kept if alias not in self._aliases], remotes)

    def _new(self, name: str, aliases: list[str], remotes: list[str]) -> Destination:
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        free = next(each for each in names if each.casefold() not in self._names)
        scope = Scope(id=new_id(), kind=ScopeKind.PROJECT, name=free)
        self._names[free.casefold()] = scope.id
        self._aliases |= dict.fromkeys(aliases, scope.id)
        if remotes:
            self._with_remote.add(scope.id)
        self._projects[scope.id] = Destination(scope, True, aliases=aliases)
        return self._projects[scope.id]


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _usable_name(written: str) -> str:
    """One that cannot pass for a person's scope, nor for a wide one."""
    name = unicodedata.normalize("NFC", one_line(written))
    name = name.replace(":", "-")[: limits.NAME_CHARACTERS]
    return f"{name} project" if name.casefold() in RESERVED_NAMES else name or "unnamed"
