"""Projects that are known by their git remote, and need no folder on this machine."""

from typing import TYPE_CHECKING

from sqlmodel import Session, func, select

from recollate import limits
from recollate.curate.catching_up.discovery import add_shared_store
from recollate.curate.projects import RESERVED_NAMES
from recollate.curate.workspace import Workspace, new_id
from recollate.errors import Forbidden, Invalid, TooLarge
from recollate.files.remotes import named_remote
from recollate.store.scopes import mark_stale, remote_alias, scope_of_remote
from recollate.store.settings import announce
from recollate.store.sight import seeing_everything
from recollate.store.tables import Alias, Scope, ScopeKind, Source

if TYPE_CHECKING:
    from recollate.curate.writing.plan import Plan


def checked_remote(written: str) -> str:
    """The refusal does not repeat it, since it may hold a password."""
    if remote := named_remote(written):
        return remote
    raise Invalid("That is no git remote. Give one such as git@example.com:acme/shop.git.")


def project_of_remote(workspace: Workspace, written: str) -> Scope:
    """Finds it by any spelling, or makes it."""
    remote = checked_remote(written)
    with workspace.reading() as session:
        if scope := scope_of_remote(session, remote):
            return scope
    workspace.require_writable()
    with workspace.writing() as session:
        return scope_of_remote(session, remote) or _add(workspace, session, remote)[0]


def planned_project(workspace: Workspace, plan: "Plan", remote: str) -> Scope:
    """A new one is stored with the plan, so a refusal leaves no empty project."""
    if scope := scope_of_remote(plan.session, remote):
        return scope
    scope, store = _add(workspace, plan.session, remote)
    plan.count_as_whole(store)
    return scope


def _add(workspace: Workspace, session: Session, remote: str) -> tuple[Scope, Source]:
    if workspace.sight and workspace.sight.project_ids is not None:
        raise Forbidden(f"This token is limited to some projects, and {remote} is not among them.")
    with seeing_everything(session):
        scope = _add_scope(session, remote)
        return scope, add_shared_store(workspace, session, scope)


def _add_scope(session: Session, remote: str) -> Scope:
    projects = select(func.count()).select_from(Scope).where(Scope.kind == ScopeKind.PROJECT)
    if session.exec(projects).one() >= limits.REMOTE_PROJECTS:
        raise TooLarge(
            f"This workspace has {limits.REMOTE_PROJECTS:,} projects, so a git remote adds no more."
        )
    taken = {name.casefold() for name in session.exec(select(Scope.name))} | set(RESERVED_NAMES)
    parts = remote.split("/")
    names = ("/".join(parts[-count:]) for count in range(1, len(parts)))
    # With a colon, it could pass for a person's scope.
    name = next((each for each in names if each not in taken and ":" not in each), remote)
    session.add(scope := Scope(id=new_id(), kind=ScopeKind.PROJECT, name=name))
    session.flush()
    session.add(Alias(value=remote_alias(remote), scope_id=scope.id))
    mark_stale(session, [scope.id])
    announce(session)
    return scope
