"""From what a command or a request names to the id that an action takes."""

from recollate.curate.new import homes
from recollate.curate.workspace import Workspace
from recollate.errors import Ambiguous, NotFound
from recollate.store.memories import find_memory
from recollate.store.scopes import find_scope


def memory_id(workspace: Workspace, reference: str, *, gone_first: bool = False) -> str:
    with workspace.reading() as session:
        return find_memory(session, reference, gone_first=gone_first).id


def scope_id(workspace: Workspace, reference: str) -> str:
    with workspace.reading() as session:
        return find_scope(session, reference).id


def destination(workspace: Workspace, scope: str, source: str | None) -> tuple[str, int | None]:
    """The scope's id, and that of its source with this label or path."""
    with workspace.reading() as session:
        found = find_scope(session, scope).id
        if source is None:
            return found, None
        choices = homes(session, found)
    matches = [s for s in choices if source.casefold() == s.label.casefold() or source == s.path]
    if not matches:
        labels = ", ".join(f"“{choice.label}”" for choice in choices)
        raise NotFound(f"The scope “{scope}” has no source “{source}”. It has {labels}.")
    if len(matches) > 1:
        paths = ", ".join(match.path for match in matches)
        raise Ambiguous(f"Several sources are called “{source}”. Give a path: {paths}.")
    return found, matches[0].id
