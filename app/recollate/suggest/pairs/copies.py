"""Telling by words alone that two texts are one, or cannot be."""

from recollate.curate.vocabulary import PLAIN
from recollate.suggest.caches import text_cache
from recollate.suggest.pairs.clashes import clash_between
from recollate.suggest.pairs.entries import FEWEST_TERMS, Entry, in_order
from recollate.suggest.pairs.groups import Groups
from recollate.suggest.pairs.lexicon import CHANGE, CIRCUMSTANCES, RIVALS, terms_of
from recollate.suggest.pairs.signals import differ_in
from recollate.suggest.pairs.statement import Sentence, Statement, Terms, is_number
from recollate.suggest.scope_view import ScopeView

_LOOSE = terms_of(" ".join(PLAIN)) | PLAIN
_NARROWING = terms_of("or only except unless wrong outdated obsolete correction")
_LEAST_SHARED = 0.7
_LEAST_SHARED_SENTENCES = 0.8
_LONGEST_RETOLD = 3_000  # characters; a longer note holds more than one thing
_MOST_SHARED_PHRASES = 0.3
_SERIES = 5  # texts that differ only in their numbers


@text_cache
def is_near_copy(a: Statement, b: Statement) -> bool:
    """One may say a little more, but never something else."""
    if not (a.is_read_whole and b.is_read_whole and a.sentences and b.sentences):
        return False
    if _is_one_rule(a, b):
        return True
    fewer, more = sorted((_body_terms(a), _body_terms(b)), key=len)
    if not fewer <= more or len(fewer) < max(FEWEST_TERMS, _LEAST_SHARED * len(more)):
        return False
    if cannot_be_one(a, b) or is_of_another(a, b) or (a.code - b.code and b.code - a.code):
        return False
    if a.is_brief and b.is_brief:
        is_narrowed = any(is_telling(term) for term in more - fewer)
        return not is_narrowed and _denied(a) & fewer == _denied(b) & fewer and _in_order(a, b)
    ours, theirs = ({(s.terms, s.denied) for s in each.sentences} for each in (a, b))
    return len(ours & theirs) >= _LEAST_SHARED_SENTENCES * max(len(ours), len(theirs))


def _is_one_rule(a: Statement, b: Statement) -> bool:
    """The same claim, for which each gives reasons of its own."""
    if not (a.is_brief and b.is_brief and a.is_lead_and_reasons and b.is_lead_and_reasons):
        return False
    ours, theirs = ([(s.terms, s.denied) for s in each.claims[1:]] for each in (a, b))
    is_whole = sum(len(terms) for terms, _ in ours) > FEWEST_TERMS
    return ours == theirs and is_whole and not (cannot_be_one(a, b) or is_of_another(a, b))


def is_retold(a: Statement, b: Statement) -> bool:
    """Whether two long notes that are much alike read as one thing, written down twice.

    Notes made from one pattern, or one from the other, share their phrases. What differs in those
    is the point of them.
    """
    shorter, longer = sorted((len(a.body), len(b.body)))
    if a.is_brief or b.is_brief or longer > min(_LONGEST_RETOLD, 2 * shorter):
        return False
    ours, theirs = (set(zip(w, w[1:], w[2:], strict=False)) for w in (a.words, b.words))
    if len(ours & theirs) > _MOST_SHARED_PHRASES * min(len(ours), len(theirs)):
        return False
    headings = [frozenset((*each.named, *each.claims[0].terms)) for each in (a, b)]
    own = (headings[0] - set(b.words) | headings[1] - set(a.words)) - RIVALS.keys()
    if any(map(is_telling, own)) or differ_in(RIVALS, *headings):
        return False
    if (a.claims[0].denied ^ b.claims[0].denied) & headings[0] & headings[1]:
        return False
    is_later = bool(CHANGE.search(a.gist)) != bool(CHANGE.search(b.gist))
    return not (is_later or cannot_be_one(a, b) or is_of_another(a, b))


@text_cache
def cannot_be_one(a: Statement, b: Statement) -> bool:
    return clash_between(a, b) is not None


def series_in(scope: ScopeView) -> list[list[Entry]]:
    """Notes written to one pattern, such as one for each run. They do not contradict each other."""
    return sorted(scope.lasting(_by_pattern).results(), key=lambda members: members[0].place)


def _by_pattern(scope: ScopeView) -> Groups[list[Entry]]:
    def pattern_of(entry: Entry, said: Statement) -> list[int]:
        return [said.pattern] if entry.is_own and entry.is_one_fact and said.is_read_whole else []

    return Groups(
        scope, pattern_of, lambda _, held: in_order(held) if len(held) >= _SERIES else None
    )


def is_telling(term: str) -> bool:
    """Whether a text that adds it says something else."""
    return is_number(term) or term in RIVALS or term in CIRCUMSTANCES or term in _NARROWING


def weighty(sentence: Sentence) -> Terms:
    return frozenset(sentence.terms) - _LOOSE


def _body_terms(statement: Statement) -> Terms:
    return frozenset(term for each in statement.sentences for term in each.terms) - _LOOSE


def _denied(statement: Statement) -> Terms:
    return frozenset(term for each in statement.sentences for term in each.denied)


def is_of_another(a: Statement, b: Statement) -> bool:
    """As one body under "Orders API" and under "Billing API"."""
    ours, theirs = weighty(a.claims[0]), weighty(b.claims[0])
    own = ours - set(b.words), theirs - set(a.words)
    is_one_word = all(len(each) == 1 and not is_number(min(each)) for each in own)
    return is_one_word and bool(ours & theirs)


def _in_order(a: Statement, b: Statement) -> bool:
    """Order tells: "tabs over spaces" has the words of "spaces over tabs"."""
    orders = {frozenset(each.terms): each.terms for each in a.sentences}
    return all(orders.get(frozenset(each.terms), each.terms) == each.terms for each in b.sentences)
