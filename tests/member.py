"""A team's people, signed in to the running console, and their tokens."""

from recollate.store.tables import Role
from recollate.team.accounts import reset_password
from recollate.team.passwords import hash_new_password
from recollate.team.people import add_person
from recollate.team.sign_in import new_link_code
from recollate.team.tokens import create_token
from recollate.team.visitor import Visitor

PASSWORD = "a phrase for tests"


class Member:
    """The first one of a workspace is its owner."""

    def __init__(self, home, name, role=Role.EDITOR, workspace=None):
        self.workspace = workspace or home.workspace
        self.person = add_person(self.workspace, name, role)
        self.visitor = Visitor(self.person, Role(self.person.role))
        self.author = self.visitor.author
        self.view = self.visitor.view_of(self.workspace)

    def do(self, action, *arguments, **options):
        """Run an action from `curate` as this person."""
        return action(self.view, self.author, *arguments, **options)

    def with_password(self, password=PASSWORD):
        reset_password(self.workspace, self.person.id, hash_new_password(password))
        return self

    def token(self, **options):
        return create_token(self.workspace, self.person.id, "laptop", **options)[1]

    def link(self, console):
        return f"{console.url}/sign-in?code={new_link_code(self.workspace, self.person.id)}"

    def browser(self, console):
        client = console.client()
        assert client.get(self.link(console)).status_code == 303
        return client
