"""Reading history: snapshots and changes."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from itertools import pairwise
from typing import Any, Literal

from sqlalchemy import and_, func
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from recollate.errors import NotFound
from recollate.files.encoding import NotText, decode
from recollate.store.sight import seeing_everything, shown_among_many
from recollate.store.tables import Change, Json, Memory, Status, Touch, Version
from recollate.store.versions import version_data, versions_data


class Operation(StrEnum):
    FOUND = "found"  # by a first index
    CREATE = "create"
    EDIT = "edit"
    RENAME = "rename"
    DELETE = "delete"
    RETURN = "return"
    BATCH = "batch"  # many of those five at once, from outside
    PIN = "pin"
    UNPIN = "unpin"
    FORGET = "forget"
    UNFORGET = "unforget"
    MOVE = "move"
    STATUS = "status"
    FEEDBACK = "feedback"
    RESTORE = "restore"
    REDACT = "redact"
    FIX = "fix"
    CORRECT = "correct"
    IMPORT = "import"
    REVERT = "revert"
    PURGE = "purge"
    UNTRACK = "untrack"


# These changed no file, so there is nothing to revert.
NOT_REVERTIBLE = (Operation.FOUND, Operation.PURGE, Operation.UNTRACK)
# These put back the very bytes that were there.
GOING_BACK = (Operation.REVERT, Operation.RESTORE, Operation.UNFORGET)


@dataclass(frozen=True)
class Snapshot:
    """All that a change can alter about one file. Its fields' names are stored, in `Touch`."""

    path: str
    source_id: int
    data: bytes | None = field(repr=False)  # its last text, also when the file is gone
    status: str = Status.NORMAL
    pinned: bool = False
    quiet: bool = False
    reasons: list[Json] = field(default_factory=list)
    retirement: Json | None = None

    @property
    def present(self) -> bool:
        return self.status == Status.NORMAL

    @property
    def on_disk(self) -> bytes | None:
        return self.data if self.present else None

    def state(self) -> Json:
        return {name: value for name, value in vars(self).items() if name != "data"}


@dataclass(frozen=True)
class ChangeFilter:
    memory_key: int | None = None
    scope_id: str | None = None
    author: str | None = None
    operation: str | None = None
    since: float | None = None
    until: float | None = None

    def conditions(self) -> list[Any]:
        touching = select(Touch.change_id)
        wanted: list[tuple[object, Any]] = [
            (self.author, Change.author == self.author),
            (self.operation, Change.operation == self.operation),
            (self.since, Change.time >= (self.since or 0)),
            (self.until, Change.time < (self.until or 0)),
            (
                self.memory_key,
                col(Change.id).in_(touching.where(Touch.memory_key == self.memory_key)),
            ),
            (self.scope_id, col(Change.id).in_(touching.where(Touch.scope_id == self.scope_id))),
        ]
        return [condition for value, condition in wanted if value is not None]


def date_of_text(session: Session, memory_key: int, digest: str) -> tuple[float, str] | None:
    """As a file was dated when it last held this text."""
    query = select(Version.dated).where(Version.memory_key == memory_key, Version.digest == digest)
    dated = session.exec(query.order_by(col(Version.id).desc()).limit(1)).first()
    return (dated[0], dated[1]) if dated else None


def text_problem(session: Session, memory: Memory) -> str | None:
    """Why the memory's recorded bytes are not text."""
    try:
        decode(version_data(session, memory.version_id) or b"")
    except NotText as error:
        return str(error)
    return None


def snapshot_of(session: Session, memory: Memory) -> Snapshot:
    data = version_data(session, memory.version_id)
    state = {
        each.name: getattr(memory, each.name) for each in fields(Snapshot) if each.name != "data"
    }
    return Snapshot(data=data, **state)


def snapshots_of(session: Session, touch: Touch) -> tuple[Snapshot | None, Snapshot]:
    data = versions_data(session, [touch.before_version, touch.after_version])
    before = touch.before and Snapshot(data=data.get(touch.before_version), **touch.before)
    return before or None, Snapshot(data=data.get(touch.after_version), **touch.after)


def get_change(session: Session, change_id: int) -> Change:
    change = session.get(Change, change_id) if 0 < change_id < 2**63 else None
    if change is None:
        raise NotFound(f"There is no change {change_id}. It may have been purged.")
    return change


def list_changes(
    session: Session, wanted: ChangeFilter, limit: int | None = None, before: int | None = None
) -> Sequence[Change]:
    """Newest first by id, which holds even when the clock jumps."""
    query = select(Change).where(*replace(wanted, scope_id=None).conditions())
    number = col(Change.id)
    if wanted.scope_id is not None:  # along the scope's index, and no further than the limit
        number = col(Touch.change_id)
        query = query.join(Touch).where(Touch.scope_id == wanted.scope_id).group_by(number)
    if before is not None:
        query = query.where(number < before)
    return session.exec(query.order_by(number.desc()).limit(limit)).all()


def touches_of(
    session: Session, change_id: int, limit: int | None = None
) -> Sequence[tuple[Touch, Memory]]:
    """Subjects first."""
    query = select(Touch, Memory).join(Memory).where(Touch.change_id == change_id)
    order = col(Touch.is_subject).desc(), col(Touch.memory_key)
    return session.exec(query.order_by(*order).limit(limit)).all()


