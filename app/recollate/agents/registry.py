"""Every agent that Recollate knows. A new one is a module and a line here."""

from recollate.agents.agent import Agent
from recollate.agents.claude import AddedFolder, ClaudeCode
from recollate.agents.dialect import Dialect, SharedStore
from recollate.agents.project_notes import ProjectNotes

AGENTS: tuple[Agent, ...] = (ClaudeCode(), ProjectNotes())
FOLDER = AddedFolder()
SHARED = SharedStore()
DIALECTS: dict[str, Dialect] = {
    dialect.key: dialect
    for dialect in (FOLDER, SHARED, *(dialect for agent in AGENTS for dialect in agent.dialects))
}
