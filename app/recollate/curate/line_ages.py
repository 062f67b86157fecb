"""Since when each line of a file has stood as it does."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from sqlmodel import Session

from recollate.curate.line_checks import line_digest
from recollate.files.encoding import text_of
from recollate.files.git import checkout_of
from recollate.files.git_past import blame, head_of
from recollate.files.lines import plain
from recollate.store import history
from recollate.store.history import Operation
from recollate.store.ranking import DAY
from recollate.store.tables import Memory
from recollate.store.versions import version_data

_MOST_CHANGES = 300
_MOST_BYTES = 16 * 1024 * 1024


class Witness(StrEnum):
    HISTORY = "history"
    BLAME = "git blame"
    FILE = "the file's date"


@dataclass(frozen=True)
class Age:
    since: float
    witness: Witness
    may_be_older: bool = False


def line_ages(session: Session, memory: Memory, digests: Collection[str]) -> dict[str, Age]:
    """Our history dates the lines that it saw come, and git those that were there before."""
    ages = _from_history(session, memory, set(digests))
    for digest, blamed in _from_git(memory.real_path).items():
        if ours := ages.get(digest):
            # What a pull or a branch brings is new only to us.
            is_older = blamed.since < ours.since - DAY
            is_surer = ours.may_be_older and not blamed.may_be_older
            ages[digest] = blamed if is_older or is_surer else ours
    return ages


def _from_history(session: Session, memory: Memory, unsettled: set[str]) -> dict[str, Age]:
    ages: dict[str, Age] = {}
    oldest = Age(memory.updated, Witness.FILE, may_be_older=True)
    version_id, room, is_first = None, _MOST_BYTES, True
    digest_of = cache(line_digest)  # versions share most of their lines
    for touch, change in history.recent_touches(session, memory.key, _MOST_CHANGES):
        if touch.after_version is None or room < 0 or not unsettled:
            break
        if touch.after_version != version_id:
            version_id = touch.after_version
            data = version_data(session, version_id) or b""
            room -= len(data)
            gone = unsettled - set(map(digest_of, plain(text_of(data)).split("\n")))
            # A line that even today's version lacks is masked, and older than we can tell.
            ages |= dict.fromkeys(gone, Age(oldest.since, oldest.witness, may_be_older=is_first))
            unsettled -= gone
            is_first = False
        is_brought = change.operation == Operation.IMPORT and touch.before is None
        if change.operation == Operation.FOUND or is_brought:
            oldest = Age(min(memory.born, change.time), Witness.FILE, may_be_older=True)
        else:
            is_made = change.operation in (Operation.CREATE, Operation.BATCH) and not touch.before
            oldest = Age(change.time, Witness.HISTORY, not is_made)
    return ages | dict.fromkeys(unsettled, oldest)


def _from_git(path: str) -> dict[str, Age]:
    checkout = checkout_of(os.path.dirname(path))
    if checkout is None or (head := head_of(checkout)) is None:
        return {}
    lines = sorted(blame(head, os.path.relpath(path, head.root)), key=lambda line: line.time)
    return {line_digest(e.text): Age(e.time, Witness.BLAME, e.may_be_older) for e in lines}
