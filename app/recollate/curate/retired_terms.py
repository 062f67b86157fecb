"""The workspace's list of words that memory should no longer use."""

import re
from dataclasses import dataclass

from recollate.errors import Invalid, TooLarge

MOST_TERMS = 500
LONGEST_TERM = 100
# A comma within double quotes belongs to the term.
_ENTRY = re.compile(r'(?:"[^"\n]*"|[^\n,\uff0c、])+')
_SIGN = re.compile(r'"[^"]*"|(=>|->|[=\uff1d→])')


@dataclass(frozen=True)
class RetiredTerm:
    old: str
    new: str  # empty when nothing takes its place


def parse_terms(written: str) -> list[RetiredTerm]:
    """`old = new`, or just `old`, one a line or with commas between."""
    entries = [entry.strip() for entry in _ENTRY.findall(written) if entry.strip()]
    if len(entries) > MOST_TERMS:
        raise TooLarge(f"The list has {len(entries):,} terms; the limit is {MOST_TERMS}.")
    terms: dict[str, RetiredTerm] = {}
    for term in map(_term, entries):
        if terms.setdefault(term.old.lower(), term).new != term.new:
            raise Invalid(f"“{term.old}” is listed twice, with different replacements. Keep one.")
    for term in terms.values():
        if term.new.lower() in terms:
            raise Invalid(f"“{term.new}” cannot replace “{term.old}”: the list retires it too.")
    return list(terms.values())


def _term(entry: str) -> RetiredTerm:
    signs = [match for match in _SIGN.finditer(entry) if match[1]]
    shown = f"“{entry[:LONGEST_TERM]}”"
    if len(signs) > 1:
        raise Invalid(f"{shown} has more than one “=”. Put a comma or a new line between terms.")
    sides = (entry[: signs[0].start()], entry[signs[0].end() :]) if signs else (entry, "")
    old, new = (" ".join(side.strip().strip('"`“”').split()) for side in sides)
    if not any(map(str.isalnum, old)):
        raise Invalid(f"{shown} names no word to retire. Write it as: old = new.")
    if max(len(old), len(new)) > LONGEST_TERM:
        raise TooLarge(f"{shown} is too long: a term has at most {LONGEST_TERM} characters.")
    return RetiredTerm(old, new)
