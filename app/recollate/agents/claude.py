"""Claude Code: auto memory and subagent memory, as measured on version 2.1.358."""

import json
import os
import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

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
from recollate.agents.dialect import Cut, Dialect
from recollate.files.disk import cause_of
from recollate.files.document import Document
from recollate.files.encoding import NotText, decode
from recollate.files.paths import is_storable

NAME = "Claude Code"
INDEX_LINES = 200
INDEX_UNITS = 25_000
_LONGEST_SLUG = 200
_BLOCK_COMMENT = re.compile(r"^ {0,3}<!--(?:(?!-->|\n {0,3}<!--).)*+-->", re.MULTILINE | re.DOTALL)
_SUBAGENT_FOLDERS = ("agent-memory", "agent-memory-local")
_TRANSCRIPT_BYTES = 256 * 1024
_CWD = re.compile(rb'"cwd"\s*:\s*("(?:[^"\\]|\\.)*+")')


class ClaudeMemory(Dialect):
    key = "claude"
    agent: str | None = NAME
    agent_kind: str | None = "claude"
    reader = NAME
    has_index = True
    generates_index = True
    parses_yaml = True
    nests_type = True

    def cut(self, index_text: str) -> Cut | None:
        units = -1
        for count, (number, line) in enumerate(_charged_lines(index_text), 1):
            units += (len(line) if line.isascii() else len(utf16_units(line))) + 1
            if count > INDEX_LINES:
                return Cut(number, f"{INDEX_LINES} lines")
            if units > INDEX_UNITS:
                return Cut(number, f"{INDEX_UNITS:,} characters")
        return None

    def excess_lines(self, index_text: str) -> int:
        return max(0, len(_charged_lines(index_text)) - INDEX_LINES)


class AddedFolder(ClaudeMemory):
    """A folder of unknown origin. It is held to the commonest dialect, but given no index."""

    key = "folder"
    agent = agent_kind = None
    reader = f"An agent such as {NAME}"
    generates_index = False


DIALECT = ClaudeMemory()


class ClaudeCode(Agent):
    dialects = (DIALECT,)

    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        folders = _registered_folders(registry_file(machine), problems)
        named = {slug(folder) for folder in folders}
        store = _store(machine)
        for name in subfolders(store):
            if name not in named:
                folders += _transcript_folders(os.path.join(store, name))
        return folders

    def places(self, machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
        own = os.path.join(config_folder(machine), "agent-memory")
        for name in subfolders(own):
            yield Place(os.path.join(own, name), DIALECT, *_subagent(name), None)
        yield from _auto_memory(machine, projects)
        audience = f"{NAME} loads it only where its settings or a CLAUDE.md point to this folder."
        own_in_home = os.path.join(os.path.realpath(os.path.dirname(own)), "agent-memory")
        for project in projects:
            yield in_project(project, ".claude/memory", DIALECT, ".claude/memory", audience)
            for kind in _SUBAGENT_FOLDERS:
                folder = os.path.join(project.folder, ".claude", kind)
                # A session in the home folder makes that a project, but its memory stays user-wide.
                for name in subfolders(folder) if folder != own_in_home else ():
                    place = in_project(project, f".claude/{kind}/{name}", DIALECT, *_subagent(name))
                    is_local = kind.endswith("local")
                    yield replace(place, label=f"{place.label} (local)") if is_local else place

    def landmarks(self, machine: Machine, projects: Sequence[Project]) -> Iterator[str]:
        yield registry_file(machine)
        yield _store(machine)
        yield os.path.join(config_folder(machine), "agent-memory")
        for project in projects:
            for kind in _SUBAGENT_FOLDERS:
                yield os.path.join(project.folder, ".claude", kind)


@lru_cache(maxsize=8192)
def slug(path: str) -> str:
    """The name of a project's folder. It is lossy, so it is never turned back into a path."""
    units = utf16_units(path)
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_SLUG:
        return name
    hashed = 0
    for unit in units:
        hashed = (hashed * 31 + unit) % 2**32
    number, digits = min(hashed, 2**32 - hashed), ""  # its size as a signed 32-bit number
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_SLUG]}-{digits or 0}"


def utf16_units(text: str) -> tuple[int, ...]:
    """UTF-16 code units, in which JavaScript measures text."""
    data = text.encode("utf-16-le", "surrogatepass")
    return struct.unpack(f"<{len(data) // 2}H", data)


def _charged_lines(text: str) -> list[tuple[int, str]]:
    """Numbered lines, less frontmatter, block comments and blank ends, which cost nothing."""
    front = Document(text, "").front
    head = front.text if front else ""
    body = _BLOCK_COMMENT.sub(lambda match: "\0\n" * match[0].count("\n") + "\0", text[len(head) :])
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


def config_folder(machine: Machine) -> str:
    chosen = machine.variables.get("CLAUDE_CONFIG_DIR")
    return os.path.abspath(os.path.expanduser(chosen or os.path.join(machine.home, ".claude")))


def _store(machine: Machine) -> str:
    return os.path.join(config_folder(machine), "projects")


def registry_file(machine: Machine) -> str:
    moved = machine.variables.get("CLAUDE_CONFIG_DIR")
    return os.path.join(config_folder(machine) if moved else machine.home, ".claude.json")


def _subagent(name: str) -> tuple[str, str]:
    return f"Subagent {name}", f"Only {NAME}'s “{name}” subagent loads it."


def _auto_memory(machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
    store = _store(machine)
    owners: dict[str, dict[str, Project]] = {name: {} for name in subfolders(store)}
    is_installed = any(map(os.path.exists, (config_folder(machine), registry_file(machine))))
    current = {slug(project.main_root) for project in projects}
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
        elif sharing:
            owner = UnknownProject(path, " or ".join(sorted(sharing)))
            audience = f"These projects share one folder name, so {NAME} loads it in each."
        else:
            owner = UnknownProject(path, f"Unknown project ({name})")
        offered = is_installed and len(sharing) == 1 and name in current
        preference = Preference.AGENT if offered else None
        yield Place(path, DIALECT, label, audience, owner, preference=preference)


def _registered_folders(registry: str, problems: list[str]) -> list[str]:
    try:
        config = json.loads(decode(Path(registry).read_bytes())[0].strip() or "{}")
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        cause = cause_of(error)
    except (ValueError, NotText, RecursionError) as error:
        cause = f"it is not valid JSON: {error}"
    else:
        projects = config.get("projects") if isinstance(config, dict) else None
        return list(filter(_is_path, projects)) if isinstance(projects, dict) else []
    problems.append(f"{registry} cannot be read, so new projects may be missed ({cause}).")
    return []


def _transcript_folders(folder: str) -> list[str]:
    """Working folders named by the transcripts in `folder`, where they fit its name."""
    try:
        return list(_read_transcripts(folder, os.stat(folder).st_mtime_ns))
    except OSError:
        return []


@lru_cache(maxsize=8192)
def _read_transcripts(folder: str, _modified: int) -> tuple[str, ...]:
    for transcript in islice(filter(Path.is_file, Path(folder).glob("*.jsonl")), 5):
        with transcript.open("rb") as file:
            written = set(_CWD.findall(file.read(_TRANSCRIPT_BYTES)))
        for quoted in sorted(written):
            try:
                cwd = json.loads(quoted)
            except ValueError:
                continue
            names = (cwd, Project.at(cwd).main_root) if _is_path(cwd) else ()
            if os.path.basename(folder) in map(slug, names):
                return (cwd,)
    return ()


def _is_path(text: str) -> bool:
    return os.path.isabs(text) and "\0" not in text and is_storable(text)
