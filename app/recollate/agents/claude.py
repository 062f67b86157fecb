"""Claude Code: auto memory and subagent memory, as measured on version 2.1.358."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from recollate.agents.agent import (
    Agent,
    Machine,
    Place,
    Preference,
    Project,
    UnknownProject,
    in_project,
    subfolders,
)
from recollate.agents.configs import FAULTS, Settings, in_words, is_path, read_settings
from recollate.agents.dialect import INDEX_NAME, Cut
from recollate.agents.index_limits import LimitedIndex
from recollate.agents.slugs import slug
from recollate.agents.transcripts import transcript_folders
from recollate.files.disk import Unreadable
from recollate.files.document import Document
from recollate.files.paths import is_within

NAME = "Claude Code"
_TELLING_HEAD = 100_000  # characters; with no comment in them, a cut there is that of the whole
_BLOCK_COMMENT = re.compile(r"^ {0,3}<!--(?:(?!-->|\n {0,3}<!--).)*+-->", re.MULTILINE | re.DOTALL)
_SUBAGENT_FOLDERS = ("agent-memory", "agent-memory-local")


class ClaudeMemory(LimitedIndex):
    key = "claude"
    agent: str | None = NAME
    agent_kind: str | None = "claude"
    reader = NAME
    has_index = needs_index = generates_index = True
    parses_yaml = True
    nests_type = True

    def cut(self, index_text: str) -> Cut | None:
        head = index_text[:_TELLING_HEAD]
        if head != index_text and "<!--" not in head and (early := _cut_of_head(self, head)):
            return early
        return super().cut(index_text)

    def counted_lines(self, index_text: str) -> list[tuple[int, str]]:
        """Frontmatter, block comments and blank ends cost nothing."""
        front = Document(index_text, "").front
        head = front.text if front else ""
        # A NUL stands for each line of a comment, so that the other lines keep their numbers.
        body = _BLOCK_COMMENT.sub(
            lambda match: "\0\n" * match[0].count("\n") + "\0", index_text[len(head) :]
        )
        lines = [
            (number, line.lstrip("\0"))
            for number, line in enumerate(body.split("\n"), head.count("\n"))
            if line.rstrip() != "\0"
        ]
        filled = [at for at, (_, line) in enumerate(lines) if line.strip()]
        if not filled:
            return []
        lines[filled[0]] = (lines[filled[0]][0], lines[filled[0]][1].lstrip())
        lines[filled[-1]] = (lines[filled[-1]][0], lines[filled[-1]][1].rstrip())
        return lines[filled[0] : filled[-1] + 1]


_cut_of_head = lru_cache(maxsize=4)(LimitedIndex.cut)  # a save at the end leaves it as it was


class AddedFolder(ClaudeMemory):
    """A folder of unknown origin. It is held to the commonest dialect, but given no index."""

    key = "folder"
    agent = agent_kind = None
    reader = f"An agent such as {NAME}"
    needs_index = generates_index = False


DIALECT = ClaudeMemory()


class ClaudeCode(Agent):
    dialects = (DIALECT,)

    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        folders = _registered_folders(registry_file(machine), problems)
        named = {slug(folder) for folder in folders}
        store = _store(machine)
        for name in subfolders(store):
            if name not in named:
                folders += transcript_folders(os.path.join(store, name), name, slug)
        return folders

    def places(self, machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
        own = os.path.join(config_folder(machine), "agent-memory")
        for name in subfolders(own):
            yield Place(os.path.join(own, name), DIALECT, *_subagent(name), None)
        users = _users_folder(machine)
        with_own = {p for p in projects if os.path.lexists(f"{p.folder}{os.sep}.claude")}
        chosen = {
            project: chosen_folder(machine, Settings([], *settings_files(machine, project)))
            if project in with_own or project.main_root != project.folder
            else users
            for project in projects
        }
        yield from _chosen_places(machine, chosen)
        yield from _auto_memory(machine, projects, {p for p in projects if not chosen[p]})
        audience = f"{NAME} loads it only where its settings or a CLAUDE.md point to this folder."
        own_in_home = os.path.join(os.path.realpath(os.path.dirname(own)), "agent-memory")
        for project in projects:
            yield in_project(project, ".claude/memory", DIALECT, ".claude/memory", audience)
            if project in with_own:
                yield from _subagent_places(project, own_in_home)

    def landmarks(self, machine: Machine, projects: Sequence[Project]) -> Iterator[str]:
        yield registry_file(machine)
        yield _users_settings(machine)
        yield _store(machine)
        yield os.path.join(config_folder(machine), "agent-memory")
        for project in projects:
            for kind in _SUBAGENT_FOLDERS:
                yield os.path.join(project.folder, ".claude", kind)

    def own_instructions(self, machine: Machine) -> Iterator[tuple[str, str, Sequence[str]]]:
        yield NAME, config_folder(machine), ("CLAUDE.md", "rules/**/*.md")


def config_folder(machine: Machine) -> str:
    return machine.folder("CLAUDE_CONFIG_DIR", ".claude")


def _users_settings(machine: Machine) -> str:
    return os.path.join(config_folder(machine), "settings.json")


def settings_files(machine: Machine, project: Project) -> list[str]:
    """The user's, the project's and its local one. The last that has a value wins."""
    cwd, main_root = project.folder, project.main_root
    own = (os.path.join(cwd, ".claude", name) for name in ("settings.json", "settings.local.json"))
    files = [_users_settings(machine), *own]
    # The main checkout's local file also holds in sub-folders and worktrees, and beats their own.
    if main_root not in (cwd, machine.home):
        files.append(os.path.join(main_root, ".claude", "settings.local.json"))
    return files


def chosen_folder(machine: Machine, settings: Settings) -> str | None:
    """Of auto memory, where a setting or a variable puts it in place of the project's own."""
    for chosen in map(machine.expanded, settings.strings("autoMemoryDirectory")):
        if os.path.isabs(chosen):
            return os.path.normpath(chosen)
    variables = machine.variables
    name = variables.get("CLAUDE_CONFIG_DIR") and variables.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return os.path.join(_store(machine), name, "memory") if name else None


