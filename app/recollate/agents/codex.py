"""Codex: a store that it generates, and the folder of notes through which that is corrected."""

import os
from collections.abc import Iterator, Sequence

from recollate.agents.agent import Agent, Machine, Place, Project
from recollate.agents.configs import Settings
from recollate.agents.dialect import Dialect

NAME = "Codex"
FILE_NAMES = ("AGENTS.override.md", "AGENTS.md")
SUMMARY = "memory_summary.md"

_STORES = {"memories": "Codex memories", "memories_v2": "Codex memories (v2)"}
_NOTES = os.path.join("extensions", "ad_hoc", "notes")


class CodexNotes(Dialect):
    key = "codex-notes"
    agent: str | None = NAME
    agent_kind: str | None = "codex"
    reader = NAME
    has_fields = has_links = has_index_files = False
    fixed: str | None = "A note only tells Codex's next consolidation what to change."

    def type_of(self, written: str) -> str:
        return "note"


class CodexStore(CodexNotes):
    key = "codex"
    holds_many_facts = True
    notes_folder = _NOTES
    read_only = fixed = (
        "Codex generates this file, and undoes edits to it. Correct it or forget it instead: "
        "that sends Codex a note."
    )

    def holds(self, relative: str) -> bool:
        """Not the consolidator's instructions, nor the list of changes that is made for it."""
        is_for_it = relative.split("/")[0] in ("extensions", "phase2_workspace_diff.md")
        return super().holds(relative) and not is_for_it

    def name_of(self, relative: str, written: str) -> str:
        return relative

    def type_of(self, written: str) -> str:
        return "generated"


STORE, NOTES = CodexStore(), CodexNotes()


class Codex(Agent):
    dialects = (STORE, NOTES)
    project_settings = (".codex",)

    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        return list(Settings(problems, config_file(machine)).folders("projects"))

    def places(self, machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
        for name, label in _STORES.items():
            store = os.path.join(config_folder(machine), name)
            audience = "Codex loads the summary when its memories are on, and searches the rest."
            yield Place(store, STORE, label, audience, None)
            audience = "Codex takes it in at its next consolidation."
            notes = os.path.join(store, _NOTES)
            yield Place(
                notes, NOTES, "Notes to Codex", audience, None, is_ready=os.path.isdir(store)
            )

    def landmarks(self, machine: Machine, projects: Sequence[Project]) -> Iterator[str]:
        yield config_file(machine)

    def own_instructions(self, machine: Machine) -> Iterator[tuple[str, str, Sequence[str]]]:
        yield NAME, config_folder(machine), FILE_NAMES

    def named_instructions(self, machine: Machine, folder: str) -> list[str]:
        files = config_file(machine), os.path.join(folder, ".codex", "config.toml")
        return Settings([], *files).file_names("project_doc_fallback_filenames")


def config_folder(machine: Machine) -> str:
    return machine.folder("CODEX_HOME", ".codex")


def config_file(machine: Machine) -> str:
    return os.path.join(config_folder(machine), "config.toml")
