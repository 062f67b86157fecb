"""The instruction files that agents load by themselves. Memory need not repeat them."""

import os
from collections.abc import Iterator
from glob import escape, glob

from recollate.agents.agent import Machine, Project
from recollate.files.disk import Unreadable, read_file
from recollate.files.encoding import NotText, decode
from recollate.files.paths import is_within

_IN_EACH_FOLDER = (
    *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"),
    *("AGENTS.md", "AGENTS.override.md", "GEMINI.md", "QWEN.md"),
    *(".github/copilot-instructions.md", ".github/instructions/*.instructions.md"),
)
# The variable that moves an agent's folder, that folder under HOME, and the files in it.
_USER_WIDE = (
    ("CLAUDE_CONFIG_DIR", ".claude", ("CLAUDE.md", "rules/**/*.md")),
    ("CODEX_HOME", ".codex", ("AGENTS.md", "AGENTS.override.md")),
    ("GEMINI_CLI_HOME", "", (".gemini/GEMINI.md",)),
    ("QWEN_HOME", ".qwen", ("QWEN.md", "AGENTS.md")),
    ("XDG_CONFIG_HOME", ".config", ("opencode/AGENTS.md",)),
    ("COPILOT_HOME", ".copilot", ("copilot-instructions.md",)),
)


def instruction_texts(machine: Machine, folder: str | None) -> Iterator[tuple[str, str]]:
    """Path and text of the user's own, and of those from `folder` up to its project's root."""
    for path in (*_in_project(folder), *_user_wide(machine)):
        try:
            if data := read_file(path):
                yield path, decode(data)[0]
        except (Unreadable, NotText):
            continue


def instruction_files_in(folder: str) -> list[str]:
    return _matching(folder, _IN_EACH_FOLDER)


def _user_wide(machine: Machine) -> Iterator[str]:
    for variable, default, patterns in _USER_WIDE:
        yield from _matching(
            machine.variables.get(variable) or os.path.join(machine.home, default), patterns
        )


def _in_project(folder: str | None) -> Iterator[str]:
    if folder is None:
        return
    project = Project.at(folder)
    folders = [project.folder]
    while folders[-1] != project.tree_root:
        folders.append(os.path.dirname(folders[-1]))
    for each in folders:
        for path in instruction_files_in(each):
            if is_within(os.path.realpath(path), project.tree_root):
                yield path


def _matching(folder: str, patterns: tuple[str, ...]) -> list[str]:
    found = (glob(os.path.join(escape(folder), pattern), recursive=True) for pattern in patterns)
    return [os.path.normpath(path) for paths in found for path in sorted(paths)]
