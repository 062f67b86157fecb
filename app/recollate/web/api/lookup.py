"""From what a request names to the id that an action takes."""

from recollate.curate.workspace import Workspace
from recollate.store.memories import find_memory
from recollate.store.scopes import find_scope


def memory_id(workspace: Workspace, reference: str, *, gone_first: bool = False) -> str:
    with workspace.reading() as session:
        return find_memory(session, reference, gone_first=gone_first).id


def scope_id(workspace: Workspace, reference: str) -> str:
    with workspace.reading() as session:
        return find_scope(session, reference).id
