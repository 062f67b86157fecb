"""An agent's own files, and Recollate's index where a hook delivers it."""

import os
from dataclasses import dataclass, replace

from sqlmodel import Session

from recollate.agents.agent import Project
from recollate.agents.loading.context import Context, Fate, Loaded, Loader, Meter, Remedy, Skipped
from recollate.agents.loading.registry import load_context, loader_for
from recollate.agents.registry import DIALECTS
from recollate.connect.connections import State, connection, login_in
from recollate.connect.registry import connector_for
from recollate.curate.authors import mcp_client
from recollate.curate.guard import Guard
from recollate.curate.preferences import agents_enabled
from recollate.curate.stand_in import stands_in_for
from recollate.curate.stranded import stranded_sources
from recollate.curate.workspace import Workspace
from recollate.files.lines import plain
from recollate.recall.caller import Caller, project_at
from recollate.recall.index import AgentIndex, build_index
from recollate.recall.reach import Reach
from recollate.secrets.mask import mask
from recollate.secrets.scan import Finding
from recollate.store.memories import present_in
from recollate.store.scopes import scope_at
from recollate.store.tables import Scope, Source

HOOK = "Recollate's start hook"
THROUGH_TOOLS = "It can find it through Recollate's tools."
_BYTES_A_TOKEN = 4
_ON_A_LAPTOP = (
    "This is what your agent gets from this server once it is connected. To see what else "
    "it loads, run “recollate context” on your own machine."
)


@dataclass(frozen=True)
class Foresight:
    loader: Loader
    cwd: str
    loaded: list[Loaded]
    skipped: list[Skipped]
    meters: list[Meter]
    notes: list[str]
    caller: Caller | None  # set when its tools reach the memory
    links: dict[str, str]

    @property
    def tokens(self) -> int:
        """A rough estimate: each model has its own tokenizer."""
        size = sum(len((each.text + each.tail).encode()) for each in self.loaded)
        return -(-size // _BYTES_A_TOKEN)


def foresee(workspace: Workspace, kind: str, cwd: str) -> Foresight:
    """`kind` may also name a version, as `loader_for` takes it."""
    loader = loader_for(kind, workspace.machine)
    context = load_context(kind, workspace.machine, os.path.abspath(os.path.expanduser(cwd)))
    with workspace.reading() as session:
        guard = workspace.guard(session)
        if caller := connected_caller(workspace, session, loader.kind, context):
            _add_hook(Reach(session, guard, caller), context)
        _skip_stranded(session, context, loader)
        return Foresight(
            loader,
            context.cwd,
            [_masked(guard, each) for each in context.loaded],
            _masked_skips(guard, context),
            context.meters,
            [guard.masked(plain(note)) for note in context.notes],
            caller,
            context.links,
        )


def by_cause(skipped: list[Skipped]) -> list[list[Skipped]]:
    """What can be mended first, and what waits to be asked for last."""
    groups: dict[tuple[str, str], list[Skipped]] = {}
    for each in sorted(skipped, key=lambda each: (each.fate == Fate.ON_DEMAND, not each.fix)):
        groups.setdefault((each.cause, each.fix), []).append(each)
    return list(groups.values())


def connected_caller(
    workspace: Workspace, session: Session, kind: str, context: Context
) -> Caller | None:
    """The agent as Recollate's tools would meet it there, if it is connected."""
    if workspace.is_team:
        context.notes.append(_ON_A_LAPTOP)
    elif connection(workspace, kind).state not in (State.CONNECTED, State.OUTDATED):
        return None
    elif login := login_in(workspace, kind):
        context.notes.append(f"It also gets the index of {login.url}, which is not shown here.")
        return None
    if not agents_enabled(session):
        context.notes.append("It is connected to Recollate, but memory for agents is switched off.")
        return None
    project = stands_in_for(workspace, session, context.cwd) or project_at(workspace, context.cwd)
    return Caller.in_scope(session, mcp_client(kind), kind, project, context.cwd)


def hook_index(reach: Reach) -> AgentIndex:
    return build_index(reach, limit_bytes=connector_for(reach.caller.kind).start_limit)


def stranded_for(session: Session, kind: str, cwd: str) -> list[Source]:
    """The agent's folders that were left behind by this project, or by one of the same name."""
    scope = scope_at(session, cwd)
    name = os.path.basename(Project.at(cwd).main_root)

    def is_ours(source: Source) -> bool:
        owner = session.get_one(Scope, source.scope_id)
        is_gone = owner.path is not None and not os.path.isdir(owner.path)
        return owner is scope or (is_gone and os.path.basename(owner.path or "") == name)

    its_own = (s for s in stranded_sources(session) if DIALECTS[s.dialect].agent_kind == kind)
    return list(filter(is_ours, its_own))


def _add_hook(reach: Reach, context: Context) -> None:
    index = hook_index(reach)
    note = (
        "The agent decides where in the session a hook's text goes, and may first ask to trust it."
    )
    context.loaded.append(Loaded(HOOK, index.text, note=note))
    context.meters.append(
        Meter("Recollate's index", index.filled.described_bytes, index.budget, "bytes")
    )


def _skip_stranded(session: Session, context: Context, loader: Loader) -> None:
    cause = f"{loader.title} keeps it under a folder that the project has left."
    for source in stranded_for(session, loader.kind, context.cwd):
        for memory in present_in(session, source.id):
            context.skip(memory.path, cause, fix="Take it along.", remedy=Remedy.TAKE_ALONG)


def _masked_skips(guard: Guard, context: Context) -> list[Skipped]:
    """Thousands of files can share a cause, which is scanned once."""
    skipped = context.skipped.values()
    causes = {cause: guard.masked(plain(cause)) for cause in {each.cause for each in skipped}}
    return [
        replace(s, path=plain(s.path), into=plain(s.into), cause=causes[s.cause]) for s in skipped
    ]


def _masked(guard: Guard, loaded: Loaded) -> Loaded:
    """Scanned as one text, since a cut can fall in the middle of a secret."""
    parts = loaded.text, loaded.lost, loaded.tail
    # A cut within a character leaves U+FFFD, which stands in the file no more than in a secret.
    head = loaded.text.removesuffix("\ufffd") if loaded.lost else loaded.text
    findings = guard.findings(head + loaded.lost + loaded.tail)
    starts = 0, len(head), len(head) + len(loaded.lost)
    text, lost, tail = (_part(part, at, findings) for part, at in zip(parts, starts, strict=True))
    return replace(loaded, path=plain(loaded.path), text=text, lost=lost, tail=tail)


def _part(text: str, start: int, findings: list[Finding]) -> str:
    within = [
        replace(found, start=max(found.start - start, 0), end=min(found.end - start, len(text)))
        for found in findings
        if found.end > start and found.start < start + len(text)
    ]
    return mask(text, within)
