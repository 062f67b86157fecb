"""`memory_checkpoint`. Restoring is for people."""

from recollate.agents.tool_index import day, rest_of_line, word
from recollate.curate.checkpoint import save_checkpoint
from recollate.curate.workspace import Workspace
from recollate.recall.caller import Caller, with_project
from recollate.recall.draft import check_text
from recollate.store.checkpoints import list_checkpoints, seen_from

_MOST_LISTED = 20


def save(
    workspace: Workspace, caller: Caller, label: str | None, *, automatic: bool = False
) -> str:
    check_text(label or "")
    if label and not (automatic or caller.remote):
        caller = with_project(workspace, caller)  # or every project's agents would see the label
    scope_id = _home_of_label(caller)
    checkpoint = save_checkpoint(
        workspace, caller.author, label, automatic=automatic, scope_id=scope_id
    )
    return f"Saved checkpoint {checkpoint.id}. A person can restore the memory to this point."


def _home_of_label(caller: Caller) -> str | None:
    """None shows it to every agent."""
    if caller.project:
        return caller.project.id
    return caller.user_wide.id if caller.team_wide or caller.remote else None


def listing(workspace: Workspace, caller: Caller) -> str:
    with workspace.reading() as session:
        mask = workspace.guard(session).masked
        in_view = seen_from(_home_of_label(caller))
        lines = [
            f"- {each.id} ({day(each.time)}, by {word(each.author)}): "
            + rest_of_line(mask(each.label))
            for each in list_checkpoints(session, in_view, limit=_MOST_LISTED)
        ]
    if not lines:
        return "There is no checkpoint yet."
    return "\n".join(["Checkpoints, newest first:", *lines])
