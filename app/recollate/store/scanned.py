"""Which recorded texts today's secret scan has been through, so that none is scanned twice."""

import json
from collections.abc import Sequence
from functools import partial

from sqlmodel import Session

from recollate.secrets.edition import scan_edition
from recollate.store.database import plain_rows
from recollate.store.headlines import Listable
from recollate.store.search_words import as_written
from recollate.store.settings import get_setting, put_setting
from recollate.store.unchanged import kept_until_a_write

_SCANNED = "scanned"  # the scan's edition, and the last version that was recorded before it came
_BODIES = "SELECT rowid, body FROM search WHERE rowid IN (SELECT value FROM json_each(?))"


def note_scan(session: Session, last_earlier_version: int) -> None:
    """For whoever enters texts in the search index, be it an older Recollate that still runs."""
    if get_setting(session, _SCANNED, [None])[0] != scan_edition():
        put_setting(session, _SCANNED, [scan_edition(), last_earlier_version])


def scanned_bodies(session: Session, memories: Sequence[Listable]) -> dict[int, str]:
    """By key, the masked bodies that the search index can give. Others must be read and masked."""
    read = partial(get_setting, session, _SCANNED, [None, 0])
    edition, last_earlier = kept_until_a_write(session, _SCANNED, read)
    if edition != scan_edition():
        return {}
    keys = [each.key for each in memories if (each.version_id or 0) > last_earlier]
    bodies = plain_rows(session, _BODIES, json.dumps(keys))
    return {key: as_written(body) for key, body in bodies}
