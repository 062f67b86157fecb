"""Claude Code, as measured on version 2.1.358."""

import os
from collections.abc import Sequence

from recollate.agents.agent import Machine
from recollate.agents.claude import config_folder, registry_file
from recollate.connect.config import Config
from recollate.connect.connector import HOOK_SECONDS, Connector
from recollate.connect.json_config import Hook, JsonConfig, Server
from recollate.connect.launch import Event, Launch


class ClaudeCode(Connector):
    kind = "claude"
    title = "Claude Code"
    start_limit = 9_900  # past 10,000 characters the model gets only a preview
    delivery = (
        "It gets the index, up to 9,900 bytes, when a session starts and after a compaction. "
        "A checkpoint is made before each compaction."
    )
    approvals = "Claude Code may ask you before it uses a memory tool."

    def folder(self, machine: Machine) -> str:
        return config_folder(machine)

    def configs(self, machine: Machine, launch: Launch) -> Sequence[Config]:
        hooks = [_hook("SessionStart", launch, "start"), _hook("PreCompact", launch, "compact")]
        # Without `alwaysLoad` the first turn does not wait for the server, and lacks the tools.
        server = Server("mcpServers", launch.server, {"type": "stdio", "alwaysLoad": True})
        return [
            JsonConfig(registry_file(machine), [server]),
            JsonConfig(os.path.join(self.folder(machine), "settings.json"), hooks),
        ]


def _hook(name: str, launch: Launch, event: Event) -> Hook:
    command: dict[str, object] = {"command": launch.hook_line(event)}
    if launch.is_windows:  # where its shell may be Git Bash or PowerShell; with `args` it uses none
        command = {"command": launch.python, "args": launch.hook_arguments(event)}
    return Hook(name, command, {"timeout": HOOK_SECONDS})
