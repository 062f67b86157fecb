"""Every agent that Recollate knows. A new one is a module and a line here."""

from recollate.agents.agent import Agent
from recollate.agents.ai_memory import AiMemory
from recollate.agents.claude import AddedFolder, ClaudeCode
from recollate.agents.codex import Codex
from recollate.agents.copilot import CopilotCli
from recollate.agents.dialect import Dialect, SharedStore
from recollate.agents.gemini import GeminiCli
from recollate.agents.instructions import INSTRUCTIONS
from recollate.agents.opencode import OpenCode
from recollate.agents.project_notes import ProjectNotes
from recollate.agents.qwen import QwenCode

AGENTS: tuple[Agent, ...] = (
    ClaudeCode(),
    Codex(),
    GeminiCli(),
    QwenCode(),
    OpenCode(),
    CopilotCli(),
    AiMemory(),
    ProjectNotes(),
)
FOLDER = AddedFolder()
SHARED = SharedStore()
DIALECTS: dict[str, Dialect] = {
    dialect.key: dialect
    for dialect in (
        FOLDER,
        SHARED,
        INSTRUCTIONS,
        *(dialect for agent in AGENTS for dialect in agent.dialects),
    )
}
