"""Tokens, with which agents and scripts act for a person in one workspace."""

import hmac
import os
import time
from collections.abc import Sequence

from sqlmodel import select

from recollate.curate.workspace import Workspace, new_id
from recollate.store.tables import Person, Role
from recollate.store.team_tables import Token, TokenKind
from recollate.team.digests import digest_of, new_secret
from recollate.team.visitor import Visitor

PREFIX = "rcl_"
_OPERATORS = "RECOLLATE_TOKEN"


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
    token = Token(
        id=new_id(),
        digest=digest_of(secret),
        label=label,
        person_id=person_id,
        kind=kind,
        read_only=read_only,
        project_ids=None if project_ids is None else list(project_ids),
        created=time.time(),
    )
    with workspace.writing() as session:
        session.add(token)
    return token, secret


def visitor_for_token(workspace: Workspace, secret: str) -> Visitor | None:
    digest, operators = digest_of(secret), os.environ.get(_OPERATORS, "").strip()
    with workspace.reading() as session:
        if operators and hmac.compare_digest(digest, digest_of(operators)):
            owner = session.get_one(Person, workspace.owner_id)
            return Visitor(owner, Role.OWNER, _operators_token(owner, digest))
        found = session.exec(select(Token, Person).join(Person).where(Token.digest == digest))
        for token, person in found.all():
            if token.revoked is None and person.removed is None:
                return Visitor(person, Role(person.role), token)
    return None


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
