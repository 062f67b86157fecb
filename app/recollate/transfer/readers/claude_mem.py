"""claude-mem: the observations in its SQLite database."""

from collections.abc import Iterator

from recollate import limits
from recollate.errors import Invalid
from recollate.files.document import Fields, one_line
from recollate.store.tables import ScopeKind
from recollate.transfer.incoming import Finding, Incoming, Remark, ScopeHint, Unusable
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers.foreign_database import has_table, lacks_log, open_tables
from recollate.transfer.readers.foreign_record import Record, description_from, name_from
from recollate.transfer.readers.reader import Reader

_FILE = "claude-mem.db"
_TEXTS = ("title", "subtitle", "narrative", "text", "facts")
_EXPECTED = (
    *_TEXTS,
    *("id", "project", "type", "concepts", "files_read", "files_modified", "created_at"),
)
_LISTS = {"files_read": "Files read", "files_modified": "Files changed"}


def _read(parcel: Parcel) -> Iterator[Finding]:
    with open_tables(parcel, _FILE, "observations", "session_summaries") as tables:
        table = tables.get("observations")
        if table is None or table.columns.isdisjoint(_TEXTS):
            raise Invalid(f"{parcel.name} has no table of observations, as claude-mem writes it.")
        yield from map(Remark, filter(None, [table.lacking(_EXPECTED), lacks_log(parcel, _FILE)]))
        if (summaries := tables.get("session_summaries")) and summaries.has_rows():
            yield Remark("Its summaries of sessions are left out: they are logs, not memories.")
        for record in table.records((*_EXPECTED, "merged_into_project"), "observation"):
            yield _observation(record)
            yield from map(Remark, record.remarks)


def _observation(record: Record) -> Incoming | Unusable:
    title, subtitle = one_line(record.text("title")), one_line(record.text("subtitle"))
    facts = "\n".join(f"- {one_line(fact)}" for fact in record.items("facts"))
    parts = [part for part in (record.text("narrative"), record.text("text"), facts) if part]
    if not (parts or title or subtitle):
        return Unusable(record.label, "It has no text.")
    name = title if 0 < len(title) <= limits.NAME_CHARACTERS else ""
    description = subtitle if len(subtitle) <= limits.DESCRIPTION_CHARACTERS else ""
    # What is too long for its field is kept in the text.
    parts = [each for each in (title, subtitle) if each not in ("", name, description)] + parts
    opening = parts[0] if parts else subtitle or title
    parts = list(dict.fromkeys(parts)) or [opening]
    for key, heading in _LISTS.items():
        if paths := record.items(key):
            parts.append(f"{heading}: {', '.join(f'`{path}`' for path in paths)}")
    name, created = name or name_from(opening), record.date("created_at")
    description = description or description_from(opening)
    project = record.text("merged_into_project") or record.text("project")
    return Incoming(
        # Every database counts from 1, so the time is part of the origin.
        f"claude-mem:{record.text('id') or opening}:{created}",
        name,
        Fields(name, description, record.text("type").lower(), "\n\n".join(parts)),
        ScopeHint(ScopeKind.PROJECT, project) if project else ScopeHint(),
        {"tags": ", ".join(record.items("concepts")), "imported_from": "claude-mem"},
        created=created,
        is_origin_unique=created is not None,
        is_sensitive=record.text("type").lower() == "sensitive",
        label=record.label,
    )


READER = Reader("claude-mem", "claude-mem", lambda p: has_table(p, _FILE, "observations"), _read)
