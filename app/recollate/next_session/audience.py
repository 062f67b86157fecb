"""What each agent's next session sees of one memory or instruction file."""

import os
from dataclasses import dataclass, replace

from sqlmodel import Session, select

from recollate.agents.claude import subagent_of
from recollate.agents.index_limits import INDEX_LINES
from recollate.agents.instructions import instruction_files_in
from recollate.agents.loading.bystanders import not_read_here
from recollate.agents.loading.context import Context, Fate, Loader
from recollate.agents.loading.registry import LOADERS, load_context, loader_for
from recollate.agents.registry import DIALECTS
from recollate.curate.stand_in import working_folder
from recollate.curate.workspace import Workspace
from recollate.files.lines import plain
from recollate.files.paths import is_within
from recollate.next_session.folders import known_folders
from recollate.next_session.foresee import THROUGH_TOOLS, connected_caller, hook_index
from recollate.recall.reach import Reach
from recollate.store.memories import PRESENT
from recollate.store.tables import Memory, Scope, ScopeKind, Source, Status

_MOST_FOLDERS_TRIED = 20
_WITH_LINE_LIMIT = ("claude", "qwen")


@dataclass(frozen=True)
class Verdict:
    kind: str
    title: str
    fate: Fate
    cause: str = ""
    line: int | None = None  # of its pointer, in the agent's own index
    line_limit: int | None = None
    is_for_subagent: bool = False

    @property
    def words(self) -> str:
        """As in: pointer loads, line 3 of 200."""
        if self.is_for_subagent:
            return "subagent only"
        if self.line is None:
            return self.fate
        lead = "pointer cut off" if self.fate == Fate.CUT_OFF else "pointer loads"
        # Another limit can cut above the last line, and "of 200" would then mislead.
        is_by_lines = self.line_limit and (self.line > self.line_limit) == (
            self.fate == Fate.CUT_OFF
        )
        words = f"{lead}, line {self.line:,}"
        return f"{words} of {self.line_limit}" if is_by_lines else words


@dataclass(frozen=True)
class Audience:
    cwd: str  # where the session starts
    agents: list[Verdict]  # from the best fate to the worst

    def grouped(self) -> list[list[Verdict]]:
        groups: dict[tuple[str, str], list[Verdict]] = {}
        for each in self.agents:
            groups.setdefault((each.words, each.cause), []).append(each)
        return list(groups.values())


def audience_of(workspace: Workspace, session: Session, memory: Memory) -> Audience | None:
    """None for a file that is not on disk."""
    if memory.status != Status.NORMAL:
        return None
    source, guard = session.get_one(Source, memory.source_id), workspace.guard(session)
    cwd, verdicts = _start_folder(workspace, session, memory, source), []
    if not os.path.isdir(cwd):
        return None
    for kind in LOADERS:
        loader = loader_for(kind, workspace.machine)
        context = load_context(kind, workspace.machine, cwd, only=memory.path)
        verdict = _by_itself(context, loader, memory) or _unread(loader, source)
        if verdict.fate in (Fate.CUT_OFF, Fate.NEVER) and not memory.is_index:
            caller = connected_caller(workspace, session, kind, context)
            verdict = (caller and _by_us(Reach(session, guard, caller), loader, memory)) or verdict
        verdicts.append(replace(verdict, cause=guard.masked(plain(verdict.cause))))
    own = DIALECTS[source.dialect].agent_kind
    return Audience(cwd, sorted(verdicts, key=lambda v: (list(Fate).index(v.fate), v.kind != own)))


def _by_itself(context: Context, loader: Loader, memory: Memory) -> Verdict | None:
    def is_it(path: str) -> bool:
        return path == memory.path or os.path.realpath(path) == memory.real_path

    verdict = Verdict(loader.kind, loader.title, Fate.LOADS)
    for loaded in (each for each in context.loaded if is_it(each.path)):
        if loaded.lost:
            cause = f"It loads only in part, and is cut past {loaded.cut}."
            return replace(verdict, fate=Fate.CUT_OFF, cause=cause)
        return verdict
    if context.has(memory.path):
        return verdict
    for skipped in (each for each in context.skipped.values() if is_it(each.path)):
        line = skipped.pointer_line
        limit = INDEX_LINES if line and loader.kind in _WITH_LINE_LIMIT else None
        cause = "" if line and skipped.fate == Fate.ON_DEMAND else skipped.cause
        if cause == not_read_here(loader):
            return None
        return replace(verdict, fate=skipped.fate, cause=cause, line=line, line_limit=limit)
    return None


def _unread(loader: Loader, source: Source) -> Verdict:
    dialect = DIALECTS[source.dialect]
    if dialect.agent_kind == loader.kind and subagent_of(source.path):
        return Verdict(loader.kind, loader.title, Fate.NEVER, source.audience, is_for_subagent=True)
    cause = "Not read from this folder, and not served through Recollate."
    if dialect.is_instructions:
        cause = "A file of this name is not read in this place."
    elif dialect.agent_kind == loader.kind:
        cause = f"{loader.title} does not load it in a session that starts there."
    return Verdict(loader.kind, loader.title, Fate.NEVER, cause)


def _by_us(reach: Reach, loader: Loader, memory: Memory) -> Verdict | None:
    query = select(Memory.key).where(Memory.key == memory.key, *reach.conditions, PRESENT)
    if reach.session.exec(query).first() is None:
        return None
    cause = THROUGH_TOOLS
    filled = hook_index(reach).filled
    if any(entry.memory.key == memory.key for entry in (*filled.described, *filled.named)):
        cause = "Recollate's index lists it at the start."
    return Verdict(loader.kind, loader.title, Fate.ON_DEMAND, cause)


def _start_folder(workspace: Workspace, session: Session, memory: Memory, source: Source) -> str:
    """The folder for which the file is meant. For a user-wide one, some project's."""
    dialect, scope = DIALECTS[source.dialect], session.get_one(Scope, memory.scope_id)
    if dialect.is_instructions and source.boundary:
        upward = Context(workspace.machine, os.path.dirname(memory.path)).upward(source.boundary)
        homes = (f for f in reversed(upward) if memory.path in instruction_files_in(f))
        return next(homes, source.boundary)
    project_id = scope.id if scope.kind == ScopeKind.PROJECT else None
    folders = known_folders(session, workspace.machine_in(session), project_id)
    folders.sort(key=lambda folder: not is_within(folder, source.boundary or source.path))
    if dialect.agent_kind and len(folders) > 1 and scope.kind == ScopeKind.PROJECT:
        # Some agents keep a store for each worktree or sub-folder.
        for folder in folders[:_MOST_FOLDERS_TRIED]:
            context = load_context(dialect.agent_kind, workspace.machine, folder, only=memory.path)
            if context.has(memory.path) or memory.path in context.skipped:
                return folder
    machine = workspace.machine_in(session)
    own = working_folder(machine, scope) if scope.kind == ScopeKind.PROJECT else None
    return next(iter(folders), own or machine.home)
