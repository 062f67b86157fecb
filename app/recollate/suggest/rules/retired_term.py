"""A word from the workspace's list of retired terms, used as if it still held."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from recollate.curate.preferences import RETIRED_TERMS, get_preference
from recollate.curate.retired_terms import RetiredTerm, parse_terms
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.store.tables import Json
from recollate.suggest import fixes
from recollate.suggest.caches import PerText
from recollate.suggest.note import Note
from recollate.suggest.originals import originals
from recollate.suggest.phrases import Phrase, quote_of
from recollate.suggest.remedies import replace_mentions
from recollate.suggest.rule import Fault, Quote, Rule, note_by_note
from recollate.suggest.scope_view import ScopeView

_KATAKANA, _HANGUL = r"[\u30a1-\u30fa\u30fc]", r"[\uac00-\ud7af]"
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LETTER = rf"[^\W{_UNSPACED}]"
# An address, or the target of a link, must stay as it is.
_IN_ADDRESS = re.compile(r"(?:://|\]\(|www\.)[^\s)]*+\Z|\[\[[^\]|\n]*+\Z")
_CORRECTION = re.compile(
    r"^[ \t>#*_\[!⚠\ufe0f-]*+(?:correct(?:ion|ed)\b|訂正|更正|정정).*+"
    r"(?:\n(?![ \t]*+(?:[#|]|[-*+] )).++)*+",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_READ = 200  # uses of one term in one text
_MOST_QUOTED = 3


def find(scope: ScopeView) -> list[Fault]:
    if not (written := get_preference(scope.session, RETIRED_TERMS)):
        return []
    return note_by_note(scope, scope.lasting(originals), _faults_of, written)


def _faults_of(_scope: ScopeView, note: Note, written: str) -> Iterator[Fault]:
    if note.is_log:
        return
    hook = note.pointer.hook if note.pointer else ""
    for term in dict.fromkeys([*_terms_in_note(note, written), *_terms_in(hook, written)]):
        if fault := _fault(note, term, hook):
            yield fault


def mend(plan: Plan, step: Step, evidence: Json) -> None:
    term = RetiredTerm(evidence["term"], evidence["new"])
    new = {spelling: _in_case_of(spelling, term) for spelling in evidence["spellings"]}
    replace_mentions(plan, step, lambda text: _uses(text, term), new)


def _fault(note: Note, term: RetiredTerm, hook: str) -> Fault | None:
    memory, text = note.memory, note.told
    if any(_pattern(term.old).search(each[0]) for each in _CORRECTION.finditer(text)):
        return None
    uses, in_hook = (list(_uses(each, term)) for each in (text, hook))
    if not (uses or in_hook):
        return None
    quotes = [quote_of(note, each) for each in uses[:_MOST_QUOTED]]
    if in_hook and note.index and note.pointer:
        quotes.append(Quote(note.index, hook, note.pointer.first + 1, "Its hook"))
    offered = [
        fixes.open_correct(memory, term.old, term.new),
        fixes.open_editor(quotes[0].memory, quotes[0].line),
    ]
    if term.new:
        spellings = sorted({each.words for each in uses + in_hook})
        offered.insert(0, fixes.own(f"Change it to {term.new}", new=term.new, spellings=spellings))
    return Fault(
        memory,
        list(dict.fromkeys([quotes[0].memory.path, memory.path])),
        f"“{memory.name}” says “{term.old}”, which is retired"
        + (f" in favour of “{term.new}”." if term.new else "."),
        offered,
        {"term": term.old},
        quotes,
    )


def _uses(text: str, term: RetiredTerm) -> Iterator[Phrase]:
    """A sentence that has the new word too sets the two apart, and knows of the change."""
    for match in islice(_pattern(term.old).finditer(text), _MOST_READ):
        phrase = Phrase(text, *match.span())
        if phrase.is_struck or _IN_ADDRESS.search(phrase.before):
            continue
        outside = phrase.sentence if term.old.lower() in term.new.lower() else phrase.around
        if not (phrase.is_of_the_past or (term.new and _pattern(term.new).search(outside))):
            yield phrase


def _terms_in(text: str, written: str) -> tuple[RetiredTerm, ...]:
    lower = " ".join(text.lower().split())
    return tuple(term for key, term in _terms(written) if key in lower) if lower else ()


_terms_in_note = PerText(_terms_in)


@lru_cache(maxsize=4)
def _terms(written: str) -> list[tuple[str, RetiredTerm]]:
    return [(term.old.lower(), term) for term in parse_terms(written)]


@lru_cache(maxsize=1024)
def _pattern(term: str) -> re.Pattern[str]:
    """Whole words. Han has no mark of a word's end, and a Korean word takes particles after it."""

    def script_of(character: str, *scripts: str) -> str:
        return next((script for script in scripts if re.match(script, character)), "(?!)")

    first = script_of(term[0], _LETTER, _KATAKANA, _HANGUL)
    last = script_of(term[-1], _LETTER, _KATAKANA)
    words = r"\s+".join(map(re.escape, term.split()))
    return re.compile(rf"(?<!{first}){words}(?!{last})", re.IGNORECASE)


def _in_case_of(spelling: str, term: RetiredTerm) -> str:
    """A word that starts a sentence keeps its capital."""
    has_capital = spelling[0].isupper() and term.old[0].islower() and term.new.islower()
    return term.new[0].upper() + term.new[1:] if has_capital else term.new


RULE = Rule("retired-term", "Retired term", 3, find, mend)
