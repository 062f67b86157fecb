"""Qwen Code: user, project and team memory, whose indexes it rebuilds from the descriptions."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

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
from recollate.agents.configs import Settings
from recollate.agents.dialect import Writer
from recollate.agents.index_limits import LimitedIndex
from recollate.agents.slugs import plain_slug
from recollate.agents.transcripts import transcript_folders
from recollate.errors import Invalid
from recollate.files.document import Document
from recollate.files.lines import plain

NAME = "Qwen Code"
FILE_NAMES = ("QWEN.md", "AGENTS.md")
TYPES = ("user", "feedback", "project", "reference")


class QwenMemory(LimitedIndex):
    key = "qwen"
    agent: str | None = NAME
    agent_kind: str | None = "qwen"
    reader = NAME
    has_index = needs_index = rebuilds_index = True
    reads_dot_files = True
    pin_folder = "pinned"

    def renews_index_at_start(self, folder: str) -> bool:
        return os.path.basename(folder) == "team-memory"

    def counted_lines(self, index_text: str) -> list[tuple[int, str]]:
        """Frontmatter and comments count."""
        skipped = index_text[: len(index_text) - len(index_text.lstrip())].count("\n")
        return list(enumerate(index_text.strip().split("\n"), skipped))

    def conformed(self, document: Document, earlier: Document | None, writer: Writer) -> Document:
        """It reads keys by a one-line pattern, keeps quotes, and lists only its own types.

        A file that is its own already changes only in the values that were edited.
        """
        if document.type and document.type not in TYPES and writer.chose_type:
            raise Invalid(f"{NAME} lists only memories of the types {', '.join(TYPES)}.")
        values = {key: getattr(document, key) for key in ("name", "description", "type")}
        if earlier:
            values = {k: value for k, value in values.items() if value != getattr(earlier, k)}
            values = values if document.front else {}
        else:
            values["type"] = document.type if document.type in TYPES else "project"
            # Its pattern wants "---" as the first bytes, and it reads UTF-8 alone.
            is_utf8 = document.encoding.name == "utf-8"
            text = document.text if is_utf8 else plain(document.text)
            document = Document(text.lstrip() if document.front else text, document.stem)
            document = document if document.front else document.with_value("name", document.name)
        for key, value in values.items():
            assert document.front is not None
            if value:
                document = document.with_frontmatter(document.front.with_line(key, value))
        return document


DIALECT = QwenMemory()


class QwenCode(Agent):
    dialects = (DIALECT,)
    project_settings = (".qwen",)

    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        stores = {
            os.path.join(f, "projects") for f in (config_folder(machine), memory_base(machine))
        }
        return [
            cwd
            for store in sorted(stores)
            for name in subfolders(store)
            for cwd in transcript_folders(os.path.join(store, name, "chats"), name, plain_slug)
        ]

    def places(self, machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
        is_installed = any(map(os.path.isdir, (config_folder(machine), memory_base(machine))))
        offer = Preference.FURTHER_AGENT if is_installed else None
        audience = f"{NAME} loads its pointer in every session."
        yield Place(user_folder(machine), DIALECT, NAME, audience, None, preference=offer)
        audience = f"{NAME} loads its pointer in every session of this project."
        owners: dict[str, dict[str, Project]] = {}
        for project in projects:
            folder = project_folder(machine, project.tree_root, project.folder)
            owners.setdefault(folder, {}).setdefault(project.tree_root, project)
            yield from _in_project(machine, project, audience)
        store = os.path.join(memory_base(machine), "projects")
        for name in subfolders(store):
            owners.setdefault(os.path.join(store, name, "memory"), {})
        for folder, sharing in owners.items():
            if len(sharing) == 1:
                [project] = sharing.values()
                label = project.labelled(NAME)
                yield Place(folder, DIALECT, label, audience, project, preference=offer)
            else:
                yield Place(folder, DIALECT, NAME, audience, UnknownProject.of(folder, sharing))

    def landmarks(self, machine: Machine, projects: Sequence[Project]) -> Iterator[str]:
        yield os.path.join(memory_base(machine), "projects")

    def own_instructions(self, machine: Machine) -> Iterator[tuple[str, str, Sequence[str]]]:
        names = _settings(machine).file_names("context", "fileName")
        yield NAME, config_folder(machine), (*FILE_NAMES, *names, "rules/**/*.md")

    def named_instructions(self, machine: Machine, folder: str) -> list[str]:
        return _settings(machine, folder).file_names("context", "fileName")


def config_folder(machine: Machine) -> str:
    return machine.folder("QWEN_HOME", ".qwen")


def memory_base(machine: Machine) -> str:
    """Of its user and project memory."""
    for moved in ("QWEN_CODE_MEMORY_BASE_DIR", "QWEN_RUNTIME_DIR"):
        if machine.variables.get(moved):
            return machine.folder(moved)
    return config_folder(machine)


def user_folder(machine: Machine) -> str:
    return os.path.join(memory_base(machine), "memories")


def project_folder(machine: Machine, root: str, cwd: str) -> str:
    if machine.is_set("QWEN_CODE_MEMORY_LOCAL"):
        return os.path.join(cwd, ".qwen", "memory")
    by_cwd = machine.variables.get("QWEN_CODE_MEMORY_PROJECT_SCOPE") == "workspace"
    return os.path.join(
        memory_base(machine), "projects", plain_slug(cwd if by_cwd else root), "memory"
    )


def _in_project(machine: Machine, project: Project, audience: str) -> Iterator[Place]:
    is_local = machine.is_set("QWEN_CODE_MEMORY_LOCAL")
    if not (is_local or os.path.isdir(os.path.join(project.folder, ".qwen"))):
        return
    if is_local:
        place = in_project(project, ".qwen/memory", DIALECT, NAME, audience)
        yield replace(place, preference=Preference.FURTHER_AGENT)
    else:
        unused = f"{NAME} loads it only with QWEN_CODE_MEMORY_LOCAL=1."
        yield in_project(project, ".qwen/memory", DIALECT, f"{NAME} (local)", unused)
    is_on = _settings(machine, project.folder).get("memory", "enableTeamMemory") is True
    team = audience if is_on else f"{NAME} loads it only once memory.enableTeamMemory is true."
    place = in_project(project, ".qwen/team-memory", DIALECT, f"{NAME} team", team)
    is_loaded = is_on and project.folder == project.tree_root
    yield replace(place, preference=Preference.FURTHER_AGENT) if is_loaded else place


def _settings(machine: Machine, *folders: str) -> Settings:
    homes = config_folder(machine), *(os.path.join(folder, ".qwen") for folder in folders)
    return Settings([], *(os.path.join(home, "settings.json") for home in homes))
