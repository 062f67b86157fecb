"""Qwen Code, as measured on version 0.24.4."""

import os
from collections.abc import Sequence

from recollate.agents.agent import Machine
from recollate.agents.qwen import config_folder
from recollate.connect.config import Config
from recollate.connect.connector import Connector
from recollate.connect.json_config import Hook, JsonConfig, Server
from recollate.connect.launch import Launch


class QwenCode(Connector):
    kind = "qwen"
    title = "Qwen Code"
    delivery = (
        "It gets the index when a session starts and after a compaction. "
        "A checkpoint is made before each compaction."
    )
    approvals = "Qwen Code may ask you before it uses a memory tool."

    def folder(self, machine: Machine) -> str:
        return config_folder(machine)

    def configs(self, machine: Machine, launch: Launch) -> Sequence[Config]:
        # No timeout: its unit differs between versions, and the default is a minute.
        shell = {"shell": "powershell"} if launch.is_windows else {}
        entries: list[Server | Hook] = [
            Server("mcpServers", launch.server),
            Hook("SessionStart", {"command": launch.hook_line("start"), **shell}, {}),
            Hook("PreCompact", {"command": launch.hook_line("compact"), **shell}, {}),
        ]
        return [JsonConfig(os.path.join(self.folder(machine), "settings.json"), entries)]
