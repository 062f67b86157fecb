"""Which of this workspace's people and scopes a backup's are."""

import os

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from recollate.agents.registry import SHARED
from recollate.curate.workspace import Workspace, new_id
from recollate.errors import Refusal
from recollate.files.paths import is_within
from recollate.store.scopes import TEAM, USER, team_scope
from recollate.store.tables import AddedFolder, Alias, Person, Scope, ScopeKind, Source
from recollate.store.team_tables import Token
from recollate.team.names import checked_name, name_key
from recollate.transfer.archive import BadArchive
from recollate.transfer.records import PersonRecord, ScopeRecord
from recollate.transfer.restore.backup import Backup


class Matching:
    """People who are here keep their ids. Scopes take the backup's, on which the ids of its
    suggestions and the folders of its shared store rest. Nothing is stored before `store`."""

    def __init__(
        self, workspace: Workspace, session: Session, backup: Backup, importer_id: str
    ) -> None:
        self._session = session
        self._backup = backup
        self._importer_id = importer_id
        self._home = workspace.machine_in(session).home
        self.is_team = team_scope(session) is not None
        is_teams = any(scope.kind == ScopeKind.TEAM for scope in backup.scopes)
        is_teams &= backup.manifest.scope is None
        self.founds_team = is_teams and not self.is_team
        self._here = {person.id: person for person in session.exec(select(Person))}
        self._first = self._here[workspace.owner_id]
        self._keys: set[str] = set()
        self.newcomers: list[Person] = []
        self.people = {each.id: self._person(each, is_teams) for each in backup.people}
        local = session.exec(select(Scope)).all()
        self._local = {s.id: s for s in local if s.person_id or not self.founds_team}
        self._aliases = {
            alias.value: alias.scope_id
            for alias in session.exec(select(Alias))
            if alias.scope_id in self._local
        }
        self._names = {scope.name.casefold() for scope in self._local.values()}
        self.successors: dict[str, Scope] = {}  # by the id that they have had here
        self.scopes: dict[str, Scope] = {}  # by the backup's ids
        for is_sure in (True, False):
            for record in backup.scopes:
                if record.id not in self.scopes and (own := self._own_scope(record, is_sure)):
                    self._take_over(record, own)
        for record in backup.scopes:
            if record.id not in self.scopes:
                self.scopes[record.id] = self._new_scope(record)

    def spellings(self, path: str) -> list[str]:
        """A path of the backup, and the same under this machine's home."""
        then = self._backup.manifest.home
        if then and is_within(path, then):
            return [os.path.normpath(self._home + os.sep + path[len(then) :]), path]
        return [path]

    def store(self) -> None:
        session, execute = self._session, self._session.connection().execute
        if self.founds_team:  # what one person's machine showed is not the team's to read
            kept = select(Scope.id).where(Scope.kind == ScopeKind.USER)
            is_own = col(Source.dialect) != SHARED.key
            execute(delete(Source).where(is_own | col(Source.scope_id).not_in(kept)))
            execute(delete(Scope).where(col(Scope.kind) != ScopeKind.USER))
            for table in (Alias, AddedFolder):
                execute(delete(table))
        for old, scope in self.successors.items():
            execute(update(Scope).where(col(Scope.id) == old).values(id=scope.id))
            for owned in (Alias, Source):
                execute(update(owned).where(col(owned.scope_id) == old).values(scope_id=scope.id))
        session.expunge_all()
        for row in (*self.newcomers, *self.scopes.values()):
            session.merge(row)
        for record in self._backup.scopes:
            for value in record.aliases if record.kind == ScopeKind.PROJECT else ():
                if session.get(Alias, value) is None:
                    session.add(Alias(value=value, scope_id=self.scopes[record.id].id))
        renamed = {old: scope.id for old, scope in self.successors.items()}
        for token in session.exec(select(Token)).all():
            if token.project_ids:
                token.project_ids = [renamed.get(each, each) for each in token.project_ids]
        session.flush()

    def _person(self, record: PersonRecord, is_teams: bool) -> str:
        if not (record.has_account and is_teams):
            return self._importer_id
        try:
            key = name_key(checked_name(record.name))
        except Refusal as fault:
            raise BadArchive(f"a person in it has a wrong name. {fault}".rstrip(".")) from None
        if key in self._keys:
            raise BadArchive("two people in it have the same name")
        self._keys.add(key)
        if namesake := next((p for p in self._here.values() if p.name_key == key), None):
            return namesake.id
        person = Person(**record.model_dump(include={"id", "name", "role"}), name_key=key)
        person.removed = record.removed
        if not self._first.has_account and not self.newcomers:
            person.id, person.joined = self._first.id, self._first.joined
        else:
            person.id = new_id() if record.id in self._here else record.id
            person.joined = max(record.joined, self._first.joined + 1)
        self.newcomers.append(person)
        return person.id

    def _own_scope(self, record: ScopeRecord, is_sure: bool) -> Scope | None:
        local = [scope for scope in self._local.values() if scope.kind == record.kind]
        if record.kind == ScopeKind.USER:
            return next((s for s in local if s.person_id == self.people[str(record.person)]), None)
        if record.kind == ScopeKind.TEAM:
            importers = (s for s in self._local.values() if s.person_id == self._importer_id)
            return None if self.founds_team else next(iter(local or importers))
        if is_sure:
            paths = (a.removeprefix("path:") for a in record.aliases if a.startswith("path:"))
            aliases = [f"path:{each}" for path in paths for each in self.spellings(path)]
            ids = [record.id, *map(self._aliases.get, [*aliases, *record.aliases])]
            found = [self._local[each] for each in ids if each in self._local]
        else:
            has_remote = any(alias.startswith("remote:") for alias in record.aliases)
            remote = {to for alias, to in self._aliases.items() if alias.startswith("remote:")}
            namesakes = (scope for scope in local if scope.name == record.name)
            found = [scope for scope in namesakes if not (has_remote and scope.id in remote)]
        free = (scope for scope in found if scope.id not in self.successors)
        return next((scope for scope in free if scope.kind == ScopeKind.PROJECT), None)

    def _take_over(self, record: ScopeRecord, own: Scope) -> None:
        if own.id not in self.successors:
            scope_id = own.id if record.id in self._local else record.id
            self.successors[own.id] = Scope(**own.model_dump() | {"id": scope_id})
            self._name_after_person(self.successors[own.id])
        self.scopes[record.id] = self.successors[own.id]

    def _new_scope(self, record: ScopeRecord) -> Scope:
        """A project gets no path: the rules read there, so only discovery may name one."""
        scope_id = new_id() if record.id in self._local else record.id
        scope = Scope(id=scope_id, kind=record.kind, name=TEAM)
        if record.kind == ScopeKind.USER:
            scope.person_id = self.people[str(record.person)]
            self._name_after_person(scope)
        elif record.kind == ScopeKind.PROJECT:
            scope.name, number = record.name, 1
            while scope.name.casefold() in self._names:
                number += 1
                scope.name = f"{record.name} ({number})"
            self._names.add(scope.name.casefold())
        return scope

    def _name_after_person(self, scope: Scope) -> None:
        for person in self.newcomers:
            if person.id == scope.person_id:
                scope.name = f"{USER}:{person.name}"
