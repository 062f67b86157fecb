"""What an agent's hooks ask for: the index at a start, and a checkpoint before a compaction."""

from contextlib import suppress

from recollate.curate.workspace import Workspace
from recollate.recall.caller import Caller, Reception, SwitchedOff
from recollate.recall.index import build_index
from recollate.recall.look_up import reaching


def start_text(workspace: Workspace, kind: str, cwd: str, limit_bytes: int | None) -> str:
    """Empty while the switch is off."""
    reception = Reception(workspace)
    try:
        caller = reception.in_folder(kind, kind, cwd)
    except SwitchedOff:
        return ""
    return index_text(reception.local_view(), caller, limit_bytes)


def before_compaction(workspace: Workspace, kind: str, cwd: str) -> None:
    reception = Reception(workspace)
    with suppress(SwitchedOff):
        mark_compaction(reception.local_view(), reception.in_folder(kind, kind, cwd))


def index_text(workspace: Workspace, caller: Caller, limit_bytes: int | None) -> str:
    with reaching(workspace, caller) as reach:
        return build_index(reach, limit_bytes=limit_bytes).text


def mark_compaction(workspace: Workspace, caller: Caller) -> None:
    from recollate.recall import checkpoints  # with the write path, which a start does without

    checkpoints.save(workspace, caller, "Before a compaction", automatic=True)
