"""A deadline that has passed, or a passing state that is kept as if it were a standing rule."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from recollate.agents.tool_index import day
from recollate.curate.line_checks import line_digest
from recollate.suggest import fixes
from recollate.suggest.ageing.claims import Claim, claims_in
from recollate.suggest.ageing.days import NamedDay, full_dates
from recollate.suggest.ageing.vouching import checks_in
from recollate.suggest.caches import PerText, sparse_text_cache
from recollate.suggest.note import Note
from recollate.suggest.originals import originals
from recollate.suggest.phrases import Phrase, quote_of
from recollate.suggest.rule import Fault, Rule, note_by_note
from recollate.suggest.scope_view import ScopeView

_SHORT_NOTE = 1_200  # characters: such a note is about one thing
_OPENING = 400
_MOST_QUOTED = 3
_LONGEST_LINE = 5_000
_claims_in = PerText(sparse_text_cache(claims_in))


@dataclass(frozen=True)
class _Lapse:
    phrase: Phrase
    why: str
    is_sure: bool


def find(scope: ScopeView) -> list[Fault]:
    return note_by_note(scope, scope.lasting(originals), _faults_of, _date(time.time()))


def _faults_of(scope: ScopeView, note: Note, today: date) -> Iterator[Fault]:
    if note.is_log or not (claims := _claims_in(note)):
        return
    text = note.told
    own_date = _own_date(note, text, today)
    lapses, running = [], set()
    for claim in claims:
        phrase = Phrase(text, claim.start, claim.end)
        stamps = [d for d in full_dates(f"{phrase.heading} {phrase.around}") if d <= today]
        written = max(stamps, default=own_date)
        until = claim.until
        last = (
            until.seen_from(written)
            if isinstance(until, NamedDay)
            else written + timedelta(days=until - 1)
        )
        if last >= today:
            running.add(phrase.sentence)
        elif not _is_vouched_for(scope, note, phrase, last):
            lapses.append(_lapse(note, claim, phrase, written, last))
    # One that was put off names both days.
    if lapses := [each for each in lapses if each.phrase.sentence not in running]:
        yield _fault(note, [e for e in lapses if e.is_sure] or lapses, is_over=not running)


def _own_date(note: Note, text: str, today: date) -> date:
    """A copy or a clone makes a file's time later than its words, and never earlier."""
    if note.is_dated:
        return _date(note.when)
    saved = _date(note.memory.updated)
    return max((each for each in full_dates(text) if each <= min(saved, today)), default=saved)


def _is_stated(note: Note) -> bool:
    return note.memory.updated_from == "frontmatter"


def _lapse(note: Note, claim: Claim, phrase: Phrase, written: date, last: date) -> _Lapse:
    words = " ".join(phrase.words.replace("*", "").replace("`", "").split())
    if isinstance(claim.until, NamedDay):
        # Whoever wrote it after that day was telling of the past.
        was_known = last < written and (_is_stated(note) or claim.until.year is None)
        why = f"says “{words}”, and {last} has passed"
        return _Lapse(phrase, why, claim.is_clear and not was_known)
    why = f"says “{words}”, but dates from {written}, and agents still read it as now"
    is_standing = note.dialect.is_instructions or note.dialect.holds_many_facts
    return _Lapse(phrase, why, claim.is_clear and (is_standing or _is_its_point(note, phrase)))


def _is_its_point(note: Note, phrase: Phrase) -> bool:
    opening = len(note.document.description) + _OPENING
    return len(phrase.text) <= _SHORT_NOTE or phrase.start < opening


def _is_vouched_for(scope: ScopeView, note: Note, phrase: Phrase, last: date) -> bool:
    """A person has found the note, or that line, still true since."""
    text, start = phrase.text, phrase.start
    head = text[max(0, start - _LONGEST_LINE) : start].rpartition("\n")[2]
    line = head + text[start : start + _LONGEST_LINE].partition("\n")[0]
    checked = scope.once(checks_in).get((note.memory.key, line_digest(line)), 0)
    return _date(max(checked, note.memory.confirmed or 0)) > last


def _fault(note: Note, lapses: list[_Lapse], *, is_over: bool) -> Fault:
    memory, first = note.memory, lapses[0]
    quotes = [quote_of(note, each.phrase) for each in lapses[:_MOST_QUOTED]]
    offered = [fixes.open_editor(memory, quotes[0].line)]
    if note.can_retire and not note.dialect.is_instructions:
        archive = fixes.archive(memory, f"It {first.why}.")
        # Where the rest of the note still holds, the sentence is better taken out.
        offered.insert(0 if is_over and _is_its_point(note, first.phrase) else 1, archive)
    return Fault(
        memory,
        [memory.path],
        f"“{memory.name}” {first.why}.",
        offered,
        {"words": sorted({" ".join(each.phrase.words.lower().split()) for each in lapses})},
        quotes,
        is_doubtful=not first.is_sure,
    )


def _date(seconds: float) -> date:
    return date.fromisoformat(day(seconds))


RULE = Rule("expired", "Expired", 3, find)
