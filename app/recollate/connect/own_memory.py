"""Sending what an agent keeps in its own folders here to a team's server."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from recollate import limits
from recollate.agents.registry import DIALECTS
from recollate.agents.tool_index import date_of
from recollate.connect.team_server import TeamServer, remote_at
from recollate.curate.reading import masked_document
from recollate.curate.workspace import Workspace
from recollate.store.memories import IS_MEMORY, PRESENT
from recollate.store.scopes import scope_title
from recollate.store.settings import get_setting, put_setting
from recollate.store.tables import Memory, Scope, ScopeKind, Source
from recollate.team.laptop_messages import Fate, OwnMemory, Taken


@dataclass(frozen=True)
class Batch:
    """One scope's."""

    scope: Scope
    remote: str | None
    memories: list[tuple[Memory, Source]] = field(default_factory=list)

    @property
    def has_destination(self) -> bool:
        return bool(self.remote) or self.scope.kind == ScopeKind.USER

    @property
    def title(self) -> str:
        return self.remote or scope_title(self.scope)


@dataclass(frozen=True)
class Report:
    name: str
    project: str
    outcome: Fate
    why: str


def own_memory(workspace: Workspace, kind: str) -> list[Batch]:
    """A folder inside a repository is left out, since git can share that."""
    dialects = [key for key, dialect in DIALECTS.items() if dialect.agent_kind == kind]
    query = (
        select(Memory, Source, Scope)
        .join(Source, col(Source.id) == Memory.source_id)
        .join(Scope, col(Scope.id) == Memory.scope_id)
        .where(IS_MEMORY, PRESENT, col(Source.dialect).in_(dialects))
        .where(col(Source.boundary).is_(None))
    )
    batches: dict[str, Batch] = {}
    with workspace.reading() as session:
        for memory, source, scope in session.exec(query.order_by(Scope.name, col(Memory.updated))):
            if scope.id not in batches:
                batches[scope.id] = Batch(scope, remote_at(scope.path) if scope.path else None)
            batches[scope.id].memories.append((memory, source))
    return list(batches.values())


def hand_over(
    workspace: Workspace, server: TeamServer, person_id: str, batches: Sequence[Batch]
) -> Iterator[Report]:
    """What has arrived is noted here, so it stays away once the team has moved or purged it."""
    note = f"connect.sent.{person_id}"
    with workspace.reading() as session:
        sent: dict[str, int] = dict(get_setting(session, note, {}))
    try:
        for batch in batches:
            for memory, source in batch.memories:
                if sent.get(memory.id) == memory.version_id:
                    taken = Taken(outcome=Fate.SAME)
                else:
                    with workspace.reading() as session:
                        taken = _offer(workspace, session, server, batch, memory, source)
                if memory.version_id and taken.outcome.has_arrived:
                    sent[memory.id] = memory.version_id
                yield Report(memory.name, batch.title, taken.outcome, taken.why)
    finally:
        with workspace.writing() as session:
            put_setting(session, note, sent)


def _offer(
    workspace: Workspace,
    session: Session,
    server: TeamServer,
    batch: Batch,
    memory: Memory,
    source: Source,
) -> Taken:
    if memory.withheld:
        return Taken(outcome=Fate.SECRET, why="It is withheld, and did not leave this machine.")
    if why := _why_it_stays(batch, memory, source):
        return Taken(outcome=Fate.LEFT, why=why)
    body = masked_document(session, workspace.guard(session), memory).body
    if len(body.encode()) > limits.TOOL_TEXT_BYTES:
        return Taken(outcome=Fate.LEFT, why="It is larger than 256 KiB, the limit of a tool.")
    offered = OwnMemory(
        name=memory.name,
        description=memory.description,
        body=body,
        type=memory.type or None,
        kind=memory.kind or None,
        kinds=[kind for kind in memory.kinds.split(",") if kind] or None,
        valid_from=date_of(memory),
    )
    return server.ask(Taken, "/mcp/import", batch.remote, offered)


def _why_it_stays(batch: Batch, memory: Memory, source: Source) -> str | None:
    if not batch.has_destination:
        return "Its project has no git remote called origin."
    if not source.is_shared:
        return "Its folder is not shared with the tools: see `recollate settings share`."
    if memory.reasons:
        return "It is suspect, and would arrive without its reasons."
    return memory.problem
