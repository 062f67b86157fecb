"""What our entries in an agent's configs run today, whichever install wrote them."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from recollate.agents.agent import Machine
from recollate.connect.config import SERVER, Config, runs_recollate, words_of
from recollate.connect.connector import Connector
from recollate.connect.json_config import JsonConfig, is_our_hook
from recollate.connect.json_edit import JsonText
from recollate.connect.launch import Launch
from recollate.connect.plan import naming_faults, read_config
from recollate.connect.toml_config import TomlConfig
from recollate.files.json_spans import is_blank
from recollate.files.toml_text import load_toml

_POWERSHELL_CALL = re.compile(r"& '((?:[^']|'')*)'")


@dataclass
class Entries:
    programs: dict[str, str] = field(default_factory=dict)  # each with a config that names it
    # Of the server's entry, and so empty if only hooks are left.
    words: list[str] = field(default_factory=list)
    variables: dict[str, Any] = field(default_factory=dict)

    def option(self, name: str) -> str | None:
        return self.words[self.words.index(name) + 1] if name in self.words[:-1] else None


def entries_of(connector: Connector, machine: Machine) -> Entries:
    entries = Entries()
    for config in connector.configs(machine, Launch(connector.kind, "", "")):
        content = _content(config)
        for section in content.values():
            if isinstance(section, dict) and runs_recollate(server := section.get(SERVER)):
                entries.words = words_of(server)
                variables = section[SERVER].get("env") or section[SERVER].get("environment")
                entries.variables = variables if isinstance(variables, dict) else {}
                entries.programs.setdefault(entries.words[0], config.path)
        for hook in _our_hooks(content.get("hooks")):
            entries.programs.setdefault(_program_of(hook), config.path)
    return entries


def _content(config: Config) -> dict[str, Any]:
    with naming_faults(config):
        text, content = read_config(config.path)[1], None
        if isinstance(config, TomlConfig):
            content = load_toml(text)
        elif isinstance(config, JsonConfig) and not is_blank(text):
            content = JsonText(text, {}).get(())
    return content if isinstance(content, dict) else {}


def _our_hooks(hooks: object) -> Iterator[dict[str, Any]]:
    waiting = [hooks]
    while waiting:
        if isinstance(each := waiting.pop(), list):
            waiting += each
        elif isinstance(each, dict) and is_our_hook(each):
            yield each
        elif isinstance(each, dict):
            waiting += each.values()


def _program_of(hook: dict[str, Any]) -> str:
    line = str(hook.get("command") or hook.get("bash") or hook.get("powershell"))
    if call := _POWERSHELL_CALL.match(line):
        return call[1].replace("''", "'")
    with suppress(ValueError, IndexError):
        return line if "args" in hook else shlex.split(line)[0]
    return line
