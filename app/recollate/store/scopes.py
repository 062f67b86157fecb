"""Finding scopes and their sources."""

import json
import os
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import bindparam, or_, update
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from recollate.errors import Ambiguous, NotFound
from recollate.files.git import checkout_of
from recollate.files.paths import is_storable, is_within
from recollate.files.remotes import named_remote
from recollate.store.database import chunks, plain_write
from recollate.store.kept_query import KeptQuery
from recollate.store.settings import renew_rules_epoch
from recollate.store.sight import sight_of
from recollate.store.tables import (
    Alias,
    Json,
    Memory,
    Person,
    Role,
    Scope,
    ScopeKind,
    Source,
    StaleScope,
    Touch,
)

USER = "user"
TEAM = "team"
_WIDEST_FIRST = col(Scope.kind).desc(), col(Scope.name).collate("NOCASE")
_TEAM_WIDE = select(Scope).where(Scope.kind == ScopeKind.TEAM)
_TEAM_WIDE_ID = KeptQuery(select(Scope.id).where(Scope.kind == ScopeKind.TEAM), past_sight=True)
_TRACKED = select(Source).where(Source.tracked).order_by(col(Source.id))
_ALL_TRACKED = KeptQuery(_TRACKED)
_SOURCES = select(Source).where(col(Source.id).in_(bindparam("ids"))).order_by(col(Source.id))
_FIRST_OWNER = (
    select(Person.id)
    .where(Person.role == Role.OWNER, col(Person.removed).is_(None))
    .order_by(col(Person.joined))
    .limit(1)
)
_FIRST_OWNERS_SCOPE = KeptQuery(
    select(Scope.id).where(Scope.person_id == _FIRST_OWNER.scalar_subquery())
)
_OF_PERSON = select(Scope).where(Scope.person_id == bindparam("person"))
_STALE = KeptQuery(select(StaleScope.scope_id))
_MARK_OF = KeptQuery(select(StaleScope.mark).where(StaleScope.scope_id == bindparam("scope")))
_MARK_ALL = "INSERT OR REPLACE INTO stalescope (scope_id, mark) SELECT id, random() FROM scope"
_MARK_SOME = f"{_MARK_ALL} WHERE id IN (SELECT value FROM json_each(?))"


def first_person_id(session: Session) -> str | None:
    return session.exec(select(Person.id).order_by(col(Person.joined)).limit(1)).first()


def first_owner_id(session: Session) -> str:
    """The first person can be removed, or be given another role."""
    return session.exec(_FIRST_OWNER).one()


def user_scope(session: Session) -> Scope:
    """Of whoever is looking. On the server's own machine, that is the first owner."""
    sight = sight_of(session)
    person_id = sight.person_id if sight else first_owner_id(session)
    return session.exec(_OF_PERSON, params={"person": person_id}).one()


def team_scope(session: Session) -> Scope | None:
    return session.exec(_TEAM_WIDE).first() if has_team(session) else None


def has_team(session: Session) -> bool:
    """Whatever the sight."""
    return bool(_TEAM_WIDE_ID.rows(session))


def widest_scope(session: Session) -> Scope:
    """The one that every agent gets beside its project."""
    return team_scope(session) or user_scope(session)


def widest_scope_id(session: Session) -> str:
    """In a fraction of the time of `widest_scope`."""
    found = not sight_of(session) and (
        _TEAM_WIDE_ID.values(session) or _FIRST_OWNERS_SCOPE.values(session)
    )
    return str(found[0]) if found else widest_scope(session).id


def all_scopes(session: Session) -> Sequence[Scope]:
    return session.exec(select(Scope).order_by(*_WIDEST_FIRST)).all()


def scope_names(session: Session) -> Sequence[tuple[str, str, str]]:
    """Id, kind and name of `all_scopes`, in a fraction of its time."""
    return session.exec(select(Scope.id, Scope.kind, Scope.name).order_by(*_WIDEST_FIRST)).all()


