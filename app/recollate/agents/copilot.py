"""Copilot CLI, which has instruction files here and its memory on GitHub."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache

from recollate.agents.agent import Agent, Machine, subfolders
from recollate.agents.configs import is_path, loose_yaml
from recollate.files.disk import Unreadable

NAME = "Copilot CLI"

_RULES = "**/*.instructions.md"


class CopilotCli(Agent):
    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        sessions = os.path.join(config_folder(machine), "session-state")
        folders = []
        for name in subfolders(sessions):
            try:
                folders.append(_working_folder(os.path.join(sessions, name, "workspace.yaml")))
            except Unreadable:
                continue
        return folders

    def own_instructions(self, machine: Machine) -> Iterator[tuple[str, str, Sequence[str]]]:
        yield NAME, config_folder(machine), ("copilot-instructions.md", f"instructions/{_RULES}")
        for folder in filter(os.path.isabs, further_folders(machine)):
            yield NAME, os.path.normpath(folder), (_RULES,)


def config_folder(machine: Machine) -> str:
    return machine.folder("COPILOT_HOME", ".copilot")


def further_folders(machine: Machine) -> list[str]:
    listed = machine.variables.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(",")
    return [folder.strip() for folder in listed if folder.strip()]


@lru_cache(maxsize=16_384)
def _working_folder(path: str) -> str:
    """It raises until the session has written its file, so that only an answer is cached."""
    cwd = loose_yaml(path).value("cwd")
    if not is_path(cwd):
        raise Unreadable("It names no folder.")
    return cwd
