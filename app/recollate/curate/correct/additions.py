"""Adding the right fact to an instruction file, for an agent that would not get it otherwise."""

import os
from collections.abc import Collection, Sequence

from sqlmodel import Session

from recollate.agents import claude, codex, copilot, gemini, opencode, qwen
from recollate.agents.loading.context import Context
from recollate.agents.loading.registry import load_context, loader_for
from recollate.curate.correct.blocks import block_text
from recollate.curate.correct.copies import states
from recollate.curate.correct.edits import Edit, Part
from recollate.curate.correct.record import Correcting
from recollate.curate.workspace import Workspace
from recollate.files.paths import is_within
from recollate.store.memories import present_at

COPILOT_SETTINGS = "https://github.com/settings/copilot"
ON_GITHUB = (
    "Copilot's own memory is on GitHub, where it can be deleted but not corrected. "
    "An instruction file can tell it what is right."
)

# In a project's root, the likeliest first. The last is made if none of them loads.
_PROJECT_FILES = {
    "claude": ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "CLAUDE.md"),
    "codex": codex.FILE_NAMES,
    "gemini": ("GEMINI.md",),
    "qwen": (*qwen.FILE_NAMES, "QWEN.md"),
    "opencode": ("CLAUDE.md", "CONTEXT.md", "AGENTS.md"),
    "copilot": (".github/copilot-instructions.md", "AGENTS.md", ".github/copilot-instructions.md"),
}


def additions(
    workspace: Workspace,
    session: Session,
    wanted: Correcting,
    edits: Sequence[Edit],
    asked_for: Collection[str],
) -> list[Edit]:
    """Codex takes in a note only later, and Copilot's memory is out of reach."""
    doubts = dict.fromkeys((loader_for(kind).kind for kind in asked_for), "")
    if notes := [edit for edit in edits if edit.part == Part.NOTE]:
        doubts.setdefault("codex", min(note.doubt for note in notes))
    doubts.setdefault("copilot", ON_GITHUB)
    ticked = (edit for edit in edits if edit.is_ticked and edit.part != Part.NOTE)
    written = {edit.memory.real_path: edit for edit in ticked if edit.memory}
    added: dict[str, Edit] = {}
    machine = workspace.machine_in(session)
    for kind, doubt in doubts.items():
        context = load_context(kind, machine, wanted.coverage.folder)
        path = instruction_file_for(kind, context, wanted)
        is_in_reach = context.machine.allows(path)  # else it lies on people's laptops
        if is_in_reach and path not in added and not _gets_it(context, wanted, written):
            added[path] = addition(session, wanted, path, kind, doubt)
    return list(added.values())


def addition(session: Session, wanted: Correcting, path: str, kind: str, doubt: str = "") -> Edit:
    fact, coverage = wanted.fact, wanted.coverage
    is_outside = coverage.project_id and not is_within(coverage.folder, _root_of(path))
    right = f"In {coverage.folder}: {fact.right}" if is_outside else fact.right
    text, memory = block_text(wanted.who, right, fact.source), present_at(session, path)
    return Edit(Part.ADDITION, path, memory, "", text, key=kind, doubt=doubt, is_ticked=not doubt)


def instruction_file_for(kind: str, context: Context, wanted: Correcting) -> str:
    """One that the agent loads, or else a new one that hides no other from any agent."""
    root = context.git_root or context.cwd
    is_in_a_project = wanted.coverage.project_id and root != os.path.realpath(context.machine.home)
    if not is_in_a_project:
        return _own_file(kind, context)
    paths = [os.path.join(root, *name.split("/")) for name in _PROJECT_FILES[kind]]
    loading = {each.path for each in context.loaded if each.text} | {
        path for path in paths if context.has(path) and not os.path.getsize(path)
    }
    if path := next((path for path in paths if path in loading), None):
        return path
    is_passed_over = kind == "codex" and any(map(os.path.lexists, paths))
    if is_passed_over or os.path.lexists(paths[-1]) or _would_hide(kind, context, paths[-1]):
        return _own_file(kind, context)
    return paths[-1]


def _would_hide(kind: str, context: Context, path: str) -> bool:
    """Each of these two falls back on the other's files only while it finds none of its own."""
    name = os.path.basename(path)
    of_agents_md = ["opencode", "codex"] if kind == "codex" else ["opencode"]
    readers = {"AGENTS.md": of_agents_md, "CLAUDE.md": ["claude"]}
    fallbacks = {"opencode": ("CLAUDE.md", "CONTEXT.md"), "claude": ("AGENTS.md",)}
    for reader in readers.get(name, ()):
        for each in load_context(reader, context.machine, context.cwd).loaded:
            is_beside = os.path.dirname(each.path) == os.path.dirname(path)
            is_fallback = os.path.basename(each.path) in fallbacks.get(reader, ())
            is_own = is_within(each.path, claude.config_folder(context.machine))
            if (is_fallback and not is_own) or (reader == "codex" and is_beside):
                return True
    return False


def _own_file(kind: str, context: Context) -> str:
    machine = context.machine
    claudes = os.path.join(claude.config_folder(machine), "CLAUDE.md")
    choices = {
        "claude": [claudes],
        "codex": [os.path.join(codex.config_folder(machine), name) for name in codex.FILE_NAMES],
        "gemini": [os.path.join(gemini.config_folder(machine), gemini.FILE_NAME)],
        "qwen": [os.path.join(qwen.config_folder(machine), "QWEN.md")],
        "opencode": [claudes, os.path.join(opencode.config_folder(machine), "AGENTS.md")],
        "copilot": [os.path.join(copilot.config_folder(machine), "copilot-instructions.md")],
    }[kind]
    return next(filter(context.has, choices), choices[-1])


def _root_of(path: str) -> str:
    folder = os.path.dirname(path)
    return os.path.dirname(folder) if os.path.basename(folder) == ".github" else folder


def _gets_it(context: Context, wanted: Correcting, written: dict[str, Edit]) -> bool:
    for each in context.loaded:
        edit = written.get(os.path.realpath(each.path))
        is_cut_off = bool(edit and edit.part == Part.LINE and each.lost) and not (
            wanted.fact.claim.is_in(each.text)
        )
        if (edit and not is_cut_off) or states(wanted.fact, each.text):
            return True
    return False