def first_touches(
    session: Session, change_ids: Collection[int], limit: int
) -> dict[int, list[tuple[Touch, Memory]]]:
    """`touches_of` each of the changes."""
    change_id, key = col(Touch.change_id), col(Touch.memory_key)
    order = col(Touch.is_subject).desc(), key
    place = func.row_number().over(partition_by=change_id, order_by=order).label("place")
    placed = select(change_id, key, place).where(change_id.in_(change_ids)).subquery()
    is_it = (change_id == placed.c.change_id) & (key == placed.c.memory_key)
    query = select(Touch, Memory).join(Memory).join(placed, is_it).where(placed.c.place <= limit)
    found: dict[int, list[tuple[Touch, Memory]]] = {}
    for touch, memory in session.exec(query.order_by(placed.c.place)):
        found.setdefault(touch.change_id, []).append((touch, memory))
    return found


def touches_to(session: Session, memory_key: int) -> Sequence[Touch]:
    """Newest first."""
    query = select(Touch).where(Touch.memory_key == memory_key)
    return session.exec(query.order_by(col(Touch.change_id).desc())).all()


def recent_touches(session: Session, memory_key: int, limit: int) -> Sequence[tuple[Touch, Change]]:
    """Newest first."""
    query = select(Touch, Change).join(Change).where(Touch.memory_key == memory_key)
    return session.exec(query.order_by(col(Touch.change_id).desc()).limit(limit)).all()


def last_switched_on(
    session: Session, memory_key: int, flag: Literal["pinned", "quiet"]
) -> Touch | None:
    before, after = col(Touch.before), col(Touch.after)
    was_off = before["path"].as_string().is_not(None) & before[flag].as_boolean().is_not(True)
    query = select(Touch).where(Touch.memory_key == memory_key, was_off, after[flag].as_boolean())
    return session.exec(query.order_by(col(Touch.change_id).desc()).limit(1)).first()


def touches_within(
    session: Session, spans: Sequence[tuple[int, int, int]]
) -> Sequence[tuple[Touch, Change]]:
    """Oldest first. A span is a memory's key, and the ids of its first and last change."""
    table, (key, first, last) = _as_table(spans, 3)
    is_within = (col(Touch.memory_key) == key) & col(Touch.change_id).between(first, last)
    query = select(Touch, Change).select_from(table).join(Touch, is_within).join(Change)
    return session.exec(query.order_by(table.c.key, col(Touch.change_id))).all()


def touches_before(
    session: Session, moments: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Touch]:
    """For each memory's key and change's id, its last touch before that change, if any."""
    table, (key, change_id) = _as_table(moments, 2)
    other = aliased(Touch)
    last = select(func.max(other.change_id)).where(other.memory_key == key)
    last = last.where(other.change_id < change_id).correlate(table)
    is_it = (col(Touch.memory_key) == key) & (col(Touch.change_id) == last.scalar_subquery())
    query = select(table.c.key, Touch).select_from(table).join(Touch, is_it)
    return {moments[at]: touch for at, touch in session.exec(query)} if moments else {}


def _as_table(rows: Sequence[Sequence[float]], width: int) -> tuple[Any, list[Any]]:
    """With its columns. Its `key` is each row's place."""
    table = func.json_each(json.dumps(rows)).table_valued("key", "value")
    return table, [func.json_extract(table.c.value, f"$[{at}]") for at in range(width)]


def data_before(session: Session, memory_key: int, change_id: int) -> bytes | None:
    """A file's text just before a change, whether or not that touched it."""
    query = select(Touch).where(Touch.memory_key == memory_key, Touch.change_id < change_id)
    touch = session.exec(query.order_by(col(Touch.change_id).desc()).limit(1)).first()
    return snapshots_of(session, touch)[1].on_disk if touch else None


def promote_followers(session: Session, change_ids: Collection[int]) -> None:
    """In a change whose subject was purged, what only followed along is all there is."""
    for change_id in change_ids:
        touches = touches_of(session, change_id, limit=1)
        if touches and not touches[0][0].is_subject:
            for touch, _ in touches_of(session, change_id):
                touch.is_subject = True


def data_at_revision(session: Session, memory: Memory, revision: int) -> bytes | None:
    query = select(Touch.after_version).where(
        Touch.memory_key == memory.key, Touch.revision == revision
    )
    return version_data(session, session.exec(query.limit(1)).first())


def changes_between(session: Session, wanted: ChangeFilter, times: Sequence[float]) -> list[int]:
    """How many from each time until the next. A first index changes nothing, and does not count."""
    spans, (start, end) = _as_table(list(pairwise(times)), 2)
    fits = [col(Change.operation) != Operation.FOUND, *wanted.conditions()]
    shown = shown_among_many(session, since=times[0])
    # As a filter, so that SQLite goes by the index of times and by no other.
    count = select(func.count().filter(and_(*fits, shown))).select_from(Change)
    count = count.where(Change.time >= start, Change.time < end)
    with seeing_everything(session):
        query = select(count.scalar_subquery()).select_from(spans).order_by(spans.c.key)
        return list(session.exec(query))


def distinct_values(session: Session, column: Any) -> Sequence[str]:
    """It leaps from value to value in the column's index, where DISTINCT would read it all."""
    least = select(column.label("value")).order_by(column).limit(1)
    found = select(least.scalar_subquery().label("value")).cte(recursive=True)
    following = least.where(column > found.c.value).correlate(found).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    return session.exec(select(found.c.value).where(found.c.value.is_not(None))).all()