def may_be_memory(machine: Machine, folder: str, project: Project | None) -> bool:
    """For a chosen folder. A repository can name any, but must not have a person's notes read,
    instruction files taken for memory, or a folder made among the settings of some program.
    """
    if is_within(machine.home, folder):
        return False
    if folder == _users_folder(machine):
        return True
    if project and is_within(folder, project.tree_root):
        holds_rules = is_within(os.path.join(project.folder, ".claude", "rules"), folder)
        return not holds_rules and is_within(os.path.realpath(folder), project.tree_root)
    if os.path.lexists(folder):
        return os.path.isfile(os.path.join(folder, INDEX_NAME))
    return f"{os.sep}." not in machine.shortened(folder)


def _users_folder(machine: Machine) -> str | None:
    return chosen_folder(machine, Settings([], _users_settings(machine)))


def _store(machine: Machine) -> str:
    return os.path.join(config_folder(machine), "projects")


def registry_file(machine: Machine) -> str:
    moved = machine.variables.get("CLAUDE_CONFIG_DIR")
    return os.path.join(config_folder(machine) if moved else machine.home, ".claude.json")


def subagent_of(folder: str) -> str | None:
    """The name of the subagent whose memory lies in this folder."""
    above, name = os.path.split(folder)
    return name if os.path.basename(above) in _SUBAGENT_FOLDERS else None


def _subagent(name: str) -> tuple[str, str]:
    return f"Subagent {name}", f"Only {NAME}'s “{name}” subagent loads it."


def _subagent_places(project: Project, user_wide: str) -> Iterator[Place]:
    for kind in _SUBAGENT_FOLDERS:
        folder = os.path.join(project.folder, ".claude", kind)
        if folder == user_wide:
            continue  # a session in the home folder makes that a project, but not its owner
        for name in subfolders(folder):
            place = in_project(project, f".claude/{kind}/{name}", DIALECT, *_subagent(name))
            is_local = kind.endswith("local")
            yield replace(place, label=f"{place.label} (local)") if is_local else place


def _chosen_places(machine: Machine, chosen: dict[Project, str | None]) -> Iterator[Place]:
    users = _users_folder(machine)
    sharing: dict[str, dict[str, Project]] = {users: {}} if users else {}
    for project, folder in chosen.items():
        if folder:
            sharing.setdefault(folder, {})[project.main_root] = project
    for folder, projects in sharing.items():
        owner = next(iter(projects.values())) if len(projects) == 1 and folder != users else None
        boundary = owner.tree_root if owner and is_within(folder, owner.tree_root) else None
        if may_be_memory(machine, folder, owner):
            where = "of this project" if owner else "that uses this folder"
            audience = f"{NAME} loads its pointer in every session {where}."
            preference = Preference.AGENT if owner else Preference.FURTHER_AGENT
            label = f"{NAME} ({os.path.basename(folder)})"
            place = Place(folder, DIALECT, label, audience, owner, boundary, preference)
            yield replace(place, is_borrowed=folder != users)


def _auto_memory(
    machine: Machine, projects: Sequence[Project], using: set[Project]
) -> Iterator[Place]:
    """`using` are the projects whose settings name no other folder."""
    store = _store(machine)
    owners: dict[str, dict[str, Project]] = {name: {} for name in subfolders(store)}
    is_installed = any(map(os.path.exists, (config_folder(machine), registry_file(machine))))
    current = {slug(project.main_root) for project in projects}
    in_use = {slug(project.main_root) for project in using}
    for project in projects:
        owners.setdefault(slug(project.main_root), {})[project.main_root] = project
        # Older versions gave each worktree and subfolder a folder of its own.
        if (older := slug(project.folder)) not in current:
            owners.setdefault(older, {})[project.main_root] = project
    for name, sharing in owners.items():
        path = os.path.join(store, name, "memory")
        label, audience = NAME, f"{NAME} loads its pointer in every session of this project."
        owner: Project | UnknownProject
        if len(sharing) == 1:
            [owner] = sharing.values()
            if name not in current:
                label = f"{NAME} (older folder)"
                audience = f"{NAME} now uses the main checkout's folder, and does not load this."
            elif name not in in_use:
                audience = f"{NAME} does not load this: its settings name another folder."
        elif sharing:
            owner = UnknownProject.of(path, sharing)
            audience = f"These projects share one folder name, so {NAME} loads it in each."
        else:
            owner = UnknownProject.of(path)
        offered = is_installed and len(sharing) == 1 and name in in_use
        preference = Preference.AGENT if offered else None
        yield Place(path, DIALECT, label, audience, owner, preference=preference)


def _registered_folders(registry: str, problems: list[str]) -> list[str]:
    try:
        config = read_settings(registry, problems)
    except Unreadable as unreadable:
        cause = str(unreadable).rstrip(".").replace("It ", "it ", 1)
    except FAULTS as fault:
        cause = f"it is not valid JSON: {in_words(fault)}"
    else:
        projects = config.get("projects") if isinstance(config, dict) else None
        return list(filter(is_path, projects)) if isinstance(projects, dict) else []
    problems.append(f"{registry} cannot be read, so new projects may be missed ({cause}).")
    return []
