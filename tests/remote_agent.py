"""An agent with a token, calling the tools in this process as `/mcp` does."""

from recollate.recall.caller import Reception
from recollate.team.tokens import visitor_for_token
from tests.agent import Agent

SHOP = "git@example.com:acme/shop.git"


class RemoteAgent(Agent):
    def __init__(self, home, member, remote=SHOP, client="claude-code", project=None, **token):
        self.home, self.client, self.remote, self.project = home, client, remote, project
        self.visitor = visitor_for_token(home.workspace, member.token(**token))
        self._reception = Reception(home.workspace)

    def call(self, tool, *arguments):
        caller = self._reception.with_token(
            self.visitor, self.client, None, self.project, self.remote
        )
        return tool(self.visitor.view_of(self.home.workspace, as_agent=True), caller, *arguments)
