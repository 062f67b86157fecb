"""What one person or token may see.

A session that has a sight adds it to every query of the models, so no page has to remember to.
Any table with a `scope_id`, a `memory_key` or a `change_id` is covered, a new one too.
Statements sent through `session.connection()` are not.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import event, exists, false, or_, select
from sqlalchemy.orm import ORMExecuteState, with_loader_criteria
from sqlmodel import Session, SQLModel, col
from sqlmodel.main import default_registry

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


def _narrow(state: ORMExecuteState) -> None:
    info = state.session.info
    if state.is_select and not state.is_column_load and not info.get(_LIFTED):
        options = _options(info[Sight], len(default_registry.mappers))
        state.statement = state.statement.options(*options)


@lru_cache(maxsize=256)
def _options(sight: Sight, _known_tables: int) -> list[Any]:
    """Built again when another module has brought its tables."""
    # On the bare tables, to which these criteria do not apply in their turn.
    scope, memory, touch = (_TABLES[name].alias() for name in ("scope", "memory", "touch"))
    is_anothers = (scope.c.kind == ScopeKind.USER) & (scope.c.person_id != sight.person_id)
    is_left_out = (scope.c.kind == ScopeKind.PROJECT) & scope.c.id.not_in(sight.project_ids or ())
    scopes = select(scope.c.id).where(
        or_(
            false() if sight.sees_other_people else is_anothers,
            false() if sight.project_ids is None else is_left_out,
        )
    )
    keys = select(memory.c.key).where(memory.c.scope_id.in_(scopes))

    def shows_change(change_id: Any) -> Any:
        touches = exists().where(touch.c.change_id == change_id).correlate_except(touch)
        return touches.where(touch.c.memory_key.not_in(keys)) | ~touches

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
            return model.memory_key.is_(None) | model.memory_key.not_in(keys)
        return shows_change(model.change_id) if hasattr(model, "change_id") else None

    criteria = {mapper.class_: criterion(mapper.class_) for mapper in default_registry.mappers}
    return [
        with_loader_criteria(model, condition, include_aliases=True, propagate_to_loaders=False)
        for model, condition in sorted(criteria.items(), key=lambda pair: pair[0].__name__)
        if condition is not None
    ]
