"""An agent that calls the tools in this process, as the MCP door does."""

import re

from recollate.curate.preferences import AGENTS_ENABLED, set_preference
from recollate.recall import change, checkpoints, look_up, save
from recollate.recall.caller import Reception
from recollate.recall.draft import Draft


def switch_on(home):
    set_preference(home.workspace, AGENTS_ENABLED, "true")


def listed(answer):
    """The names in an index or a search's answer, in order."""
    return re.findall(r"^- \[[^\]]+\] (\S+)", answer, re.MULTILINE)


class Agent:
    def __init__(self, home, client="codex-mcp-client", folder=None):
        self.home, self.client, self.folder = home, client, folder or home.project()
        self._reception = Reception(home.workspace)
        switch_on(home)

    def call(self, tool, *arguments):
        caller = self._reception.in_folder(self.client, None, str(self.folder))
        return tool(self.home.workspace, caller, *arguments)

    def index(self, budget=None):
        return self.call(look_up.index, budget)

    def search(self, query, limit=10):
        return self.call(look_up.search, query, limit)

    def read(self, name, scope=None):
        return self.call(look_up.read, name, scope)

    def save(self, name, body=None, description=None, **more):
        body = f"Here is all the text of {name}." if body is None else body
        description = f"About {name}" if description is None else description
        return self.call(save.save, Draft(name, description, body, **more))

    def update(self, name, body, **more):
        return self.save(name, body, revision=self.home.memory(name).revision, **more)

    def patch(self, name, *edits, description=None):
        return self.call(change.patch, name, self.home.memory(name).revision, edits, description)

    def feedback(self, name, verdict, note=None):
        return self.call(change.feedback, name, verdict, note)

    def forget(self, name):
        return self.call(change.forget, name, self.home.memory(name).revision)

    def checkpoint(self, label):
        return self.call(checkpoints.save, label)

    def checkpoints(self):
        return self.call(checkpoints.listing)
