"""Who a client was found to be, kept from one call to the next."""

import json
import time
from collections.abc import Sequence
from typing import Any

from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.store.database import plain_rows
from recollate.store.settings import COUNTERS
from recollate.store.tables import Source

_OURS = "IN (SELECT value FROM json_each(?))"
_OF_ALL = (
    "SELECT * FROM person",
    f"SELECT * FROM setting WHERE name NOT IN {COUNTERS}",
    "SELECT (SELECT count(*) FROM scope), (SELECT count(*) FROM alias)",
)
_OF_ITS_SCOPES = (
    f"SELECT * FROM scope WHERE id {_OURS}",
    f"SELECT * FROM alias WHERE scope_id {_OURS}",
    f"SELECT * FROM source WHERE scope_id {_OURS}",
)


class Acquaintance:
    """A client's sources, and the rows by which it was identified. No save alters those."""

    def __init__(self, workspace: Workspace, scope_ids: Sequence[str], until: float) -> None:
        self._workspace = workspace
        self._scope_ids = json.dumps(scope_ids)
        self._until = until
        self._mark: object = None
        with workspace.reading() as session:
            query = select(Source).where(col(Source.scope_id).in_(scope_ids), Source.tracked)
            self.sources = session.exec(query.order_by(col(Source.id))).all()
            self._grounds = self._read_grounds(session)

    def still_holds(self) -> bool:
        if time.monotonic() > self._until:
            return False
        if (mark := self._workspace.commit_mark()) != self._mark:
            with self._workspace.reading() as session:
                if self._read_grounds(session) != self._grounds:
                    return False
            self._mark = mark
        return True

    def _read_grounds(self, session: Session) -> list[list[Any]]:
        return [
            *(plain_rows(session, query) for query in _OF_ALL),
            *(plain_rows(session, query, self._scope_ids) for query in _OF_ITS_SCOPES),
        ]
