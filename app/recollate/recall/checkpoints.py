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
    if label and not automatic:
        caller = with_project(workspace, caller)  # or every project's agents would see the label
    scope_id = caller.project.id if caller.project else None
    checkpoint = save_checkpoint(
        workspace, caller.author, label, automatic=automatic, scope_id=scope_id
    )
    return f"Saved checkpoint {checkpoint.id}. A person can restore the memory to this point."


def listing(workspace: Workspace, caller: Caller) -> str:
    with workspace.reading() as session:
        mask = workspace.guard(session).masked
        in_view = seen_from(caller.project.id if caller.project else None)
        lines = [
            f"- {each.id} ({day(each.time)}, by {word(each.author)}): "
            + rest_of_line(mask(each.label))
            for each in list_checkpoints(session, in_view, limit=_MOST_LISTED)
        ]
    return (
        "\n".join(["Checkpoints, newest first:", *lines])
        if lines
        else "There is no checkpoint yet."
    )
