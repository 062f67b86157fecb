"""A large scope's files, of which a run builds only those whose rows differ from the last run's."""

import marshal

from sqlmodel import Session

from recollate.store.database import plain_rows
from recollate.store.memories import by_keys
from recollate.store.tables import Memory
from recollate.suggest.caches import text_cache

WORTH_KEEPING = 1_000  # files
_ROWS = "SELECT key, * FROM memory WHERE scope_id = ? AND status = 'normal'"


def kept_files(session: Session, scope_id: str) -> dict[int, Memory]:
    """By key, with no regard to sight. Runs share them, so they are only to be read."""
    rows, kept = plain_rows(session, _ROWS, scope_id), _by_row(scope_id)
    marks = [hash(marshal.dumps(row, 2)) for row in rows]  # later versions vary for equal rows
    known = list(map(kept.get, marks))
    missing = [row[0] for row, memory in zip(rows, known, strict=True) if memory is None]
    loaded = by_keys(session, missing)
    files = {row[0]: memory or loaded[row[0]] for row, memory in zip(rows, known, strict=True)}
    kept.clear()
    kept.update(zip(marks, files.values(), strict=True))
    return files


@text_cache
def _by_row(scope_id: str) -> dict[int, Memory]:
    """The key is a hash of every column, so nothing here can be out of date."""
    return {}
