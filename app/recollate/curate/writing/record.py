"""Entering changes in the history and the search index, in the caller's transaction."""

from collections.abc import Mapping
from typing import Any

from sqlmodel import Session

from recollate.agents.registry import DIALECTS
from recollate.curate.authors import Author
from recollate.curate.guard import Guard
from recollate.curate.known_secrets import distinctive_values
from recollate.curate.writing.catalogue import Catalogue, describe_again, may_hold
from recollate.curate.writing.describe import Description, describe
from recollate.curate.writing.pointer_rows import in_mind, keep_in_mind
from recollate.curate.writing.step import Step
from recollate.curate.writing.waiting import Entry, note_changes
from recollate.files.disk import digest
from recollate.files.encoding import text_of
from recollate.secrets.scan import scan
from recollate.store.database import insert_row, insert_rows, last_id
from recollate.store.scopes import SourceCache, mark_stale, mark_touched
from recollate.store.settings import announce
from recollate.store.tables import Change, Memory, Source, Touch, Version
from recollate.store.versions import packed_after

Row = dict[str, Any]

_UNRANKED: Row = {"uses": 0, "ranked_uses": 0, "liked": 0, "disliked": 0}
_UNRANKED |= {"last_used": None, "confirmed": None}


class Recorder:
    """Collects steps, and stores them together on `flush`."""

    def __init__(
        self,
        session: Session,
        guard: Guard,
        first_revision: int = 1,
        sources: Mapping[int, Source] | None = None,
    ) -> None:
        """`sources` are those that the caller has read already."""
        self._first_revision = first_revision
        self._session = session
        self._guard = guard
        self._catalogue = Catalogue(session)
        self._last_ids = {table: last_id(session, table) for table in ("memory", "version")}
        self._rows: dict[Any, list[Row]] = {Memory: [], Version: [], Touch: []}
        self._entries: list[Entry] = []
        self._new_secrets: dict[str, str] = {}
        self._sources = SourceCache(session, sources)
        self._left_scopes: set[str] = set()

    def open(
        self, operation: str, author: Author, time: float, reason: str = "", **more: Any
    ) -> Change:
        """What it returns is only to be read."""
        change = Change(
            time=time,
            operation=operation,
            author=author.name,
            person_id=author.person_id,
            token_id=author.token_id,
            reason=reason,
            **more,
        )
        self._session.flush()
        change.id = insert_row(self._session, change)
        return change

    def add(self, change: Change, step: Step, author: str | None = None) -> None:
        """`author` is the text's, where that is not the change's."""
        memory, before, after = step.memory, step.before, step.after
        step.key = memory.key if memory else self._next_id("memory")
        earlier_version = memory.version_id if memory else None
        source = self._sources[after.source_id]
        description = step.description or describe(
            after.data, after.path, step.is_index, source, self._guard
        )
        columns = {**description.columns, **self._placement(step), "changed": change.time}
        columns["revision"] = self._revision_after(step)
        columns["problem"] = step.problem or columns["problem"]
        is_rewritten = before is None or before.data != after.data
        if before is None or (is_rewritten and (step.is_subject or step.is_index)):
            columns["author"] = author or change.author
            columns["updated"], columns["updated_from"] = _date(step, description, change.time)
        if is_rewritten:
            now = (vars(memory) if memory else {}) | columns
            columns |= self._new_version(step, description, [now["updated"], now["updated_from"]])
        pointed_to = in_mind(memory) if memory else None
        if memory is None:
            fixed = {"key": step.key, "id": step.new_id, "is_index": step.is_index}
            self._rows[Memory].append(_UNRANKED | columns | fixed | {"born": columns["updated"]})
        else:
            memory.sqlmodel_update(columns)
            keep_in_mind(memory, after.data, description.pointer_paths)
        text_author = columns.get("author") or (memory.author if memory else "")
        self._catalogue.put(
            step.key, description, text_author, is_new=memory is None, pointed_to=pointed_to
        )
        self._rows[Touch].append(
            {
                "change_id": change.id,
                "memory_key": step.key,
                "scope_id": columns["scope_id"],
                "is_subject": step.is_subject,
                "revision": columns["revision"],
                "before": before and before.state(),
                "after": after.state(),
                "before_version": earlier_version,
                "after_version": columns.get("version_id", earlier_version),
            }
        )
        self._entries.append(Entry(change, step))
        if before and before.source_id != after.source_id:
            self._left_scopes.add(self._sources[before.source_id].scope_id)

    def flush(self) -> None:
        if not self._rows[Touch]:
            return
        self._session.flush()
        for table, rows in self._rows.items():
            insert_rows(self._session, table, rows)
            rows.clear()
        self._catalogue.flush()
        note_changes(self._session, self._entries)
        self._entries.clear()
        self._guard.known |= self._new_secrets
        if self._new_secrets:
            describe_again(self._session, self._guard, may_hold(self._session, self._new_secrets))
        self._new_secrets.clear()
        mark_touched(self._session, {source.scope_id for source in self._sources.values()})
        if self._left_scopes:  # the history files a move under the new scope only
            mark_stale(self._session, self._left_scopes)
            self._left_scopes.clear()
        announce(self._session)

    def _revision_after(self, step: Step) -> int:
        if step.memory is None:
            return self._first_revision
        return step.memory.revision + 1 if _is_revision(step) else step.memory.revision

    def _placement(self, step: Step) -> Row:
        after, found = step.after, step.found
        source = self._sources[after.source_id]
        columns = {
            **after.state(),
            "scope_id": source.scope_id,
            "signature": found.signature if found else "",
            "real_path": found.real_path if found else after.path,
        }
        if step.memory is None or step.remains or after.present:
            columns["remains"] = step.remains
        if not (step.memory and step.memory.last_used):
            columns["last_used"] = 0 if DIALECTS[source.dialect].counts_uses else None
        return columns

    def _new_version(self, step: Step, description: Description, dated: list[Any]) -> Row:
        data = step.after.data
        if data is None:
            return {"version_id": None, "digest": None}
        values = {finding.value for finding in description.scanned}
        if values and step.before:
            values -= {finding.value for finding in scan(text_of(step.before.data))}
        for value, kind in distinctive_values(description.scanned).items():
            if value not in self._guard.known:
                self._new_secrets[value] = kind
        version = {
            "id": self._next_id("version"),
            "memory_key": step.key,
            "digest": digest(data),
            **packed_after(self._session, step.memory.version_id if step.memory else None, data),
            "secret": bool(values),
            "dated": dated,
        }
        self._rows[Version].append(version)
        return {"version_id": version["id"], "digest": version["digest"]}

    def _next_id(self, table: str) -> int:
        self._last_ids[table] += 1
        return self._last_ids[table]


def _is_revision(step: Step) -> bool:
    """A pin is not one: it must not turn an open draft into a conflict."""
    before, after = step.before, step.after
    return before is None or any(
        getattr(before, name) != getattr(after, name) for name in ("data", "path", "status")
    )


def _date(step: Step, description: Description, time: float) -> tuple[float, str]:
    """A frontmatter date counts only if it came with this text."""
    stated = description.columns["stated_date"]
    if stated is not None and (step.memory is None or stated != step.memory.stated_date):
        return stated, "frontmatter"
    return step.dated or (time, "history")
