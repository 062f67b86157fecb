"""Dropping projects of which nothing is left, such as those of an import that did not happen."""

from collections.abc import Iterable

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from recollate.agents.registry import SHARED
from recollate.store.scopes import user_scope
from recollate.store.settings import announce, get_setting, put_setting
from recollate.store.tables import Alias, Checkpoint, Memory, Scope, Source, StaleScope, Touch

_ON_TRIAL = "projects_on_trial"


def drop_empty(session: Session, projects: Iterable[Scope]) -> None:
    from recollate.store.held_tables import HeldSave
    from recollate.store.team_tables import Token

    in_use = {each for ids in session.exec(select(Token.project_ids)) for each in ids or ()}
    for column in (Memory.scope_id, Touch.scope_id, HeldSave.scope_id):
        in_use.update(session.exec(select(column).distinct()))
    in_use.update(session.exec(select(Source.scope_id).where(Source.dialect != SHARED.key)))
    own, execute = user_scope(session), session.connection().execute
    for scope in projects:
        if scope.id in in_use:
            continue
        its_own = col(Checkpoint.scope_id) == scope.id
        execute(update(Checkpoint).where(its_own).values(scope_id=own.id))
        for table in (Alias, Source, StaleScope):
            execute(delete(table).where(col(table.scope_id) == scope.id))
        session.delete(scope)


def put_on_trial(session: Session, project_ids: list[str]) -> None:
    """Projects that a plan needs before it is built. They stay only if it fills them."""
    put_setting(session, _ON_TRIAL, project_ids)


def on_trial(session: Session) -> list[str]:
    return list(get_setting(session, _ON_TRIAL, []))


def end_trial(session: Session) -> None:
    if project_ids := on_trial(session):
        drop_empty(session, session.exec(select(Scope).where(col(Scope.id).in_(project_ids))).all())
        put_setting(session, _ON_TRIAL, [])
        announce(session)
        session.commit()
