"""What our entries in an agent's configs run today, whichever install wrote them."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from recollate.agents.agent import Machine
from recollate.connect.config import SERVER, runs_recollate
from recollate.connect.connector import Connector
from recollate.connect.json_config import JsonConfig, is_our_hook
from recollate.connect.json_edit import JsonText
from recollate.connect.launch import Launch
from recollate.connect.plan import naming_faults, read_config
from recollate.connect.toml_config import TomlConfig, load_toml
from recollate.files.json_spans import is_blank

_POWERSHELL_CALL = re.compile(r"& '((?:[^']|'')*)'")


def installed_programs(connector: Connector, machine: Machine) -> dict[str, str]:
    """Each with a config that names it."""
    programs: dict[str, str] = {}
    for config in connector.configs(machine, Launch(connector.kind, "", "")):
        with naming_faults(config):
            text, content = read_config(config.path)[1], None
            if isinstance(config, TomlConfig):
                content = load_toml(text)
            elif isinstance(config, JsonConfig) and not is_blank(text):
                content = JsonText(text, {}).get(())
        for program in _programs(content):
            programs.setdefault(program, config.path)
    return programs


def _programs(content: object) -> Iterator[str]:
    sections = content if isinstance(content, dict) else {}
    for section in sections.values():
        if isinstance(section, dict) and runs_recollate(section.get(SERVER)):
            command = section[SERVER].get("command")
            yield str(command[0] if command and isinstance(command, list) else command)
    waiting = [sections.get("hooks")]
    while waiting:
        if isinstance(each := waiting.pop(), list):
            waiting += each
        elif isinstance(each, dict) and is_our_hook(each):
            yield _program_of(each)
        elif isinstance(each, dict):
            waiting += each.values()


def _program_of(hook: dict[str, Any]) -> str:
    line = str(hook.get("command") or hook.get("bash") or hook.get("powershell"))
    if call := _POWERSHELL_CALL.match(line):
        return call[1].replace("''", "'")
    with suppress(ValueError, IndexError):
        return line if "args" in hook else shlex.split(line)[0]
    return line