def find_scope(session: Session, reference: str, *, by_path: bool = True) -> Scope:
    """By `user`, `team`, an id, or a project's name, git remote or any path in a working tree."""
    if reference.lower() in (USER, "user-wide"):
        return user_scope(session)
    if reference.lower() in (TEAM, "team-wide") and (team := team_scope(session)):
        return team
    if len(matches := _called(session, reference)) > 1:
        choices = ", ".join(scope.path or scope.id for scope in matches)
        raise Ambiguous(f"Several projects are called “{reference}”. Give a path: {choices}.")
    if matches:
        return matches[0]
    if (remote := named_remote(reference)) and (scope := scope_of_remote(session, remote)):
        return scope
    is_path = os.sep in reference or "/" in reference or reference.startswith((".", "~"))
    if by_path and is_path and (scope := scope_at(session, reference)):
        return scope
    if remote and ":" in reference and "/" in reference:
        reference = remote  # without its login
    raise NotFound(
        f"There is no scope “{reference}”. Give `user`, or a project's name or path; "
        "`recollate add PATH` adds a project."
    )


def _called(session: Session, reference: str) -> Sequence[Scope]:
    exactly = select(Scope).where(or_(col(Scope.id) == reference, col(Scope.name) == reference))
    if is_storable(reference) and (found := session.exec(exactly.order_by(*_WIDEST_FIRST)).all()):
        return found
    return [scope for scope in all_scopes(session) if reference.casefold() in _short_names(scope)]


def scope_at(session: Session, path: str) -> Scope | None:
    """The project that a folder belongs to."""
    if "\0" in path or not is_storable(path):
        return None
    folder = os.path.realpath(os.path.expanduser(path))
    if checkout := checkout_of(folder):
        folders = [checkout.main_root]
    else:
        folders = [folder]
        while folders[-1] != (parent := os.path.dirname(folders[-1])):
            folders.append(parent)
    for candidate in folders:
        if alias := session.get(Alias, path_alias(candidate)):
            return session.get(Scope, alias.scope_id)
    return None


def scope_of_remote(session: Session, remote: str) -> Scope | None:
    return session.exec(
        select(Scope).join(Alias).where(Alias.value == remote_alias(remote))
    ).first()


def remote_alias(remote: str) -> str:
    return f"remote:{remote}"


def path_alias(path: str) -> str:
    return f"path:{path}"


def tracked_sources(session: Session, scope_id: str | None = None) -> Sequence[Source]:
    return session.exec(_tracked_in(scope_id)).all()


def troubled_sources(session: Session, scope_id: str | None = None) -> Sequence[Source]:
    return session.exec(_tracked_in(scope_id).where(Source.problem != "")).all()


def copies_of_tracked_sources(session: Session) -> list[Source]:
    """Quicker than `tracked_sources`, but only to be read."""
    return _ALL_TRACKED.copies(session, Source)


def _tracked_in(scope_id: str | None) -> SelectOfScalar[Source]:
    return _TRACKED.where(Source.scope_id == scope_id) if scope_id else _TRACKED


def sources_by_ids(session: Session, ids: Collection[int]) -> list[Source]:
    return [
        source
        for some in chunks(sorted(ids))
        for source in session.exec(_SOURCES, params={"ids": some})
    ]


class SourceCache(dict[int, Source]):
    """By id, each read at first use. A session by itself lets go of the rows that nobody holds."""

    def __init__(self, session: Session, at_hand: Mapping[int, Source] | None = None) -> None:
        self._session = session
        self._at_hand = at_hand or {}

    def __missing__(self, source_id: int) -> Source:
        source = self._at_hand.get(source_id) or self._session.get_one(Source, source_id)
        self[source_id] = source
        return source


