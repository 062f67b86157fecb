"""Gemini CLI: a private folder for each working folder, with an inbox of proposals."""

import os
from collections.abc import Iterator, Sequence

from recollate.agents.agent import (
    Agent,
    Machine,
    Place,
    Preference,
    Project,
    UnknownProject,
    subfolders,
)
from recollate.agents.configs import Settings, is_path
from recollate.agents.dialect import Dialect
from recollate.files.disk import Unreadable, read_file
from recollate.files.encoding import text_of

NAME = "Gemini CLI"
FILE_NAME = "GEMINI.md"
PROPOSALS = {".inbox": "inbox", "skills": "skill drafts"}  # folders in its memory folder


class GeminiMemory(Dialect):
    key = "gemini"
    agent: str | None = NAME
    agent_kind: str | None = "gemini"
    reader = NAME
    has_index = needs_index = True
    legacy_index: str | None = FILE_NAME


class GeminiInbox(Dialect):
    key = "gemini-inbox"
    agent: str | None = NAME
    agent_kind: str | None = "gemini"
    reader = NAME
    endings = (".md", ".patch")
    has_fields = has_links = has_index_files = False
    is_discardable = True
    read_only = fixed = (
        "Gemini CLI has only proposed this. Forget it to discard it, or accept it there with "
        "/memory inbox."
    )

    def name_of(self, relative: str, written: str) -> str:
        return relative

    def type_of(self, written: str) -> str:
        return "candidate"


DIALECT, INBOX = GeminiMemory(), GeminiInbox()


class GeminiCli(Agent):
    dialects = (DIALECT, INBOX)
    project_settings = (".gemini",)

    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        return list(project_folders(machine, problems))

    def places(self, machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
        owners = {kept: Project.at(cwd) for cwd, kept in project_folders(machine, []).items()}
        for kept in {*owners, *_kept_folders(machine)}:
            folder, project = os.path.join(kept, "memory"), owners.get(kept)
            owner = project or UnknownProject.of(folder)
            label = project.labelled(NAME) if project else NAME
            audience = (
                f"{NAME} finds it through its pointer, in sessions that start in that folder."
            )
            preference = Preference.FURTHER_AGENT if project else None
            yield Place(folder, DIALECT, label, audience, owner, preference=preference)
            audience = f"{NAME} does not load it until you accept it there."
            for name, what in PROPOSALS.items():
                yield Place(os.path.join(folder, name), INBOX, f"{label} {what}", audience, owner)

    def landmarks(self, machine: Machine, projects: Sequence[Project]) -> Iterator[str]:
        yield os.path.join(config_folder(machine), "projects.json")
        yield os.path.join(config_folder(machine), "tmp")

    def own_instructions(self, machine: Machine) -> Iterator[tuple[str, str, Sequence[str]]]:
        yield NAME, config_folder(machine), (FILE_NAME, *_names(config_folder(machine)))

    def named_instructions(self, machine: Machine, folder: str) -> list[str]:
        return _names(config_folder(machine), os.path.join(folder, ".gemini"))


def config_folder(machine: Machine) -> str:
    return os.path.join(machine.folder("GEMINI_CLI_HOME"), ".gemini")


def project_folders(machine: Machine, problems: list[str]) -> dict[str, str]:
    """By working folder: the one that the registry names, else one that says it belongs to it."""
    home = config_folder(machine)
    registry = Settings(problems, os.path.join(home, "projects.json")).folders("projects")
    found = {
        cwd: os.path.join(home, "tmp", name)
        for cwd, name in registry.items()
        if _is_plain_name(name)
    }
    named = set(found.values())
    for kept in (each for each in _kept_folders(machine) if each not in named):
        try:
            cwd = text_of(read_file(os.path.join(kept, ".project_root"))).strip()
        except Unreadable:
            continue
        if is_path(cwd):
            found.setdefault(cwd, kept)
    return found


def _is_plain_name(name: object) -> bool:
    if not (isinstance(name, str) and name):
        return False
    return name.isprintable() and name == os.path.basename(name).strip(".")


def _kept_folders(machine: Machine) -> list[str]:
    folder = os.path.join(config_folder(machine), "tmp")
    return [os.path.join(folder, name) for name in subfolders(folder)]


def _names(*folders: str) -> list[str]:
    files = (os.path.join(folder, "settings.json") for folder in folders)
    return Settings([], *files).file_names("context", "fileName")
