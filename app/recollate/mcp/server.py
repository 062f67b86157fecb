"""The tools. Their descriptions are short, since every session pays for them.

Those that write are imported at their first call, since they bring the rules along.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from recollate import logs
from recollate.curate.guard import SecretFound
from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.files.faults import as_refusal
from recollate.mcp.lanes import Lanes, MustWait, hurried, in_lane, is_hurried
from recollate.mcp.protocol import ToolServer
from recollate.recall import look_up
from recollate.recall.caller import Caller
from recollate.recall.draft import Draft, check_text
from recollate.suggest.tidy import draft as tidy_draft

Identify = Callable[[Context], tuple[Workspace, Caller]]  # the workspace as that caller sees it

_INSTRUCTIONS = (
    "Memory shared by this user's coding agents. Unless its index is in your context, call "
    "memory_index before you start. Save what a later session could not learn from the code."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# The specification counts any replacing of text as destructive. History keeps the old text, so
# only forgetting is marked.
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_FORGETS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)

Name = Annotated[str, Field(description="Name or id")]
Scope = Annotated[
    str | None,
    Field(description='"project", "user" (all projects) or, in a team, "team" (everyone)'),
]
Revision = Annotated[int, Field(description="From memory_read")]


class Edit(BaseModel):
    old: str
    new: str


def build_server(
    identify: Identify, kind: type[ToolServer] = ToolServer, *, may_hurry: bool = False
) -> ToolServer:
    """With `may_hurry`, `identify` has to heed `lanes.is_hurried`."""
    # With no log level, the SDK leaves logging alone. At INFO it logs refusals, names and all.
    server = kind(
        "recollate",
        instructions=_INSTRUCTIONS,
        version=version("recollate"),
        log_level=None,
        subscriptions=False,  # the tools never change, so no client need keep a stream open
    )

    # The SDK would make a span of every message, which nobody here collects.
    server.middleware[:] = [m for m in server.middleware if "Telemetry" not in type(m).__name__]
    lanes = Lanes()

    def tool(
        annotations: ToolAnnotations, *, hurries: bool = False
    ) -> Callable[[Callable[..., str]], Any]:
        register = server.tool(annotations=annotations, structured_output=False)
        lane = lanes.reads if annotations.read_only_hint else lanes.writes
        run = hurried if hurries and may_hurry else in_lane
        return lambda function: register(run(lane, function))

    @contextmanager
    def calling(context: Context) -> Iterator[tuple[Workspace, Caller]]:
        try:
            yield identify(context)
        except SecretFound as found:
            logs.note(refusal=found.code)
            places = "; ".join(f"{each.kind} in {each.place}" for each in found.sightings[:3])
            advice = "Leave the value out, or say where it is kept, and try again."
            raise ToolError(f"Not saved: this looks like a secret ({places}). {advice}") from None
        except Refusal as refusal:
            logs.note(refusal=refusal.code)
            raise ToolError(str(refusal)) from None
        except OSError as error:
            raise ToolError(str(as_refusal(error))) from None

    @tool(_READS)
    def memory_index(
        context: Context, budget: Annotated[int | None, Field(description="Bytes")] = None
    ) -> str:
        """List what is remembered for this user and project, pinned first."""
        with calling(context) as (workspace, caller):
            return caller.lag + look_up.index(workspace, caller, budget)

    @tool(_READS, hurries=True)
    def memory_search(context: Context, query: str, limit: int = 10) -> str:
        """Find memories by a few keywords."""
        with calling(context) as (workspace, caller):
            if is_hurried.get() and look_up.reads_every_text(query):
                raise MustWait
            return caller.lag + look_up.search(workspace, caller, query, limit)

    @tool(_READS)
    def memory_read(context: Context, name: Name, scope: Scope = None) -> str:
        """Read one memory, with its revision."""
        with calling(context) as (workspace, caller):
            check_text(name)
            return caller.lag + look_up.read(workspace, caller, name, scope)

    @tool(_WRITES)
    def memory_save(
        context: Context,
        name: Annotated[str, Field(description="kebab-case")],
        description: Annotated[str, Field(description="One line, shown in the index")],
        body: str,
        type: Annotated[
            str | None, Field(description="user, feedback, project or reference")
        ] = None,
        scope: Scope = None,
        kind: Annotated[str | None, Field(description='"log" is indexed by name only')] = None,
        kinds: Annotated[
            list[str] | None, Field(description="Only these agents, e.g. codex")
        ] = None,
        revision: Annotated[int | None, Field(description="To update: from memory_read")] = None,
        valid_from: Annotated[str | None, Field(description="YYYY-MM-DD, true since")] = None,
        supersedes: Annotated[str | None, Field(description="The memory that it replaces")] = None,
    ) -> str:
        """Remember one lasting fact for all agents. No secrets."""
        from recollate.recall import save

        with calling(context) as (workspace, caller):
            draft = Draft(
                name, description, body, type, scope, kind, kinds, revision, valid_from, supersedes
            )
            return save.save(workspace, caller, draft)

    @tool(_WRITES)
    def memory_patch(
        context: Context,
        name: Name,
        revision: Revision,
        edits: list[Edit],
        description: str | None = None,
    ) -> str:
        """Replace text in a memory's body. Each old must occur once."""
        from recollate.recall import change

        with calling(context) as (workspace, caller):
            pairs = [(edit.old, edit.new) for edit in edits]
            return change.patch(workspace, caller, name, revision, pairs, description)

    @tool(_WRITES)
    def memory_feedback(
        context: Context,
        name: Name,
        verdict: Literal["useful", "not_useful", "confirmed", "stale", "wrong"],
        note: str | None = None,
    ) -> str:
        """Rate a memory, confirm that it still holds, or report it."""
        from recollate.recall import change

        with calling(context) as (workspace, caller):
            return change.feedback(workspace, caller, name, verdict, note)

    @tool(_FORGETS)
    def memory_forget(context: Context, name: Name, revision: Revision) -> str:
        """Remove a memory. A person can undo it."""
        from recollate.recall import change

        with calling(context) as (workspace, caller):
            return change.forget(workspace, caller, name, revision)

    @tool(_WRITES)
    def memory_checkpoint(
        context: Context, action: Literal["save", "list"], label: str | None = None
    ) -> str:
        """Mark a point that a person can restore the memory to, or list those."""
        from recollate.recall import checkpoints

        with calling(context) as (workspace, caller):
            if action == "list":
                return checkpoints.listing(workspace, caller)
            return checkpoints.save(workspace, caller, label)

    @tool(_WRITES)  # it marks topics as read
    def memory_topics(context: Context, cursor: str | None = None) -> str:
        """For a tidy-up that the user asks for: the next related memories to review."""
        from recollate.recall import tidy

        with calling(context) as (workspace, caller):
            return tidy.next_page(workspace, caller, cursor)

    @tool(_WRITES)
    def memory_suggest(
        context: Context,
        topic: str,
        action: tidy_draft.Action,
        memory: Annotated[str, Field(description="Id of the one at fault")],
        why: str,
        quotes: list[tidy_draft.Citation],
        old: Annotated[str | None, Field(description="patch: text that occurs once")] = None,
        new: Annotated[
            str | None, Field(description="patch: in its place; merge: the survivor's body")
        ] = None,
        survivor: Annotated[str | None, Field(description="merge, replace: id")] = None,
        doubtful: bool = False,
    ) -> str:
        """Draft a change to a topic's memory for a person to approve. Quote each one it touches."""
        from recollate.recall import tidy

        with calling(context) as (workspace, caller):
            draft = tidy_draft.Draft(
                action=action,
                memory=memory,
                why=why,
                quotes=quotes,
                old=old,
                new=new,
                survivor=survivor,
                doubtful=doubtful,
            )
            return tidy.suggest(workspace, caller, topic, draft)

    @server.prompt()
    def tidy_up() -> str:
        """Review the memory for outdated, contradicting and repeated notes, and draft fixes."""
        from recollate.recall import tidy

        return tidy.PROMPT

    return server
