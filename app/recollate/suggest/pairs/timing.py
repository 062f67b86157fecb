"""Whether two notes that conflict look like a change over time, by when each was true."""

import re
from contextlib import suppress
from dataclasses import dataclass

from recollate.files.dates import parse_date
from recollate.store.ranking import DAY
from recollate.suggest.note import Note
from recollate.suggest.pairs.lexicon import CHANGE

_APART = 7 * DAY  # notes written closer together were believed at one time
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_FULL = (
    r"\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.]\d{4}"
    rf"|{_DAY} {_MONTH},? \d{{4}}|{_MONTH} {_DAY},? \d{{4}}"
)
_DATE = rf"(?:(?P<full>{_FULL})|(?:(?P<month>{_MONTH}) )?(?P<year>(?:19|20)\d\d)\b)"
_SINCE = r"since|as of|as from|from|starting|effective|in|until|seit|desde|depuis"
# A date with no such word may be the very value in dispute, as a launch's is.
_WHEN = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?P<word>{_SINCE}) {_DATE}",
        rf"(?P<word>^|\(|\b(?:decided|changed|moved|switched|confirmed) (?:on )?){_DATE}(?=[:).,])",
    )
]
# It tells when a claim held, and is no part of the claim.
LEADING_DATE = re.compile(
    rf"^(?:since|as of|as from|starting|effective) {_DATE}[,:]?", re.IGNORECASE
)
_PAST = re.compile(r"\b(?:used to|formerly|previously|back then|originally)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Dating:
    time: float | None  # when it was true
    is_stated: bool  # else that is only when it was written


@dataclass(frozen=True)
class Timeline:
    older: Note
    newer: Note
    is_change: bool
    ground: str  # a clause


def dating_of(note: Note, claim: str) -> Dating:
    if note.memory.valid_from:
        return Dating(note.memory.valid_from, True)
    for found in filter(None, (pattern.search(claim) for pattern in _WHEN)):
        with suppress(ValueError):
            time = parse_date(found["full"] or f"1 {found['month'] or 'jan'} {found['year']}")
            return Dating(time - DAY if found["word"].lower() == "until" else time, True)
    return Dating(note.memory.updated if note.is_dated else None, False)


def timeline_of(a: Note, ours: str, b: Note, theirs: str) -> Timeline:
    """`ours` and `theirs` are what each claims."""
    first, second = dating_of(a, ours), dating_of(b, theirs)
    gap = (second.time or b.when) - (first.time or a.when)
    older, newer = (a, b) if gap >= 0 else (b, a)
    are_dated = first.time is not None and second.time is not None
    if first.is_stated and second.is_stated:
        is_change = abs(gap) >= DAY
        ground = "they were true at different times" if is_change else "both date from one day"
        return Timeline(older, newer, is_change, ground)
    if lateness := _lateness(theirs) - _lateness(ours):
        older, newer = (a, b) if lateness > 0 else (b, a)
        return Timeline(older, newer, True, "the wording tells of a change")
    if not are_dated:
        return Timeline(older, newer, False, "only the files' times say which came later")
    if abs(gap) < _APART:
        return Timeline(older, newer, False, "they date from the same week")
    return Timeline(older, newer, True, f"they are {round(abs(gap) / DAY):,} days apart")


def _lateness(claim: str) -> int:
    if CHANGE.search(claim):
        return 1
    return -1 if _PAST.search(claim) else 0
