"""Whether what was handed in is restored, or imported."""

from recollate.curate.authors import Author
from recollate.curate.workspace import Workspace
from recollate.transfer.importing import Import
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers import own_export
from recollate.transfer.readers.registry import reader_for
from recollate.transfer.restore.restoring import Restore, is_backup, why_not_restored

_NOT_FOR_SCRIPTS = "A backup's history is restored only by the command, or from the import page."


def job_for(
    workspace: Workspace,
    author: Author,
    parcel: Parcel,
    format_key: str | None = None,
    scope: str | None = None,
    *,
    with_sensitive: bool = False,
    may_restore: bool = True,
) -> Import | Restore:
    """A restore adds people and false alarms, which no script may."""
    if scope or reader_for(parcel, format_key) is not own_export.READER or not is_backup(parcel):
        return Import(workspace, parcel, format_key, scope, with_sensitive=with_sensitive)
    why_not = why_not_restored(workspace, parcel) if may_restore else _NOT_FOR_SCRIPTS
    if why_not is None:
        return Restore(workspace, author, parcel)
    job = Import(workspace, parcel, format_key)
    job.haul.warnings.insert(0, why_not)
    return job
