"""A `[[link]]` that leads to no memory."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial

from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.document import Document
from recollate.files.lines import plain
from recollate.files.links import loose_key, replace_spans, wiki_links
from recollate.files.paths import stem_of
from recollate.store.tables import Json, Memory
from recollate.suggest.caches import text_cache
from recollate.suggest.fixes import own
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView

_LEAST_LIKENESS = 0.88
_AROUND = 160
# With loose links in so many memories, their writer links to skills and to notes yet to be written.
_HABIT = 3
_PROJECT_DOCUMENT = re.compile(r"[A-Z][A-Z_]++\.md")  # such as CLAUDE.md, which a reader finds
_MOST_COMPARISONS = 200_000
_MOST_OF_ONE_FILE = 100  # the next show once these are mended


def find(scope: ScopeView) -> Iterator[Fault]:
    readable = {view.source.id for view in scope.sources}
    broken = [
        (origin, target)
        for origin, target, leads_to in scope.wiki_links
        if leads_to is None and not origin.withheld and origin.source_id in readable
    ]
    if not broken:
        return
    shown = [m for m in scope.files.values() if not (m.is_index or m.withheld)]
    names = {key: memory for memory in shown for key in (memory.name_key, memory.stem_key)}
    keys = frozenset(names)
    may_guess = len(broken) * len(names) <= _MOST_COMPARISONS
    read = {note.memory.key: note.document for note in scope.all_notes}
    quotes: dict[int, dict[str, list[Quote]]] = {}
    is_habit = len({origin.key for origin, _ in broken}) >= _HABIT
    reported: Counter[int] = Counter()
    for origin, target in broken:
        reported[origin.key] += 1
        if reported[origin.key] > _MOST_OF_ONE_FILE:
            continue
        if origin.key not in quotes:
            quotes[origin.key] = _quotes(origin, read.get(origin.key) or scope.document(origin))
        meant = _likely_meant(target, names, keys, origin) if may_guess else None
        yield Fault(
            origin,
            [origin.path],
            f"“{origin.name}” links to [[{target}]], but no memory has that name.",
            [own(f"Link to {meant}" if meant else "Make it plain text")],
            {"target": target, "instead": meant},
            quotes[origin.key].get(target, []),
            is_doubtful=not meant and (is_habit or bool(_PROJECT_DOCUMENT.fullmatch(target))),
        )


def _quotes(origin: Memory, document: Document) -> dict[str, list[Quote]]:
    """By target, the words around its first link."""
    text = plain(document.text)
    quotes: dict[str, list[Quote]] = {}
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


def _likely_meant(
    target: str, names: dict[str, Memory], keys: frozenset[str], origin: Memory
) -> str | None:
    """A misspelling, but never `phase-2` for `phase-3`."""
    key = loose_key(target)
    for match in _alike(key, keys):
        if names[match] is not origin and re.findall(r"\d+", match) == re.findall(r"\d+", key):
            return stem_of(names[match].path)
    return None


@partial(text_cache, most=32)
def _alike(key: str, names: frozenset[str]) -> list[str]:
    return get_close_matches(key, names, cutoff=_LEAST_LIKENESS)


RULE = Rule("broken-link", "Broken link", 1, find, mend)
