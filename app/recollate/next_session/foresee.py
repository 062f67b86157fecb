"""An agent's own files, and Recollate's index where a hook delivers it."""

import os
from dataclasses import dataclass, replace

from sqlmodel import Session

from recollate.agents.loading.context import Context, Loaded, Loader, Meter, Skipped
from recollate.agents.loading.registry import load_context, loader_for
from recollate.connect.connections import State, connection
from recollate.connect.registry import connector_for
from recollate.curate.authors import mcp_client
from recollate.curate.guard import Guard
from recollate.curate.preferences import agents_enabled
from recollate.curate.workspace import Workspace
from recollate.files.lines import plain
from recollate.recall.caller import Caller, project_at
from recollate.recall.index import build_index
from recollate.recall.reach import Reach
from recollate.secrets.mask import mask
from recollate.secrets.scan import Finding
from recollate.store.scopes import user_scope

HOOK = "Recollate's start hook"
_BYTES_A_TOKEN = 4


@dataclass(frozen=True)
class Foresight:
    loader: Loader
    cwd: str
    loaded: list[Loaded]
    skipped: list[Skipped]
    meters: list[Meter]
    notes: list[str]
    caller: Caller | None  # set when its tools reach the memory

    @property
    def tokens(self) -> int:
        """A rough estimate: each model has its own tokenizer."""
        size = sum(len((each.text + each.tail).encode()) for each in self.loaded)
        return -(-size // _BYTES_A_TOKEN)


def foresee(workspace: Workspace, kind: str, cwd: str) -> Foresight:
    context = load_context(kind, workspace.machine, os.path.abspath(os.path.expanduser(cwd)))
    is_connected = connection(workspace, kind).state in (State.CONNECTED, State.OUTDATED)
    with workspace.reading() as session:
        guard = workspace.guard(session)
        caller = _add_hook(workspace, session, guard, context, kind) if is_connected else None
        return Foresight(
            loader_for(kind),
            context.cwd,
            [_masked(guard, each) for each in context.loaded],
            [
                replace(s, path=plain(s.path), cause=guard.masked(plain(s.cause)))
                for s in context.skipped.values()
            ],
            context.meters,
            [guard.masked(plain(note)) for note in context.notes],
            caller,
        )


def _add_hook(
    workspace: Workspace, session: Session, guard: Guard, context: Context, kind: str
) -> Caller | None:
    if not agents_enabled(session):
        context.notes.append("It is connected to Recollate, but memory for agents is switched off.")
        return None
    project = project_at(workspace, context.cwd)
    caller = Caller(mcp_client(kind), kind, user_scope(session), project, context.cwd)
    index = build_index(Reach(session, guard, caller), limit_bytes=connector_for(kind).start_limit)
    note = (
        "The agent decides where in the session a hook's text goes, and may first ask to trust it."
    )
    context.loaded.append(Loaded(HOOK, index.text, note=note))
    context.meters.append(
        Meter("Recollate's index", index.filled.described_bytes, index.budget, "bytes")
    )
    return caller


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
