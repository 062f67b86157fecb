"""Switching an agent's own memory off and on for one project, in the agent's settings."""

import os
from dataclasses import dataclass, replace

from sqlmodel import Session

from recollate.agents import claude, qwen
from recollate.agents.agent import Machine, Project
from recollate.agents.configs import Settings
from recollate.agents.loading import claude_memory, codex
from recollate.agents.loading.context import Context
from recollate.agents.loading.registry import loader_for
from recollate.connect.config import Config
from recollate.connect.connections import carry_out
from recollate.connect.json_config import Flag, JsonConfig
from recollate.connect.plan import FileChange, Plan, Receipt
from recollate.connect.toml_flag import TomlFlag
from recollate.curate.workspace import Workspace
from recollate.errors import Invalid, NotFound
from recollate.files.git import checkout_of
from recollate.files.paths import is_within

_NO_SWITCH = {
    "gemini": "Gemini CLI has no setting that keeps its private memory from loading.",
    "opencode": "OpenCode keeps no memory of its own, only instruction files.",
    "copilot": "Copilot Memory is kept on GitHub, and switched off in the settings there.",
}
_SHARED = "A repository may share that file."


@dataclass(frozen=True)
class Switch:
    is_on: bool | None  # None when the agent has no such setting
    why_not: str = ""  # why it cannot be switched here
    path: str = ""  # of the settings that a switch writes to
    setting: str = ""
    note: str = ""
    inherited: bool = True  # how it stands without that file


def switch_of(machine: Machine, agent: str, cwd: str) -> Switch:
    kind = loader_for(agent).kind
    if "\0" in cwd or not os.path.isdir(cwd):
        raise NotFound(f"There is no folder {cwd}.")
    if kind in _NO_SWITCH:
        return Switch(None, _NO_SWITCH[kind])
    read = {"claude": _claudes, "qwen": _qwens, "codex": _codexs}[kind]
    switch = read(machine, os.path.realpath(cwd))
    return replace(switch, why_not=switch.why_not or _fault_of_place(machine, switch.path))


def set_auto_memory(workspace: Workspace, agent: str, cwd: str, *, on: bool) -> list[FileChange]:
    """Switching back gives the file its earlier bytes, and removes one that was made for it."""
    path = switch_of(workspace.own_machine, agent, cwd).path
    receipt_name = f"auto-memory.{path}"

    def build(session: Session) -> Plan:
        switch = switch_of(workspace.own_machine, agent, cwd)
        if switch.is_on == on:
            return Plan(Receipt())
        if switch.why_not:
            raise Invalid(switch.why_not)
        receipt, keys = Receipt.load(session, receipt_name), switch.setting.split(".")
        is_set = Settings([], path).get(*keys) is not None
        if is_set and receipt.traces and switch.inherited == on:
            plan = Plan(receipt, is_undo=True)
            plan.disconnect(_config(path, keys, on))
        else:
            plan = Plan(Receipt())
            plan.connect(_config(path, keys, on))
            # A key that was there before is only ever flipped, so it leaves nothing to undo.
            plan.receipt = Receipt() if is_set else plan.receipt
        return plan

    return carry_out(workspace, receipt_name, build).changes


def _config(path: str, keys: list[str], value: bool) -> Config:
    if path.endswith(".toml"):
        return TomlFlag(path, keys[0], keys[1], value)
    return JsonConfig(path, [Flag(tuple(keys), value)])


def _claudes(machine: Machine, cwd: str) -> Switch:
    files = claude.settings_files(machine, Project.at(cwd))
    switch = _in_last(files, "autoMemoryEnabled", "That file is your own: keep it out of git.")
    forced = claude_memory.forced_state(machine, Settings([], *files))
    why_not = f"{claude_memory.SWITCH} is set, and beats every setting. Unset it first."
    return switch if forced is None else replace(switch, is_on=forced, why_not=why_not)


def _qwens(machine: Machine, cwd: str) -> Switch:
    folders = qwen.config_folder(machine), os.path.join(cwd, ".qwen")
    note = f"It holds for sessions that start in this very folder. {_SHARED}"
    files = [os.path.join(folder, "settings.json") for folder in folders]
    return _in_last(files, "memory.enableManagedAutoMemory", note)


def _codexs(machine: Machine, cwd: str) -> Switch:
    setup = codex.setup_of(Context(machine, cwd))
    users, *own = setup.configs
    switch = _in_last([users, *own[:1]], "features.memories", _SHARED, default=False)
    why_not = ""
    if not own:
        why_not = "Codex reads a project's settings only once you trust the project in Codex."
    elif Settings([], *own[1:]).get("features", "memories") is not None:
        why_not = "A .codex/config.toml below the project's top decides it. Change it there."
    is_on = Settings([], *setup.configs).get("features", "memories") is True
    return replace(switch, is_on=is_on, why_not=why_not)


def _in_last(files: list[str], setting: str, note: str, *, default: bool = True) -> Switch:
    def state(paths: list[str]) -> bool:
        value = Settings([], *paths).get(*setting.split("."))
        return value if isinstance(value, bool) else default

    return Switch(state(files), "", files[-1], setting, note, state(files[:-1]))


def _fault_of_place(machine: Machine, path: str) -> str:
    folder = os.path.dirname(os.path.dirname(path))
    if folder == os.path.realpath(machine.home):
        return "The home folder is no project: its settings hold everywhere."
    checkout = checkout_of(folder)
    if not is_within(os.path.realpath(path), checkout.root if checkout else folder):
        return f"A link leads {machine.shortened(path)} out of the project, so it is not written."
    return ""
