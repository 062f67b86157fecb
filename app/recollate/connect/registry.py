"""The agents that can be connected."""

from recollate.connect.claude import ClaudeCode
from recollate.connect.codex import Codex
from recollate.connect.connector import Connector
from recollate.connect.copilot import CopilotCli
from recollate.connect.gemini import GeminiCli
from recollate.connect.opencode import OpenCode
from recollate.connect.qwen import QwenCode
from recollate.errors import NotFound

CONNECTORS = (ClaudeCode(), Codex(), GeminiCli(), QwenCode(), OpenCode(), CopilotCli())


def connector_for(kind: str) -> Connector:
    for connector in CONNECTORS:
        if connector.kind == kind:
            return connector
    kinds = ", ".join(connector.kind for connector in CONNECTORS)
    raise NotFound(f"No agent is called “{kind}”. Name one of: {kinds}.")
