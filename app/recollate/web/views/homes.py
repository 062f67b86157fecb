"""Choosing where a memory goes: a scope, and one of its sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session

from recollate.curate.new import homes
from recollate.store.scopes import all_scopes, find_scope
from recollate.store.tables import Scope, Source


@dataclass(frozen=True)
class HomePicker:
    scopes: Sequence[Scope]
    scope: Scope
    sources: list[Source]


def home_picker(session: Session, scope_reference: str) -> HomePicker:
    scope = find_scope(session, scope_reference)
    return HomePicker(all_scopes(session), scope, homes(session, scope.id))
