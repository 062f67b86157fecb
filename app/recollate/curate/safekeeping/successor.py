"""Making a backup, or an empty database, fit to take a damaged one's place."""

import time
from pathlib import Path

from sqlalchemy import delete, update
from sqlmodel import Session, SQLModel, col, select

from recollate.curate.safekeeping.first_rows import add_first_settings, add_owner, new_id
from recollate.curate.workspace_folders import NO_HOME
from recollate.store import settings
from recollate.store.safekeeping import high_water
from recollate.store.safekeeping.recoveries import FIRST_REVISION
from recollate.store.safekeeping.roster import Roster, restore_roster
from recollate.store.scopes import TEAM, USER, first_person_id, mark_all_stale, team_scope
from recollate.store.tables import Intent, Person, Role, Scope, ScopeKind, SignIn

_GAP = 10_000  # for the writes that a power cut kept out of the high-water note


def was_a_teams(folder: Path, roster: Roster | None) -> bool:
    if roster:
        return any(scope["kind"] == ScopeKind.TEAM for scope in roster["scope"])
    has_traces = (folder / NO_HOME).exists() or (folder / "memory" / "team").exists()
    return has_traces or len(_folders(folder, "users")) > 1


def fit_to_succeed(session: Session, database: Path, roster: Roster | None) -> None:
    """With no roster it fails closed: a backup may let in people who have been put out since."""
    connection, folder = session.connection(), database.parent
    connection.execute(delete(Intent))
    is_empty = first_person_id(session) is None
    if roster:
        restore_roster(connection, roster)
        if is_empty:
            add_first_settings(session)
    else:
        is_team = was_a_teams(folder, None)
        if is_empty:
            add_owner(session, None if is_team else next(iter(_folders(folder, "users")), None))
        if is_team and team_scope(session) is None:
            session.add(Scope(id=new_id(), kind=ScopeKind.TEAM, name=TEAM))
        _void_keys(session)
        _adopt_shared_store(session, folder)
    _skip_used_numbers(session, database)
    mark_all_stale(session)


def _void_keys(session: Session) -> None:
    from recollate.store.team_tables import Invitation, Token

    execute = session.connection().execute
    keys: tuple[type[SQLModel], ...] = SignIn, Invitation
    for table in keys:
        execute(delete(table))
    execute(update(Token).where(col(Token.revoked).is_(None)).values(revoked=time.time()))
    execute(update(Person).values(password=None))


def _adopt_shared_store(session: Session, folder: Path) -> None:
    """Its folders are named by ids that nothing explains any more."""
    now = time.time()
    for id_ in _folders(folder, "projects") - set(session.exec(select(Scope.id))):
        session.add(Scope(id=id_, kind=ScopeKind.PROJECT, name=f"project-{id_}"))
    for id_ in _folders(folder, "users") - set(session.exec(select(Person.id))):
        name = f"person-{id_}"
        session.add(
            Person(id=id_, name=name, name_key=name, role=Role.VIEWER, joined=now, removed=now)
        )
        session.add(Scope(id=new_id(), kind=ScopeKind.USER, name=f"{USER}:{name}", person_id=id_))


def _skip_used_numbers(session: Session, database: Path) -> None:
    """A revision or an id that somebody still holds must never come to mean something else."""
    run = session.connection().exec_driver_sql
    noted = high_water.read_high_water(database) or [int(time.time())]
    used = [*noted, *run(high_water.QUERY).one(), run("SELECT max(revision) FROM memory").scalar()]
    floor = (max(filter(None, used), default=0) // _GAP + 2) * _GAP
    run("DELETE FROM sqlite_sequence")
    run(
        "INSERT INTO sqlite_sequence SELECT name, ? FROM sqlite_master "
        "WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'",
        (floor,),
    )
    run(
        "UPDATE touch SET revision = ? "
        "WHERE (memory_key, revision) IN (SELECT key, revision FROM memory)",
        (floor,),
    )
    run("UPDATE memory SET revision = ?", (floor,))
    settings.put_setting(session, FIRST_REVISION, floor)
    settings.put_setting(session, settings.GENERATION, floor)


def _folders(folder: Path, kind: str) -> set[str]:
    return {path.name for path in (folder / "memory" / kind).glob("*") if path.is_dir()}
