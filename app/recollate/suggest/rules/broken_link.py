"""A `[[link]]` that leads to no memory."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.document import Document
from recollate.files.lines import plain
from recollate.files.links import loose_key, replace_spans, wiki_links
from recollate.files.paths import stem_of
from recollate.store.tables import Json, Memory
from recollate.suggest.caches import text_cache
from recollate.suggest.fixes import own
from recollate.suggest.note import Note
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.wiki_links import WikiLinks

_LEAST_LIKENESS = 0.88
_AROUND = 160
# With loose links in so many memories, their writer links to skills and to notes yet to be written.
_HABIT = 3
_PROJECT_DOCUMENT = re.compile(r"[A-Z][A-Z_]++\.md")  # such as CLAUDE.md, which a reader finds
_NUMBER = re.compile(r"\d+")
_MOST_COMPARISONS = 200_000
_MOST_OF_ONE_FILE = 100  # the next show once these are mended

_Links = dict[str, list[Quote]]  # by target


class _Made(NamedTuple):
    links: _Links
    terms: tuple[bool, bool]
    faults: list[Fault]


def find(scope: ScopeView) -> Iterator[Fault]:
    if not (broken := scope.sifted(scope.all_files, _broken_in)):
        return
    names = scope.lasting(_Names)
    may_guess = sum(len(links) for _, links in broken) * names.count <= _MOST_COMPARISONS
    is_habit = len(broken) >= _HABIT
    last = scope.lasting(_last_made)
    for origin, links in broken:
        made = last.get(origin.key)
        if not (made and made.links is links and made.terms == (may_guess, is_habit)):
            faults = _faults(origin, links, names if may_guess else None, is_habit)
            made = last[origin.key] = _Made(links, (may_guess, is_habit), list(faults))
        yield from made.faults


def _last_made(_scope: ScopeView) -> dict[int, _Made]:
    """By memory key. Its `links` are the very same until it is edited."""
    return {}


def _faults(
    origin: Memory, links: _Links, names: "_Names | None", is_habit: bool
) -> Iterator[Fault]:
    for target, quotes in islice(links.items(), _MOST_OF_ONE_FILE):
        meant = names.likely_meant(target, origin) if names else None
        yield Fault(
            origin,
            [origin.path],
            f"“{origin.name}” links to [[{target}]], but no memory has that name.",
            [own(f"Link to {meant}" if meant else "Make it plain text")],
            {"target": target, "instead": meant},
            quotes,
            is_doubtful=not meant and (is_habit or bool(_PROJECT_DOCUMENT.fullmatch(target))),
        )


def _broken_in(scope: ScopeView, origin: Memory) -> _Links:
    targets = [target for target, leads_to in scope.lasting(WikiLinks).of(origin) if not leads_to]
    if not targets or origin.withheld:
        return {}
    if all(view.source.id != origin.source_id for view in scope.sources):
        return {}
    note = scope.lasting(_notes_by_key).get(origin.key)
    quotes = _quotes(origin, note.document if note else scope.document(origin))
    return {target: quotes.get(target, []) for target in targets}


def _notes_by_key(scope: ScopeView) -> dict[int, Note]:
    return {note.memory.key: note for note in scope.all_notes}


def _quotes(origin: Memory, document: Document) -> _Links:
    """The words around its first link."""
    text = plain(document.text)
    quotes: _Links = {}
    line, counted_to = 1, 0
    for link in wiki_links(text):
        line, counted_to = line + text.count("\n", counted_to, link.start), link.start
        before = text[max(link.start - _AROUND, 0) : link.start].rpartition("\n")[2]
        rest = text[link.start : link.end + _AROUND].partition("\n")[0]
        quotes.setdefault(link.target, [Quote(origin, before + rest, line, binds=False)])
    return quotes


def mend(_plan: Plan, step: Step, evidence: Json) -> None:
    document = step.document
    text, edits = document.text, []
    for link in wiki_links(text):
        if plain(link.target) != evidence["target"]:
            continue
        if evidence["instead"]:
            edits.append((link.target_span, evidence["instead"]))
        else:
            edits.append(((link.start, link.end), text[slice(*link.title_span)] or link.target))
    step.document = document.with_text(replace_spans(text, edits))


class _Names:
    def __init__(self, scope: ScopeView) -> None:
        shown = (m for m in scope.all_files if not (m.is_index or m.withheld))
        self._memories = {key: m for m in shown for key in (m.name_key, m.stem_key)}
        self.count = len(self._memories)

    def likely_meant(self, target: str, origin: Memory) -> str | None:
        """A misspelling, but never `phase-2` for `phase-3`."""
        key = loose_key(target)
        alike = _alike(key, self._by_numbers.get(_numbers_in(key), frozenset()))
        others = (each for each in map(self._memories.get, alike) if each and each is not origin)
        return next((stem_of(each.path) for each in others), None)

    @cached_property
    def _by_numbers(self) -> dict[tuple[str, ...], frozenset[str]]:
        ordered = sorted((_numbers_in(key), key) for key in self._memories)
        groups = groupby(ordered, itemgetter(0))
        return {numbers: frozenset(key for _, key in group) for numbers, group in groups}


def _numbers_in(key: str) -> tuple[str, ...]:
    return tuple(_NUMBER.findall(key))


@partial(text_cache, most=32)
def _alike(key: str, names: frozenset[str]) -> list[str]:
    return get_close_matches(key, names, cutoff=_LEAST_LIKENESS)


RULE = Rule("broken-link", "Broken link", 1, find, mend)
