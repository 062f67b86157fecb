"""Links by which one new person joins, choosing their own name and password."""

import time
from collections.abc import Sequence

from sqlalchemy import delete
from sqlmodel import Session, col, select

from recollate import limits
from recollate.curate.catching_up.discovery import discover
from recollate.curate.notes import checked_note
from recollate.curate.workspace import Workspace, new_id
from recollate.errors import Forbidden, Invalid, NotFound
from recollate.store.settings import announce
from recollate.store.tables import Role
from recollate.store.team_tables import Invitation
from recollate.team.accounts import Entry, enter
from recollate.team.digests import digest_of, new_secret
from recollate.team.guessing import Browser
from recollate.team.passwords import hash_new_password
from recollate.team.people import free_name, new_person, present_person

USUAL_DAYS = 7


def invite(
    workspace: Workspace, owner_id: str, role: Role, days: int = USUAL_DAYS, label: str = ""
) -> str:
    """The link's code, which is not kept."""
    if not 1 <= days <= limits.INVITATION_DAYS:
        raise Invalid(f"An invitation lasts from 1 to {limits.INVITATION_DAYS} days.")
    code, now = new_secret(), time.time()
    with workspace.writing() as session:
        if present_person(session, owner_id).role != Role.OWNER:
            raise Forbidden("Only an owner invites people.")
        session.connection().execute(delete(Invitation).where(col(Invitation.expires) < now))
        session.add(
            Invitation(
                id=new_id(),
                digest=digest_of(code),
                label=checked_note(workspace.guard(session), label, "label"),
                role=role,
                person_id=owner_id,
                expires=now + days * 86400,
            )
        )
        announce(session)
    return code


def open_invitations(session: Session) -> Sequence[Invitation]:
    query = select(Invitation).where(Invitation.expires > time.time())
    return session.exec(query.order_by(col(Invitation.expires))).all()


def revoke_invitation(workspace: Workspace, invitation_id: str) -> None:
    with workspace.writing() as session:
        if (invitation := session.get(Invitation, invitation_id)) is None:
            raise NotFound("That invitation was already used or revoked.")
        session.delete(invitation)
        announce(session)


def invitation_for(session: Session, code: str) -> Invitation:
    invitation = session.exec(select(Invitation).filter_by(digest=digest_of(code))).first()
    if invitation is None or invitation.expires <= time.time():
        raise NotFound("This invitation was used or revoked, or has expired. Ask for a new one.")
    if invitation.expires > time.time() + (limits.INVITATION_DAYS + 1) * 86400:
        raise NotFound("The server's clock was set back since this invitation. Ask for a new one.")
    return invitation


def accept(workspace: Workspace, code: str, name: str, password: str, browser: Browser) -> Entry:
    workspace.require_writable()
    with workspace.reading() as session:
        invitation_for(session, code)  # a stranger gets neither a hash nor the write lock
        free_name(session, name)
    password_hash = hash_new_password(password)
    with workspace.writing() as session:
        invitation = invitation_for(session, code)
        session.delete(invitation)
        person = new_person(session, name, Role(invitation.role))
        entry = enter(session, person, password_hash, browser)
    discover(workspace)  # which gives their scope a shared store
    return entry
