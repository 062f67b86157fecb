"""ai-memory's wiki, as its documents and source describe it."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from platformdirs import user_data_dir

from recollate.agents.agent import Agent, Machine, Place, Project, UnknownProject, subfolders
from recollate.agents.configs import is_path, loose_yaml
from recollate.agents.dialect import Dialect, Writer
from recollate.files.disk import Unreadable
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.scalars import write_scalar

NAME = "ai-memory"

_STUB_BODY = "# Removed\n\nThis page was removed on purpose.\n"
_NO_PAGE = re.compile(r"(?:_meta|index|bootstrap|log-\d{4}-\d\d)\.md|_pending|_lint")
_FLOW_VALUE = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^,{}\r\n]*[^,{}\s])"""


class Wiki(Dialect):
    key = "ai-memory"
    agent: str | None = NAME
    reader = NAME
    name_key = "title"
    has_index_files = False
    links_by_path = True
    pin_key = "pinned"
    new_folder = "notes"
    # It keeps a deleted page in its own index, but takes in an edited one.
    stub = f"---\ntitle: Removed\n---\n\n{_STUB_BODY}".encode()

    def is_stub(self, data: bytes) -> bool:
        """It may add keys of its own to the frontmatter."""
        return Document(text_of(data), "").body.split() == _STUB_BODY.split()

    def holds(self, relative: str) -> bool:
        return super().holds(relative) and not any(map(_NO_PAGE.fullmatch, relative.split("/")))

    def conformed(self, document: Document, earlier: Document | None, writer: Writer) -> Document:
        """`generated` says who wrote the words, and is not to go on crediting a model."""
        if earlier and earlier.fields == document.fields:
            return document
        if not document.front:
            document = document.with_value(self.name_key, document.name)
        front = document.front
        assert front is not None
        by = f"human:{writer.name}" if writer.is_person else f"process:{writer.name}"
        stamp = {"by": by, "at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
        stamp = {key: write_scalar(value, '""') for key, value in stamp.items()}
        entry = front.find("generated")
        block = "".join(front.lines[entry.first : entry.last]) if entry else ""
        for key, value in stamp.items():
            pattern = rf"""((?:[{{,]\s*|^[ \t]+)["']?{key}["']?:[ \t]*){_FLOW_VALUE}"""
            if not (old := re.search(pattern, block, re.MULTILINE)):
                written = f"{{by: {stamp['by']}, at: {stamp['at']}}}"
                return document.with_frontmatter(front.with_line("generated", written))
            block = block[: old.end(1)] + value + block[old.end() :]
        assert entry is not None
        lines = [*front.lines[: entry.first], block, *front.lines[entry.last :]]
        return document.with_frontmatter(front.opening + "".join(lines) + front.closing)


DIALECT = Wiki()


class AiMemory(Agent):
    dialects = (DIALECT,)

    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        paths = (
            machine.expanded(_meta(folder).value("repo_path")) for folder in _projects(machine)
        )
        return list(filter(is_path, paths))

    def places(self, machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
        audience = f"Agents that are connected to {NAME} find it there."
        for folder in _projects(machine):
            meta = _meta(folder)
            name, path = meta.value("project"), machine.expanded(meta.value("repo_path"))
            owner: Project | UnknownProject | None = None
            if is_path(path):
                owner = Project.at(path)
            elif name != "_global":
                owner = UnknownProject(folder, f"{name or os.path.basename(folder)} ({NAME})")
            space = _meta(os.path.dirname(folder)).value("workspace")
            label = NAME if space in ("", "default") else f"{NAME} ({space})"
            yield Place(folder, DIALECT, label, audience, owner)

    def landmarks(self, machine: Machine, projects: Sequence[Project]) -> Iterator[str]:
        yield (wiki := _wiki(machine))
        yield from (os.path.join(wiki, name) for name in subfolders(wiki))


def _wiki(machine: Machine) -> str:
    """The rest of its data folder holds its database and its keys."""
    if machine.variables.get("AI_MEMORY_DATA_DIR"):
        return os.path.join(machine.folder("AI_MEMORY_DATA_DIR"), "wiki")
    data = user_data_dir(NAME, appauthor=False)
    if not machine.is_current:
        data = os.path.join(machine.folder("XDG_DATA_HOME", ".local", "share"), NAME)
    return os.path.join(data, "wiki")


def _projects(machine: Machine) -> list[str]:
    wiki = _wiki(machine)
    spaces = (os.path.join(wiki, name) for name in subfolders(wiki))
    return [os.path.join(space, name) for space in spaces for name in subfolders(space)]


def _meta(folder: str) -> Document:
    try:
        return loose_yaml(os.path.join(folder, "_meta.md"))
    except Unreadable:
        return Document("", "")
