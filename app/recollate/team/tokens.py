"""Tokens, with which agents and scripts act for a person in one workspace."""

import hmac
import os
import time
from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from recollate import limits
from recollate.curate.notes import checked_note
from recollate.curate.workspace import Workspace, new_id
from recollate.errors import Invalid, NotFound
from recollate.store.scopes import first_owner_id
from recollate.store.settings import announce
from recollate.store.tables import Person, Role, Scope, ScopeKind
from recollate.store.team_tables import Token, TokenKind
from recollate.team.digests import digest_of, new_secret
from recollate.team.last_use import note_use
from recollate.team.people import present_person
from recollate.team.throttle import Throttle
from recollate.team.visitor import Visitor

PREFIX = "rcl_"
_OPERATORS = "RECOLLATE_TOKEN"
_WITH_ITS_PERSON = select(Token, Person).join(Person).where(Token.digest == bindparam("digest"))
_REQUESTS = Throttle(
    limits.TOKEN_REQUESTS_A_MINUTE,
    60 / limits.TOKEN_REQUESTS_A_MINUTE,
    f"This token is past its limit of {limits.TOKEN_REQUESTS_A_MINUTE:,} requests a minute.",
)


def create_token(
    workspace: Workspace,
    person_id: str,
    label: str,
    *,
    kind: TokenKind = TokenKind.AGENT,
    read_only: bool = False,
    project_ids: Sequence[str] | None = None,
) -> tuple[Token, str]:
    """With its secret, which is not kept."""
    secret = PREFIX + new_secret()
    with workspace.writing() as session:
        if not (label := checked_note(workspace.guard(session), label, "label")):
            raise Invalid("Give the token a label, such as the laptop that it is for.")
        token = Token(
            id=new_id(),
            digest=digest_of(secret),
            label=label,
            person_id=present_person(session, person_id).id,
            kind=kind,
            read_only=read_only,
            project_ids=None if project_ids is None else _checked_projects(session, project_ids),
            created=time.time(),
        )
        session.add(token)
        announce(session)
    return token, secret


def live_tokens(session: Session, person_id: str | None = None) -> Sequence[tuple[Token, Person]]:
    query = select(Token, Person).join(Person).where(col(Token.revoked).is_(None))
    if person_id is not None:
        query = query.where(Token.person_id == person_id)
    return session.exec(query.order_by(col(Token.created).desc())).all()


def find_token(session: Session, token_id: str, *, only_of: str | None = None) -> Token:
    token = session.get(Token, token_id)
    if token is None or only_of not in (None, token.person_id):
        raise NotFound("There is no token with that id.")
    return token


def project_names(session: Session) -> dict[str, str]:
    return dict(session.exec(select(Scope.id, Scope.name).filter_by(kind=ScopeKind.PROJECT)).all())


def revoke_token(workspace: Workspace, token_id: str, *, only_of: str | None = None) -> Token:
    with workspace.writing() as session:
        token = find_token(session, token_id, only_of=only_of)
        token.revoked = token.revoked or time.time()
        announce(session)
    return token


def visitor_for_token(workspace: Workspace, secret: str) -> Visitor | None:
    digest, operators = digest_of(secret), os.environ.get(_OPERATORS, "").strip()
    with workspace.reading() as session:
        if operators and hmac.compare_digest(digest, digest_of(operators)):
            owner = session.get_one(Person, first_owner_id(session))
            return Visitor(owner, Role.OWNER, _operators_token(owner, digest))
        for token, person in session.exec(_WITH_ITS_PERSON, params={"digest": digest}).all():
            if token.revoked is None and person.removed is None:
                return Visitor(person, Role(person.role), token)
    return None


def count_request(workspace: Workspace, token: Token) -> None:
    """Refuses one that comes too soon."""
    _REQUESTS.take((workspace.folder, token.id))
    if token.id != _OPERATORS:
        note_use(workspace, token)


def _checked_projects(session: Session, ids: Sequence[str]) -> list[str]:
    if not ids or not set(ids) <= project_names(session).keys():
        raise Invalid("A token can be limited only to one or more of this workspace's projects.")
    return list(dict.fromkeys(ids))


def _operators_token(owner: Person, digest: str) -> Token:
    """It is in no table, and lasts as long as the server is started with it."""
    return Token(
        id=_OPERATORS,
        digest=digest,
        label=_OPERATORS,
        person_id=owner.id,
        kind=TokenKind.SCRIPT,
        read_only=False,
        project_ids=None,
        created=0,
    )
