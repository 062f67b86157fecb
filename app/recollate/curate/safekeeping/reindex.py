"""Making the search index anew, from the texts that the history holds."""

from sqlmodel import select

from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.workspace import Workspace
from recollate.curate.writing.catalogue import describe_again
from recollate.store.search import clear_index
from recollate.store.settings import announce
from recollate.store.tables import Memory

_BATCH_FILES = 1_000


def reindex(workspace: Workspace) -> int:
    """How many files it holds."""
    if workspace.file.mend(thorough=True, with_index=True):
        catch_up(workspace)
    with workspace.whole.writing() as session:
        keys = session.exec(select(Memory.key)).all()
        clear_index(session)
        for start in range(0, len(keys), _BATCH_FILES):
            describe_again(session, workspace.guard(session), keys[start : start + _BATCH_FILES])
        announce(session)
    return len(keys)
