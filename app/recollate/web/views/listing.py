"""The list of memories, as the address asks for it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Query
from markupsafe import Markup
from sqlmodel import Session, col, select

from recollate import limits
from recollate.files.diff import Piece
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.standing import Standing
from recollate.store import memories, tallies
from recollate.store.memories import MemoryFilter, Order, Shelf
from recollate.store.scopes import find_scope, scope_title
from recollate.store.search import Hits, search_memories
from recollate.store.snippet import Highlighter
from recollate.store.tables import Memory, Scope, Source
from recollate.store.versions import versions_data
from recollate.suggest.listing import flagged_among
from recollate.web.address import url
from recollate.web.forms import OptionalNumber, rows_to_show
from recollate.web.views.scope_menu import scope_options

PAGE = 50
_LONGEST_DESCRIPTION = 300


@dataclass(frozen=True)
class ListQuery:
    q: str = ""
    scope: str = ""
    shelf: Shelf = Shelf.ALL
    type: str = ""
    source: str = ""
    status: Standing | None = None
    sort: Order | None = None
    quick: bool = False  # search only names, descriptions, types and authors
    offset: Annotated[int, Query(ge=0, le=limits.LARGEST_NUMBER)] = 0
    rows: OptionalNumber = None

    def string(self, **changes: object) -> str:
        """The filters as a query string, with its `?`."""
        shelf = None if self.shelf == Shelf.ALL else self.shelf
        names = {"q": self.q, "scope": self.scope, "shelf": shelf, "type": self.type}
        chosen = {
            **names,
            "source": self.source,
            "status": self.status,
            "sort": self.sort,
            **changes,
        }
        encoded = urlencode({name: value for name, value in chosen.items() if value})
        return f"?{encoded}" if encoded else ""


Asked = Annotated[ListQuery, Depends()]


@dataclass(frozen=True)
class Row:
    memory: Memory
    scope: str
    source: str
    name: list[Piece]
    description: list[Piece]
    snippet: list[Piece]
    is_flagged: bool


@dataclass(frozen=True)
class Listing:
    query: ListQuery
    rows: list[Row]
    more: str | None  # the address of the next page
    holds_only_some: bool
    total: int | None  # not counted for a search
    withheld: int


@dataclass(frozen=True)
class Choices:
    scope_options: Markup
    types: Sequence[str]
    sources: Sequence[str]


def resolved(session: Session, query: ListQuery) -> ListQuery:
    """An address may name a scope as a command would."""
    return replace(query, scope=find_scope(session, query.scope).id) if query.scope else query


def listing(session: Session, query: ListQuery) -> Listing:
    wanted = MemoryFilter(
        query.shelf, query.scope or None, query.type or None, query.source or None, query.status
    )
    count = rows_to_show(query.rows, PAGE)
    hits = _find(session, query, wanted, count + 1)
    # The text may yet hold all the words, so a quick search never settles for some.
    shown = [] if query.quick and hits.matched == "some" else hits.memories[:count]
    has_more = len(hits.memories) > count and bool(shown)
    more = query.string(offset=query.offset + count, quick=int(query.quick))
    return Listing(
        query=query,
        rows=_rows(session, shown, Highlighter(hits.words), bool(hits.words) and not query.quick),
        more=url(f"/memories/rows{more}") if has_more else None,
        holds_only_some=hits.matched == "some" and bool(shown),
        total=None if hits.words else tallies.count_listed(session, wanted),
        withheld=tallies.count_withheld(session, wanted.scope_id),
    )


def choices(session: Session, query: ListQuery) -> Choices:
    here = tallies.types_and_labels(session, MemoryFilter(query.shelf, query.scope or None))
    return Choices(
        scope_options=scope_options(session, query.scope, tallies.counts_by_scope(session)),
        types=sorted({query.type, *(type_ for type_, _ in here)} - {""}),
        sources=sorted({query.source, *(label for _, label in here)} - {""}),
    )


def _find(session: Session, query: ListQuery, wanted: MemoryFilter, limit: int) -> Hits:
    if not query.q.strip():
        listed = memories.list_memories(session, wanted, query.sort, limit, query.offset)
        return Hits(list(listed), "all", [])
    return search_memories(
        session,
        query.q,
        wanted,
        bodies=not query.quick,
        order=query.sort,
        limit=limit,
        offset=query.offset,
    )


def _rows(
    session: Session, shown: Sequence[Memory], highlighter: Highlighter, with_snippets: bool
) -> list[Row]:
    source_ids = {memory.source_id for memory in shown}
    places = select(Source, Scope).join(Scope).where(col(Source.id).in_(source_ids))
    homes = {
        source.id: (_where(source, scope), source.label) for source, scope in session.exec(places)
    }
    flagged = flagged_among(session, [memory.key for memory in shown])
    versions = [memory.version_id for memory in shown if with_snippets and not memory.withheld]
    texts = versions_data(session, versions) if versions else {}
    return [
        Row(
            memory,
            *homes[memory.source_id],
            name=highlighter.pieces(memory.name[:_LONGEST_DESCRIPTION]),
            description=highlighter.pieces(memory.description[:_LONGEST_DESCRIPTION]),
            snippet=highlighter.snippet(Document(text_of(texts.get(memory.version_id)), "").body),
            is_flagged=memory.key in flagged,
        )
        for memory in shown
    ]


def _where(source: Source, scope: Scope) -> str:
    """With the worktree, where another has its own copy of the same file."""
    if source.boundary in (None, scope.path):
        return scope_title(scope)
    return f"{os.path.basename(source.boundary or '')} ({scope_title(scope)})"
