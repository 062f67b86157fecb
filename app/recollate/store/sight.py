"""What one person or token may see.

A session that has a sight adds it to every query of the models, so no page has to remember to.
Any table with a `scope_id`, a `memory_key` or a `change_id` is covered, a new one too.
Statements sent through `session.connection()` are not.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Result, bindparam, event, exists, false, func, or_, select, true
from sqlalchemy.orm import ORMExecuteState
from sqlalchemy.orm.util import LoaderCriteriaOption
from sqlalchemy.sql.visitors import InternalTraversal
from sqlmodel import Session, SQLModel, col

from recollate.errors import Forbidden
from recollate.store.tables import Change, Scope, ScopeKind, Touch, Version

_TABLES = SQLModel.metadata.tables
_LIFTED = "sight_is_lifted"


@dataclass(frozen=True)
class Sight:
    person_id: str  # whose user-wide scope `user` means
    sees_other_people: bool = False  # their user-wide scopes
    project_ids: tuple[str, ...] | None = None  # None for all

    @property
    def is_whole(self) -> bool:
        return self.sees_other_people and self.project_ids is None

    def may_write_in(self, scope_id: str | None) -> bool:
        """A wider scope would reach the projects that were left out."""
        return self.project_ids is None or scope_id in self.project_ids


def sight_of(session: Session) -> Sight | None:
    sight: Sight | None = session.info.get(Sight)
    return sight


def require_reach(session: Session, scope_id: str | None) -> None:
    """For any write. None stands for what belongs to no one scope."""
    if (sight := sight_of(session)) and not sight.may_write_in(scope_id):
        raise Forbidden("This token changes nothing outside the projects that it is limited to.")


def give_sight(session: Session, sight: Sight) -> None:
    session.info[Sight] = sight
    if not sight.is_whole:
        event.listen(session, "do_orm_execute", _narrow)


@contextmanager
def seeing_everything(session: Session) -> Iterator[None]:
    """For bookkeeping that shows nothing, and must cover every scope."""
    before, session.info[_LIFTED] = session.info.get(_LIFTED), True
    try:
        yield
    finally:
        session.info[_LIFTED] = before


def sees_everything(session: Session) -> bool:
    """Whether it is within `seeing_everything`."""
    return bool(session.info.get(_LIFTED))


def is_narrowed(session: Session) -> bool:
    """Whether anything is hidden from its queries just now."""
    sight = sight_of(session)
    return not (sight is None or sight.is_whole or sees_everything(session))


class _Shape(NamedTuple):
    """What decides how the criteria are built. Whose they are is given with each query."""

    sees_other_people: bool
    has_all_projects: bool


def _shape_of(sight: Sight) -> _Shape:
    return _Shape(sight.sees_other_people, sight.project_ids is None)


class _Criterion(LoaderCriteriaOption):
    """Known in SQLAlchemy's cache by a name. Else all of them are walked for every query."""

    _traverse_internals = [("name", InternalTraversal.dp_plain_obj)]  # noqa: RUF012

    def __init__(self, model: Any, condition: Any, shape: _Shape) -> None:
        super().__init__(model, condition, include_aliases=True, propagate_to_loaders=False)
        self.name = model, shape


def _narrow(state: ORMExecuteState) -> Result[Any] | None:
    if not state.is_select or state.is_column_load:
        return None
    info, statement = state.session.info, state.statement
    sight: Sight = info[Sight]
    if not info.get(_LIFTED):
        statement = statement.options(*_options(_shape_of(sight)))
    whose = {"sight_person": sight.person_id, "sight_projects": sight.project_ids or ()}
    state.parameters = state.parameters or {}  # which it would otherwise fail to add to
    return state.invoke_statement(statement, whose)


def shown_among_many(session: Session, since: float) -> Any:
    """Whether a change from that time on is in sight, for use while `seeing_everything`.

    It finds the few that are hidden once, where the usual condition asks about each change.
    """
    sight = sight_of(session)
    if sight is None or sight.is_whole:
        return true()
    change, touch, other = (_TABLES[name].alias() for name in ("change", "touch", "touch"))
    keys = _hidden_keys(_shape_of(sight))
    first = select(func.min(change.c.id + 0)).where(change.c.time >= since).scalar_subquery()
    hidden = select(touch.c.change_id).where(
        touch.c.memory_key.in_(keys),
        touch.c.change_id >= first,
        ~exists().where(other.c.change_id == touch.c.change_id, other.c.memory_key.not_in(keys)),
    )
    return col(Change.id).not_in(hidden)


def _hidden_scopes(shape: _Shape) -> Any:
    """On a bare table, to which the criteria do not apply in their turn. So are the others."""
    scope = _TABLES["scope"].alias()
    person_id: Any = bindparam("sight_person")
    project_ids: Any = bindparam("sight_projects", expanding=True)
    is_anothers = (scope.c.kind == ScopeKind.USER) & (scope.c.person_id != person_id)
    is_left_out = (scope.c.kind == ScopeKind.PROJECT) & scope.c.id.not_in(project_ids)
    return select(scope.c.id).where(
        or_(
            false() if shape.sees_other_people else is_anothers,
            false() if shape.has_all_projects else is_left_out,
        )
    )


def _hidden_keys(shape: _Shape) -> Any:
    memory = _TABLES["memory"].alias()
    return select(memory.c.key).where(memory.c.scope_id.in_(_hidden_scopes(shape)))


@cache
def _options(shape: _Shape) -> list[Any]:
    from recollate.store.all_tables import MODELS

    scopes, keys = _hidden_scopes(shape), _hidden_keys(shape)
    memory, touch = (_TABLES[name].alias() for name in ("memory", "touch"))

    def shows_memory(key: Any) -> Any:
        if shape.has_all_projects:
            return key.is_(None) | key.not_in(keys)
        # Here nearly all are hidden, which is too many to list for every query.
        is_hidden = (memory.c.key == key) & memory.c.scope_id.in_(scopes)
        return ~exists().where(is_hidden).correlate_except(memory)

    def shows_change(change_id: Any) -> Any:
        touches = exists().where(touch.c.change_id == change_id).correlate_except(touch)
        return touches.where(shows_memory(touch.c.memory_key)) | ~touches

    def criterion(model: Any) -> Any:
        if model is Scope:
            return col(Scope.id).not_in(scopes)
        if model is Change:
            return shows_change(model.id)
        if model is Version:  # reached only by id, and the scan for secrets needs them all
            return None
        if hasattr(model, "scope_id") and model is not Touch:  # history goes where its memory does
            return model.scope_id.is_(None) | model.scope_id.not_in(scopes)
        if hasattr(model, "memory_key"):
            return shows_memory(model.memory_key)
        return shows_change(model.change_id) if hasattr(model, "change_id") else None

    criteria = ((model, criterion(model)) for model in MODELS)
    return [_Criterion(model, each, shape) for model, each in criteria if each is not None]
