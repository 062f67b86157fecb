"""One memory, as the detail shows it."""

import os
from dataclasses import dataclass

from markupsafe import Markup
from sqlmodel import Session

from recollate.agents.dialect import INDEX_NAME, Dialect
from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard, Sighting
from recollate.curate.line_checks import has_line_ages
from recollate.curate.reading import masked_document
from recollate.curate.secrecy import has_secret_past
from recollate.curate.shown_pointer import ShownPointer, pointer_to
from recollate.files.lines import plain
from recollate.files.links import file_links, wiki_links
from recollate.files.paths import is_markdown, resolve_link
from recollate.store import history, links, memories
from recollate.store.history import ChangeFilter
from recollate.store.tables import Memory, Scope, Source, Status
from recollate.store.versions import version_data
from recollate.suggest.listing import SuggestionFilter, list_suggestions
from recollate.web import markdown
from recollate.web.address import url
from recollate.web.views.change import ChangeView, change_views
from recollate.web.views.review_card import MemoryReview, memory_review
from recollate.web.views.standing import StandingView, standing
from recollate.web.views.suggestions import Card, cards

HISTORY_PAGE = 10
_MOST_SUGGESTIONS = 5
_MOST_LINKS = 10_000
_DATED_BY = {
    "frontmatter": "its frontmatter",
    "history": "its history",
    "git": "git",
    "file": "the file's time",
}


@dataclass(frozen=True)
class History:
    memory: Memory
    changes: list[ChangeView]
    has_older: bool


@dataclass(frozen=True)
class Detail:
    memory: Memory
    scope: Scope
    source: Source
    dialect: Dialect
    is_present: bool
    dated_by: str
    second_paths: list[str]
    pointer: ShownPointer | None
    has_index: bool
    raw: str | None
    html: Markup | None
    sightings: list[Sighting]
    has_secret_past: bool
    suggestions: list[Card]
    backlinks: list[Memory]
    standing: StandingView
    review: MemoryReview
    history: History

    @property
    def has_line_ages(self) -> bool:
        return has_line_ages(self.memory, self.dialect)


def detail(session: Session, guard: Guard, memory: Memory, *, raw: bool, changes: int) -> Detail:
    source, raw = session.get_one(Source, memory.source_id), raw or not is_markdown(memory.path)
    document = masked_document(session, guard, memory)
    is_present = memory.status == Status.NORMAL
    is_memory = is_present and not memory.is_index
    origins = {o.key: o for o, _ in links.inbound_links(session, memory)} if is_memory else {}
    own_index = memories.index_at(session, os.path.join(source.path, INDEX_NAME))
    data = version_data(session, memory.version_id) if memory.withheld else None
    pending = list_suggestions(session, SuggestionFilter(memory_key=memory.key), _MOST_SUGGESTIONS)
    return Detail(
        memory=memory,
        scope=session.get_one(Scope, memory.scope_id),
        source=source,
        dialect=DIALECTS[source.dialect],
        is_present=is_present,
        dated_by=_DATED_BY[memory.updated_from],
        second_paths=memories.paths_of(session, memory)[1:] if is_present else [],
        pointer=pointer_to(session, guard, memory) if is_memory else None,
        has_index=own_index is not None and own_index.status == Status.NORMAL,
        raw=plain(document.text) if raw else None,
        html=None if raw else _rendered(session, memory, document.body),
        sightings=guard.sightings(data),
        has_secret_past=has_secret_past(session, guard, memory),
        suggestions=cards(session, guard, pending),
        backlinks=[o for o in origins.values() if not o.withheld and o.key != memory.key],
        standing=standing(session, guard, memory),
        review=memory_review(session, guard, memory),
        history=history_page(session, guard, memory, changes),
    )


def history_page(
    session: Session, guard: Guard, memory: Memory, count: int, before: int | None = None
) -> History:
    changes = history.list_changes(session, ChangeFilter(memory.key), count + 1, before)
    views = change_views(session, guard, changes[:count], only=memory)
    return History(memory, views, len(changes) > count)


def _rendered(session: Session, memory: Memory, body: str) -> Markup:
    targets = [link.target for link in wiki_links(body)[:_MOST_LINKS]]
    resolver = links.Resolver(links.reachable(session, memory.scope_id, targets))

    def by_name(name: str) -> str | None:
        return _address(resolver.resolve(memory, name))

    def path_of(target: str) -> str:
        return plain(resolve_link(os.path.dirname(memory.path), target))

    paths = {path_of(link.target) for link in file_links(body)[:_MOST_LINKS]}
    linked = memories.present_among(session, paths)

    def by_path(target: str) -> str | None:
        if (path := path_of(target)) in paths:
            return _address(linked.get(path))
        # As for a link by reference, which only the renderer knows.
        return _address(memories.present_at(session, path)) if is_markdown(path) else None

    return markdown.render(body, by_name, by_path)


def _address(memory: Memory | None) -> str | None:
    return url(f"/memories/{memory.id}") if memory else None