def mark_stale(session: Session, scope_ids: Collection[str]) -> None:
    """Ask the rules to look at these scopes again. The widest is part of every other."""
    if widest_scope_id(session) in scope_ids:
        mark_all_stale(session)
    else:
        mark_edited(session, scope_ids)


def mark_edited(session: Session, scope_ids: Collection[str]) -> None:
    """Only these, for a change that no other scope sees. They are read anew, whole."""
    mark_touched(session, scope_ids)
    renew_rules_epoch(session)


def mark_touched(session: Session, scope_ids: Collection[str]) -> None:
    """For a change that the rules find in the history, so they can go on from their last run."""
    _mark(session, _MARK_SOME, json.dumps([*scope_ids]))


def mark_all_stale(session: Session) -> None:
    _mark(session, _MARK_ALL)
    renew_rules_epoch(session)


def stale_scope_ids(session: Session) -> list[str]:
    return _STALE.values(session)


def stale_mark(session: Session, scope_id: str) -> int | None:
    """Another one each time that the scope is marked. None while it is not stale."""
    return next(iter(_MARK_OF.values(session, scope=scope_id)), None)


def mark_fresh(session: Session, scope_id: str) -> None:
    plain_write(session, "DELETE FROM stalescope WHERE scope_id = ?", scope_id)


def _mark(session: Session, statement: str, *values: object) -> None:
    session.flush()  # a scope may just have been added or deleted
    plain_write(session, statement, *values)


def move_source(session: Session, source: Source, scope_id: str) -> None:
    """For a folder whose project has become known."""
    from recollate.store.held_tables import HeldSave

    mark_stale(session, [source.scope_id, scope_id])
    source.scope_id = scope_id
    keys = select(Memory.key).where(Memory.source_id == source.id)
    for table, key in ((Touch, Touch.memory_key), (Memory, Memory.key)):
        session.connection().execute(
            update(table).where(col(key).in_(keys)).values(scope_id=scope_id)
        )
    held = update(HeldSave).where(col(HeldSave.source_id) == source.id)
    session.connection().execute(held.values(scope_id=scope_id))


def relocate_source(session: Session, source: Source, path: str) -> None:
    """For a source whose folder lies elsewhere now. Call `relocate_history` as well."""
    for memory in session.exec(select(Memory).where(Memory.source_id == source.id)):
        memory.path = _moved(memory.path, source.path, path)
        memory.real_path = _moved(memory.real_path, source.path, path)
    source.path = source.real_path = path
    mark_stale(session, [source.scope_id])


def relocate_history(session: Session, moves: Mapping[int, tuple[str, str]]) -> None:
    """`moves` has each source's old and new folder: all at once, since this reads every touch."""

    def moved(state: Json) -> Json:
        move = moves.get(state["source_id"])
        return {**state, "path": _moved(state["path"], *move)} if move else state

    for ids in chunks(moves):
        states = (col(Touch.before), col(Touch.after))
        here = or_(*(state["source_id"].as_integer().in_(ids) for state in states))
        for touch in session.exec(select(Touch).where(here)):
            touch.before, touch.after = touch.before and moved(touch.before), moved(touch.after)


def _moved(path: str, old: str, new: str) -> str:
    return new + path[len(old) :] if is_within(path, old) else path


def scope_title(scope: Scope) -> str:
    return title_of(scope.kind, scope.name)


def scope_titles(session: Session, ids: Collection[str]) -> dict[str, str]:
    query = select(Scope).where(col(Scope.id).in_(ids))
    return {scope.id: scope_title(scope) for scope in session.exec(query)} if ids else {}


def title_of(kind: str, name: str) -> str:
    if kind == ScopeKind.USER:
        person = name.partition(":")[2]
        return f"User-wide ({person})" if person else "User-wide"
    return "Team-wide" if kind == ScopeKind.TEAM else name


def _short_names(scope: Scope) -> tuple[str, str]:
    return scope.name.casefold(), os.path.basename(scope.path or scope.name).casefold()
