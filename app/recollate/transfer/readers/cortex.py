"""Cortex: the memories in its SQLite database."""

from collections.abc import Iterator

from recollate.errors import Invalid
from recollate.files.document import Fields
from recollate.store.tables import ScopeKind, Status
from recollate.transfer.incoming import Finding, Incoming, Remark, ScopeHint, Unusable
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers.foreign_database import has_table, lacks_log, open_tables
from recollate.transfer.readers.foreign_record import Record, description_from, name_from
from recollate.transfer.readers.reader import Reader

_FILE = "memory.db"
_EXPECTED = (
    *("id", "content", "original_content", "tags", "domain", "directory_context", "created_at"),
    *("is_protected", "is_stale", "is_global"),
)
_LATER = ("superseded_by_id", "is_benchmark", "heat_base")
_FLAGGED = "Cortex flagged it as stale."


def _read(parcel: Parcel) -> Iterator[Finding]:
    with open_tables(parcel, _FILE, "memories") as tables:
        table = tables.get("memories")
        if table is None or "content" not in table.columns:
            raise Invalid(f"{parcel.name} has no table of memories, as Cortex writes it.")
        yield from map(Remark, filter(None, [table.lacking(_EXPECTED), lacks_log(parcel, _FILE)]))
        keys = table.records(("id", "created_at"), "") if "id" in table.columns else ()
        origins = {record.text("id"): _origin(record, record.date("created_at")) for record in keys}
        for record in table.records(_EXPECTED + _LATER, "memory"):
            if record.is_set("is_benchmark"):
                yield Remark("What its benchmarks stored is left out.")
            else:
                yield _memory(record, origins)
                yield from map(Remark, record.remarks)


def _origin(record: Record, created: float | None) -> str:
    """Every database counts from 1, so the time is part of it."""
    return f"cortex:{record.text('id') or record.text('content')}:{created}"


def _memory(record: Record, origins: dict[str, str]) -> Incoming | Unusable:
    # As a memory ages, Cortex shortens its content to a gist, and then to tags.
    text = record.text("original_content") or record.text("content")
    if not text:
        return Unusable(record.label, "It has no text.")
    project, path = record.text("domain"), record.text("directory_context")
    is_wide = record.is_set("is_global") or not (project or path)
    successor, created = record.text("superseded_by_id"), record.date("created_at")
    name, status = name_from(text), _status(record)
    return Incoming(
        _origin(record, created),
        name,
        Fields(name, description_from(text), None, text),
        ScopeHint() if is_wide else ScopeHint(ScopeKind.PROJECT, project, path),
        {"tags": ", ".join(record.items("tags")), "imported_from": "Cortex"},
        created=created,
        pinned=record.is_set("is_protected"),
        status=status,
        doubts=(_FLAGGED,) if status == Status.ARCHIVED else (),
        successor=origins.get(successor),
        is_origin_unique=created is not None,
        label=record.label,
    )


def _status(record: Record) -> Status:
    """Cortex recalls nothing stale. To forget also takes all its heat, which a check leaves."""
    is_stale, heat = record.is_set("is_stale"), record.number("heat_base") or 0
    if is_stale and heat <= 0:
        return Status.FORGOTTEN
    if record.text("superseded_by_id"):
        return Status.SUPERSEDED
    return Status.ARCHIVED if is_stale else Status.NORMAL


READER = Reader("cortex", "Cortex", lambda parcel: has_table(parcel, _FILE, "memories"), _read)
