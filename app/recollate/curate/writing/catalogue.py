"""The rows that follow from a file's text: search terms, links and pointers."""

from collections.abc import Collection, Iterable, Set
from typing import Any

from sqlalchemy import delete
from sqlmodel import Session, col

from recollate.curate.guard import Guard
from recollate.curate.writing.describe import Description, describe
from recollate.curate.writing.pointer_rows import store_paths, stored_paths
from recollate.files.links import loose_key
from recollate.store import search
from recollate.store.database import chunks, insert_rows, last_id
from recollate.store.memories import by_keys
from recollate.store.scanned import note_scan
from recollate.store.scopes import mark_stale
from recollate.store.tables import Link, PointerTarget, Source
from recollate.store.versions import version_data

_LONG_TEXT = 50_000  # characters; the old terms of such a one take much room


class Catalogue:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._entries: dict[int, tuple[Description, str]] = {}
        self._replaced: dict[int, Set[str] | None] = {}  # with its stored pointers, if known
        self._last_earlier_version = last_id(session, "version")

    def put(
        self,
        key: int,
        description: Description,
        author: str,
        *,
        is_new: bool,
        pointed_to: Set[str] | None = None,
    ) -> None:
        """`pointed_to` saves reading the pointers that are stored for it."""
        self._entries[key] = description, author
        if not is_new:
            self._replaced.setdefault(key, pointed_to)

    def flush(self) -> None:
        _remove(self._session, self._replaced, Link)
        texts: list[search.SearchText] = []
        links: list[dict[str, Any]] = []
        for key, (entry, author) in self._entries.items():
            name, description, kind = (entry.columns[c] for c in ("name", "description", "type"))
            texts.append(search.SearchText(key, name, description, kind, author, entry.body))
            links += (
                {"memory_key": key, "target": to, "is_wiki": is_wiki, "target_key": loose_key(to)}
                for to, is_wiki in entry.links
            )
        note_scan(self._session, self._last_earlier_version)
        search.index_texts(self._session, texts)
        is_urgent = any(
            len(text.body) > _LONG_TEXT and text.key in self._replaced for text in texts
        )
        search.merge_what_is_due(self._session, is_urgent=is_urgent)
        insert_rows(self._session, Link, links)
        store_paths(
            self._session,
            {key: entry.pointer_paths for key, (entry, _) in self._entries.items()},
            {
                key: stored_paths(self._session, key) if had is None else had
                for key, had in self._replaced.items()
            },
        )
        self._entries.clear()
        self._replaced.clear()


def may_hold(session: Session, values: Collection[str]) -> set[int]:
    """The keys of the files whose masked text may have any of `values` in it."""
    unsearched = {index.key for index in search.indexes_without_text(session)} if values else set()
    return unsearched | search.keys_holding(session, values)


def remove_from_catalogue(session: Session, keys: Collection[int]) -> None:
    _remove(session, keys, Link, PointerTarget)


def _remove(session: Session, keys: Collection[int], *tables: type[Link | PointerTarget]) -> None:
    for some in chunks(keys):
        search.unindex(session, some)
        for table in tables:
            session.connection().execute(delete(table).where(col(table.memory_key).in_(some)))


def describe_again(session: Session, guard: Guard, keys: Iterable[int]) -> None:
    """For files whose text is the same, when what counts as a secret has changed."""
    if not (memories := by_keys(session, list(keys)).values()):
        return
    catalogue = Catalogue(session)
    for memory in memories:
        data = version_data(session, memory.version_id)
        source = session.get_one(Source, memory.source_id)
        description = describe(data, memory.path, memory.is_index, source, guard)
        memory.sqlmodel_update(description.columns | {"problem": memory.problem})
        catalogue.put(memory.key, description, memory.author, is_new=False)
    catalogue.flush()
    mark_stale(session, {memory.scope_id for memory in memories})
