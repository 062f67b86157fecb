"""Reading every touch before a purge takes the write lock, so that under it few are left."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Text, cast, func, or_
from sqlmodel import Session, col, select

from recollate.store.database import MOST_IN_A_QUERY, last_id
from recollate.store.tables import Touch


@dataclass(frozen=True)
class Shortlist:
    """The files that, up to `last_change`, had a note or one of `names`.

    By name, since a relocation rewrites the folder in old touches.
    """

    names: set[str]
    keys: set[int]
    last_change: int

    def narrowing(self, session: Session, paths: Collection[str] = ()) -> list[Any]:
        """Conditions that every touch meets which has a note, or left a file at one of `paths`."""
        since = select(Touch.memory_key).where(Touch.change_id > self.last_change)
        keys = self.keys.union(session.exec(since))
        is_of_use = _names(paths) <= self.names and len(keys) <= MOST_IN_A_QUERY
        return [col(Touch.memory_key).in_(keys)] if is_of_use else []


def make_shortlist(session: Session, paths: Collection[str]) -> Shortlist:
    # A search for the keys takes a fraction of the time that parsing does.
    both = func.coalesce(cast(Touch.before, Text), "") + cast(Touch.after, Text)
    has_note = or_(*(func.instr(both, key) > 0 for key in ('"note"', '"reason"')))
    keys = set(session.exec(select(Touch.memory_key).where(has_note)))
    path = col(Touch.after)["path"].as_string()
    for name in (names := _names(paths)):
        keys.update(session.exec(select(Touch.memory_key).where(func.instr(path, name) > 0)))
    return Shortlist(names, keys, last_id(session, "change"))


def _names(paths: Collection[str]) -> set[str]:
    return set(map(os.path.basename, paths))
