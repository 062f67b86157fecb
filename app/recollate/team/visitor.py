"""Who is asking: a person in a browser, or a program with a person's token."""

from dataclasses import dataclass

from recollate.curate import authors
from recollate.curate.authors import Author
from recollate.curate.workspace import Workspace
from recollate.store.sight import Sight
from recollate.store.tables import Person, Role
from recollate.store.team_tables import Token, TokenKind


@dataclass(frozen=True)
class Visitor:
    person: Person
    role: Role
    token: Token | None = None  # None in a browser

    @property
    def is_agent(self) -> bool:
        return self.token is not None and self.token.kind == TokenKind.AGENT

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER

    @property
    def why_read_only(self) -> str | None:
        if self.token and self.token.read_only:
            return "This token is read-only, so nothing was changed."
        if self.role == Role.VIEWER:
            return f"{self.person.name} is a viewer here, who can read but not change memory."
        return None

    @property
    def author(self) -> Author:
        if self.token is None:
            return authors.signed_in(self.person)
        return authors.with_token(self.person, self.token.id)

    def view_of(self, workspace: Workspace, *, as_agent: bool = False) -> Workspace:
        """An agent never sees another person's user-wide scope, even an owner's agent."""
        projects = self.token.project_ids if self.token else None
        sight = Sight(
            self.person.id,
            sees_other_people=self.is_owner and not (as_agent or self.is_agent),
            project_ids=None if projects is None else tuple(projects),
        )
        return workspace.seen_with(sight, self.why_read_only)
