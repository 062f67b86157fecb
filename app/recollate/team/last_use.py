"""When a token or a sign-in was last used, to the minute."""

import time
from contextlib import suppress

from sqlalchemy import update
from sqlmodel import col

from recollate.curate.workspace import Workspace
from recollate.errors import Unavailable
from recollate.store.tables import SignIn
from recollate.store.team_tables import Token

_GRAIN_SECONDS = 60


def note_use(workspace: Workspace, used: Token | SignIn) -> None:
    """Left to a later request if someone is writing: a read must not wait for this."""
    now, table = time.time(), type(used)
    if used.last_used is not None and abs(now - used.last_used) < _GRAIN_SECONDS:
        return
    with suppress(Unavailable), workspace.locked(wait=False), workspace.writing() as session:
        session.connection().execute(
            update(table).where(col(table.digest) == used.digest).values(last_used=now)
        )
