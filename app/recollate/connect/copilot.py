"""GitHub Copilot CLI, as measured on version 1.0.102."""

import os
from collections.abc import Sequence

from recollate.agents.agent import Machine
from recollate.agents.copilot import config_folder
from recollate.connect.config import Config
from recollate.connect.connector import HOOK_SECONDS, Connector
from recollate.connect.json_config import Hook, JsonConfig, Server
from recollate.connect.launch import Launch

_HOOKS_SKELETON = '{\n  "version": 1\n}\n'


class CopilotCli(Connector):
    kind = "copilot"
    title = "Copilot CLI"
    delivery = (
        "It gets the index when a session starts; it has no hook for after a compaction. "
        "A checkpoint is made before each compaction."
    )
    approvals = "Copilot CLI may ask you before it uses a memory tool."

    def folder(self, machine: Machine) -> str:
        return config_folder(machine)

    def configs(self, machine: Machine, launch: Launch) -> Sequence[Config]:
        folder, timeout = self.folder(machine), {"timeoutSec": HOOK_SECONDS}
        shell = "powershell" if launch.is_windows else "bash"
        # `tools` says which are offered. It approves none.
        server = Server("mcpServers", launch.server, {"type": "local", "tools": ["*"]})
        hooks = [
            Hook("sessionStart", {shell: launch.hook_line("start")}, timeout, group=None),
            Hook("preCompact", {shell: launch.hook_line("compact")}, timeout, group=None),
        ]
        return [
            JsonConfig(os.path.join(folder, "mcp-config.json"), [server]),
            JsonConfig(os.path.join(folder, "hooks", "recollate.json"), hooks, _HOOKS_SKELETON),
        ]

    def start_answer(self, text: str) -> object:
        return {"additionalContext": text}
