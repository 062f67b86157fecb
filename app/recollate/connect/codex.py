"""Codex, as measured on version 0.177.3."""

import os
from collections.abc import Sequence

from recollate.agents.agent import Machine
from recollate.agents.codex import config_folder
from recollate.connect.config import Config
from recollate.connect.connector import HOOK_SECONDS, Connector
from recollate.connect.json_config import Hook, JsonConfig
from recollate.connect.launch import Launch
from recollate.connect.toml_config import TomlConfig


class Codex(Connector):
    kind = "codex"
    title = "Codex"
    start_limit = 9_900  # past 10,000 bytes it cuts the middle out
    delivery = (
        "It gets the index, up to 9,900 bytes, when a session starts and after a compaction. "
        "A checkpoint is made before each compaction. Codex hardly waits for a server to start, "
        "so the first turn of `codex exec` may lack the tools."
    )
    approvals = (
        "Codex runs the two hooks only once you trust them: start it and review them under /hooks. "
        "It may also ask you before it uses a memory tool."
    )

    def folder(self, machine: Machine) -> str:
        return config_folder(machine)

    def configs(self, machine: Machine, launch: Launch) -> Sequence[Config]:
        folder, timeout = self.folder(machine), {"timeout": HOOK_SECONDS}
        hooks = [
            Hook("SessionStart", {"command": launch.hook_line("start")}, timeout),
            Hook("PreCompact", {"command": launch.hook_line("compact")}, timeout),
        ]
        return [
            TomlConfig(os.path.join(folder, "config.toml"), "mcp_servers", launch.server),
            JsonConfig(os.path.join(folder, "hooks.json"), hooks),
        ]
