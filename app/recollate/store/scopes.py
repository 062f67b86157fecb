"""Finding scopes and their sources."""

import os
from collections.abc import Sequence

from sqlmodel import Session, col, select

from recollate.errors import Ambiguous, NotFound
from recollate.files.git import checkout_of
from recollate.files.paths import is_storable
from recollate.store.tables import Alias, Scope, ScopeKind, Source

USER = "user"


def user_scope(session: Session) -> Scope:
    return session.exec(select(Scope).where(Scope.kind == ScopeKind.USER)).one()


def all_scopes(session: Session) -> Sequence[Scope]:
    """User-wide first."""
    order = col(Scope.kind).desc(), col(Scope.name).collate("NOCASE")
    return session.exec(select(Scope).order_by(*order)).all()


def find_scope(session: Session, reference: str) -> Scope:
    """By `user`, an id, a project's name, or any path in one of its working trees."""
    if reference.lower() in (USER, "user-wide"):
        return user_scope(session)
    scopes = all_scopes(session)
    for matches in (
        [scope for scope in scopes if reference in (scope.id, scope.name)],
        [scope for scope in scopes if reference.casefold() in _short_names(scope)],
    ):
        if len(matches) > 1:
            choices = ", ".join(scope.path or scope.id for scope in matches)
            raise Ambiguous(f"Several projects are called “{reference}”. Give a path: {choices}.")
        if matches:
            return matches[0]
    is_path = os.sep in reference or "/" in reference or reference.startswith((".", "~"))
    if is_path and (scope := scope_at(session, reference)):
        return scope
    raise NotFound(
        f"There is no scope “{reference}”. Give `user`, or a project's name or path; "
        "`recollate add PATH` adds a project."
    )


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


def path_alias(path: str) -> str:
    return f"path:{path}"


def tracked_sources(session: Session, scope_id: str | None = None) -> Sequence[Source]:
    query = select(Source).where(Source.tracked).order_by(col(Source.id))
    return session.exec(query.where(Source.scope_id == scope_id) if scope_id else query).all()


def scope_title(scope: Scope) -> str:
    return "User-wide" if scope.kind == ScopeKind.USER else scope.name


def _short_names(scope: Scope) -> tuple[str, str]:
    return scope.name.casefold(), os.path.basename(scope.path or scope.name).casefold()
