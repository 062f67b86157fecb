"""Signals that see through other words for one idea. Each is the same whichever comes first."""

import math
from collections import Counter
from collections.abc import Iterable

from recollate.suggest.likeness import Weights, dot
from recollate.suggest.pairs.ideas import Ideas, Mention, ideas_of
from recollate.suggest.pairs.statement import Statement

_BY_IDEA = 0.8  # against 1 for the very word
_ALIKE_ENOUGH = 0.25  # beyond it, more likeness says nothing of whether they are related


def idea_signals(first: Statement, second: Statement) -> dict[str, float]:
    a, b = ideas_of(first), ideas_of(second)
    shared = _roots(a.all) & _roots(b.all)
    # "Branch" may be git's and a bank's. The words that they do not share tell which.
    ours, theirs = ([m for m in each.all if m.root not in shared] for each in (a, b))
    alike = dot(_unit(_words_and_ideas(a.all)), _unit(_words_and_ideas(b.all)))
    headed = _roots(a.name + a.summary) & _roots(b.name + b.summary)
    keys = _own_keys(a, b), _own_keys(b, a)
    leads = sorted((_covered(a.lead, b.all), _covered(b.lead, a.all)))
    claims = a.summary + a.lead, b.summary + b.lead
    own_claims = ([m for m in each if m.root not in shared] for each in claims)
    agreed, disputed = _stances(*claims)
    own_agreed, own_disputed = _stances(*own_claims)
    counts = {
        "echoes": dot(_ideas(ours), _ideas(b.all)) + dot(_ideas(theirs), _ideas(a.all)),
        "shared below the summaries": len(shared - headed),
        "least unmatched": min(len(_unmatched(a.lead, b.all)), len(_unmatched(b.lead, a.all))),
        "agreed": agreed,
        "disputed": disputed,
        "agreed in other words": own_agreed,
        "disputed in other words": own_disputed,
        "disputed in summaries": _stances(a.summary, b.summary)[1],
        "ruled out": len(_ruled_out(a, b)) + len(_ruled_out(b, a)),
    }
    return {name: math.log1p(count) for name, count in counts.items()} | {
        "alike": alike,
        "alike enough": min(alike, _ALIKE_ENOUGH),
        "ideas alike": dot(_unit(_ideas(a.all)), _unit(_ideas(b.all))),
        "other words alike": dot(_unit(_ideas(ours)), _unit(_ideas(theirs))),
        "fields alike": dot(_fields(a.all), _fields(b.all)),
        "fields of other words alike": dot(_fields(ours), _fields(theirs)),
        "summaries covered": min(_covered(a.summary, b.all), _covered(b.summary, a.all)),
        "leads covered": leads[0],
        "lead covered": leads[1],
        "own keys": float(all(keys)),
        "no own key": float(not any(keys)),
        "own keys in names": bool(keys[0] & _roots(a.name)) + bool(keys[1] & _roots(b.name)),
    }


def _roots(mentions: Iterable[Mention]) -> set[str]:
    return {mention.root for mention in mentions}


def _ideas(mentions: list[Mention]) -> Weights:
    """A word of many senses counts less for each."""
    counts: dict[str, float] = {}
    for mention in mentions:
        for idea, _ in mention.senses:
            counts[idea] = counts.get(idea, 0) + len(mention.senses) ** -0.5
    return {idea: math.sqrt(count) for idea, count in counts.items()}


def _words_and_ideas(mentions: list[Mention]) -> Weights:
    counts = Counter(mention.root for mention in mentions)
    return {root: math.sqrt(count) for root, count in counts.items()} | _ideas(mentions)


def _fields(mentions: list[Mention]) -> Weights:
    distinct = {(mention.root, field) for mention in mentions for field, _ in mention.fields}
    return _unit(dict(Counter(field for _, field in distinct)))


def _unit(vector: Weights) -> Weights:
    length = math.hypot(*vector.values())
    return {key: value / length for key, value in vector.items()}


def _covered(mentions: list[Mention], other: list[Mention]) -> float:
    roots, ideas = _roots(other), _ideas(other)

    def share(mention: Mention) -> float:
        if mention.root in roots:
            return 1
        return _BY_IDEA if any(idea in ideas for idea, _ in mention.senses) else 0

    shares = {mention.root: share(mention) for mention in mentions}
    return sum(shares.values()) / max(len(shares), 1)


def _unmatched(mentions: list[Mention], other: list[Mention]) -> set[str]:
    senses = {sense for mention in other for sense in mention.senses}
    words = (m for m in mentions if not m.is_phrase and senses.isdisjoint(m.senses))
    return _roots(words) - _roots(other)


def _own_keys(note: Ideas, other: Ideas) -> set[str]:
    """What both its summary and its lead speak of, and the other note does not."""
    return _unmatched(note.summary, other.all) & _roots(note.lead)


def _stances(ours: list[Mention], theirs: list[Mention]) -> tuple[int, int]:
    """On how many ideas they agree, and disagree. "Never long" agrees with "short"."""
    sides: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for side, mentions in zip(sides, (ours, theirs), strict=True):
        for mention in mentions:
            for idea, is_opposite in mention.senses:
                side[idea] += 1 if is_opposite == mention.is_denied else -1
    products = [value * sides[1][idea] for idea, value in sides[0].items()]
    return sum(each > 0 for each in products), sum(each < 0 for each in products)


def _ruled_out(note: Ideas, other: Ideas) -> set[str]:
    """The words of its summary that it never denies, and that the other rules out."""
    wanted = _roots(note.summary) - _roots(m for m in note.all if m.is_denied)
    refused = _roots(m for m in other.summary + other.lead if m.is_ruled_out)
    return wanted & refused - _roots(m for m in other.summary if not m.is_denied)
