"""Instruction files: what agents load by themselves. They lie among a project's other files."""

import os
from collections import deque
from collections.abc import Container, Iterator, Sequence

from recollate.agents.agent import Agent, Machine, Place, Project, subfolders
from recollate.agents.dialect import Dialect
from recollate.files.git import checkout_of
from recollate.files.paths import is_within, relative_link
from recollate.files.patterns import matching

TYPE = "instructions"
IN_EACH_FOLDER = (
    *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"),
    *("AGENTS.md", "AGENTS.override.md", ".claude/AGENTS.md", "GEMINI.md"),
    *("QWEN.md", ".qwen/QWEN.local.md", ".qwen/rules/**/*.md"),
    *(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
)

_MOST_FOLDERS = 1_000
_NOT_SOURCE = ("node_modules", "vendor", "target", "dist", "build", "venv", "__pycache__")
_AUDIENCE = "Agents load it by themselves."


class Instructions(Dialect):
    key = TYPE
    is_instructions = holds_many_facts = reads_dot_files = True
    has_fields = has_links = has_index_files = False
    fixed = "An instruction file loads whole from where it lies, so it has no pin and no status."

    def name_of(self, relative: str, written: str) -> str:
        return relative

    def type_of(self, written: str) -> str:
        return TYPE


INSTRUCTIONS = Instructions()


def instruction_places(
    agents: Sequence[Agent], machine: Machine, projects: Sequence[Project]
) -> Iterator[Place]:
    """Each agent's own folder, each working tree, and the folders above those."""
    for agent in agents:
        for title, folder, patterns in agent.own_instructions(machine):
            yield _place(folder, f"{title} instructions", None, patterns)
    trees: dict[str, list[Project]] = {}
    for project in projects:
        trees.setdefault(project.tree_root, []).append(project)
    home = os.path.realpath(machine.home)
    trees.pop(home, None)  # a session there does not make its files one project's
    named = _Named(agents, machine)
    for root, inside in trees.items():
        folders = {f for project in inside for f in _upward(project.folder, root)}
        patterns = [p for folder in sorted(folders) for p in named.patterns(folder, root)]
        label = inside[0].labelled("Instructions", root)
        yield _place(root, label, inside[0], patterns, boundary=root)
    # With no home there is no agent, as when a folder is checked by itself.
    above = {f for root in trees for f in _upward(root)} | {home} if os.path.isdir(home) else set()
    for folder in sorted(above - trees.keys()):
        if instruction_files_in(folder):
            label = f"Instructions in {machine.shortened(folder)}"
            checkout = checkout_of(folder)
            boundary = checkout.root if checkout and not is_within(home, checkout.root) else None
            yield _place(folder, label, None, IN_EACH_FOLDER, boundary)


def instruction_files_in(folder: str, boundary: str | None = None) -> list[str]:
    return matching(folder, IN_EACH_FOLDER, boundary)


def nested_files(root: str, other_roots: Container[str] = ()) -> list[str]:
    """Those below a project's root. Looking takes too long to do it for every command."""
    folders = below(root, other_roots)
    return [path for folder in folders for path in instruction_files_in(folder, root)]


def below(top: str, other_roots: Container[str] = ()) -> Iterator[str]:
    """The nearest folders first, as far as a limit, and none of another repository."""
    waiting = deque([top])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder = waiting.popleft()
        if folder != top:
            if folder in other_roots or os.path.lexists(os.path.join(folder, ".git")):
                continue
            yield folder
        inside = (
            os.path.join(folder, name) for name in subfolders(folder) if name not in _NOT_SOURCE
        )
        waiting += (path for path in inside if not os.path.islink(path))


def _place(
    folder: str,
    label: str,
    owner: Project | None,
    patterns: Sequence[str],
    boundary: str | None = None,
) -> Place:
    return Place(folder, INSTRUCTIONS, label, _AUDIENCE, owner, boundary, patterns=tuple(patterns))


class _Named:
    """Most folders hold no agent's settings, and for all of those the answer is the same."""

    def __init__(self, agents: Sequence[Agent], machine: Machine) -> None:
        self._agents = agents
        self._machine = machine
        self._settings = {name for agent in agents for name in agent.project_settings}
        self._usual: list[str] | None = None

    def patterns(self, folder: str, root: str) -> list[str]:
        if self._may_have_settings(folder):
            names = self._in(folder)
        else:
            names = self._usual = self._usual or self._in(folder)
        return names if folder == root else [f"{relative_link(root, folder)}/{n}" for n in names]

    def _in(self, folder: str) -> list[str]:
        named = (agent.named_instructions(self._machine, folder) for agent in self._agents)
        return [*IN_EACH_FOLDER, *(name for names in named for name in names)]

    def _may_have_settings(self, folder: str) -> bool:
        try:
            return not self._settings.isdisjoint(map(str.lower, os.listdir(folder)))
        except OSError:
            return True


def _upward(folder: str, top: str | None = None) -> Iterator[str]:
    yield folder
    while folder not in (top, parent := os.path.dirname(folder)):
        folder = parent
        yield folder
