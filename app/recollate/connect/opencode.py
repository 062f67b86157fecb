"""OpenCode, as measured on 1.19.5 and 2.2.5. It has no hooks, so a plugin calls ours."""

import json
import os
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from recollate.agents.agent import Machine
from recollate.agents.opencode import config_folder
from recollate.connect.config import Config, OwnFile
from recollate.connect.connector import HOOK_SECONDS, Connector
from recollate.connect.json_config import JsonConfig, Server
from recollate.connect.launch import Launch

# It adds this key to a config that lacks it, which would keep an undo from removing the file.
_SKELETON = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n'


class OpenCode(Connector):
    kind = "opencode"
    title = "OpenCode"
    delivery = (
        "A plugin keeps the index in its system prompt, and renews it after a compaction. "
        "A checkpoint is made before each compaction. With any plugin, OpenCode 1 fetches its "
        "plugin package at the next start, and offline waits about a minute for it."
    )
    approvals = "OpenCode uses the memory tools without asking, unless its permissions say so."

    def folder(self, machine: Machine) -> str:
        return config_folder(machine)

    def configs(self, machine: Machine, launch: Launch) -> Sequence[Config]:
        folder = self.folder(machine)
        values = {
            "command": [launch.python, *launch.server_arguments],
            "environment": launch.variables,
        }
        server = Server("mcp", values, {"type": "local"})
        return [
            JsonConfig(_config_file(folder), [server], _SKELETON),
            OwnFile(os.path.join(folder, "plugins", "recollate.js"), _plugin(launch)),
        ]

    def start_answer(self, text: str) -> object:
        return {"additionalContext": text}


def _config_file(folder: str) -> str:
    """It merges both. This is the one that its own `mcp add` takes."""
    plain = os.path.join(folder, "opencode.json")
    return plain if os.path.lexists(plain) else f"{plain}c"


def _plugin(launch: Launch) -> str:
    source = files(__package__).joinpath("opencode_plugin.js").read_text(encoding="utf-8")
    return Template(source).substitute(
        python=json.dumps(launch.python),
        start=json.dumps(launch.hook_arguments("start")),
        compact=json.dumps(launch.hook_arguments("compact")),
        timeout=HOOK_SECONDS * 1000,
    )
