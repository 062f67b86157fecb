"""Gemini CLI, as measured on version 0.72.0."""

import os
from collections.abc import Sequence

from recollate.agents.agent import Machine
from recollate.agents.gemini import config_folder
from recollate.connect.config import Config
from recollate.connect.connector import HOOK_SECONDS, Connector
from recollate.connect.json_config import Hook, JsonConfig, Server
from recollate.connect.launch import Launch


class GeminiCli(Connector):
    kind = "gemini"
    title = "Gemini CLI"
    delivery = (
        "It gets the index when a session starts; it has no hook for after a compaction. "
        "A checkpoint is made before /compress, but not before an automatic compaction."
    )
    approvals = (
        "Gemini CLI runs the server and the hooks only in folders that you trust, and asks you "
        "before it uses a memory tool. With -p it cannot ask, and leaves the tools out."
    )

    def folder(self, machine: Machine) -> str:
        return config_folder(machine)

    def configs(self, machine: Machine, launch: Launch) -> Sequence[Config]:
        timeout = {"timeout": HOOK_SECONDS * 1000}
        # With the trigger "auto" it fires, and waits, before every turn, compaction or not.
        manual = {"matcher": "manual"}
        entries: list[Server | Hook] = [
            Server("mcpServers", launch.server),
            Hook("SessionStart", {"command": launch.hook_line("start")}, timeout),
            Hook("PreCompress", {"command": launch.hook_line("compact")}, timeout, manual),
        ]
        return [JsonConfig(os.path.join(self.folder(machine), "settings.json"), entries)]
