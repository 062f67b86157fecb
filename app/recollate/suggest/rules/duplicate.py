"""The same fact again. However many notes hold it, they are one suggestion."""

import hashlib
from collections.abc import Iterator

from recollate.suggest import fixes
from recollate.suggest.clusters import clusters
from recollate.suggest.note import Note
from recollate.suggest.pairs.copies import is_of_another, is_retold, series_in, weighty
from recollate.suggest.pairs.entries import Entries, in_order, statement_of
from recollate.suggest.pairs.reach import can_replace, reaches_readers_of
from recollate.suggest.pairs.related import Related, related_in
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView

_POSSIBLE, _POSSIBLE_BESIDE_A_LIKELIER = 0.27, 0.6
_LIKELY = 0.9
# Long notes are judged by two cosines: of their texts, and of their names and summaries.
_LONG_SURE = 0.5, 0.6
_LONG_POSSIBLE = (0.4, 0.4), (0.5, 0.15), (0.65, 0)
_SAID_ALREADY = 0.6  # of a sentence's terms
_MOST_ADDED = 40  # sentences


def find(scope: ScopeView) -> Iterator[Fault]:
    related = scope.once(related_in)
    paired = (entry for pair in related for entry in (pair.a, pair.b))
    entries = in_order((*scope.lasting(Entries).of_several, *paired))
    sure = clusters(entries, ((p.a, p.b) for p in related if _is_sure(p)))
    for cluster in sure:
        if len(notes := [note for entry in cluster for note in entry.notes]) > 1:
            yield from _faults(scope, notes, is_sure=True)
    # What is only likely is said of each sure cluster's first, so that it hides nothing sure.
    first = {entry: cluster[0] for cluster in sure for entry in cluster}
    possible = list(filter(_is_possible, related))
    links = ((first[pair.a], first[pair.b]) for pair in possible if pair.odds.duplicate >= _LIKELY)
    likely = clusters([each[0] for each in sure], links)
    # Weaker links stay pairs: a chain of them would join notes that have nothing in common.
    leader = {entry: cluster[0] for cluster in likely for entry in cluster}
    twos = {
        frozenset((leader[a], leader[b])): [a, b]
        for a, b in ((first[pair.a], first[pair.b]) for pair in possible)
        if leader[a] is not leader[b]
    }
    for cluster in (*likely, *twos.values(), *scope.once(series_in)):
        if len(cluster) > 1:
            yield from _faults(scope, [entry.note for entry in cluster], is_sure=False)


def _is_sure(pair: Related) -> bool:
    if pair.is_copy or (pair.is_clear and pair.odds.duplicate > pair.odds.conflict):
        return True
    is_alike = pair.is_closest and _are_alike(pair, *_LONG_SURE)
    return is_alike and is_retold(pair.a.statement, pair.b.statement)


def _are_alike(pair: Related, texts: float, headings: float) -> bool:
    return pair.cosine >= texts and pair.cosine_of_headings >= headings


def _is_possible(pair: Related) -> bool:
    odds = pair.odds
    if not pair.is_brief:
        return odds.duplicate > 0 and any(_are_alike(pair, *least) for least in _LONG_POSSIBLE)
    least = _POSSIBLE if pair.is_likeliest else _POSSIBLE_BESIDE_A_LIKELIER
    return odds.duplicate >= least and odds.duplicate >= odds.conflict


def _faults(scope: ScopeView, notes: list[Note], *, is_sure: bool) -> Iterator[Fault]:
    notes = sorted(notes, key=lambda note: _claim_to_stay(scope, note))
    survivor = notes[0]
    # Those of the user-wide scope are its own business.
    others = [note for note in notes[1:] if note.memory.scope_id == scope.scope.id]
    own = [note for note in (survivor, *others) if note.memory.scope_id == scope.scope.id]
    if not others:
        return
    going = [note for note in others if can_replace(scope, survivor, note)]
    covered = [note for note in going if reaches_readers_of(scope, survivor, note)]
    going = covered or going
    is_sure &= not any(is_of_another(statement_of(survivor), statement_of(n)) for n in others)
    named = (going or others)[0]
    texts = sorted({" ".join(note.document.body.split()) for note in (survivor, *others)})
    members = sorted(note.memory.id for note in (survivor, *others))
    yield Fault(
        min(own, key=lambda note: note.memory.id).memory,
        list(dict.fromkeys(note.memory.path for note in (named, survivor, *others))),
        _message(survivor, going or others, is_sure=is_sure, is_covered=bool(covered or not going)),
        _fixes(scope, survivor, going) if going else [fixes.open_editor(named.memory)],
        {"same": hashlib.sha256(repr((members, texts)).encode()).hexdigest()[:16]},
        [
            Quote(note.memory, note.document.body.strip() or note.memory.description, None, label)
            for note, label in ((survivor, "Stays"), *((n, "Repeats it") for n in going or others))
        ],
        is_doubtful=not (is_sure and covered),
    )


def _claim_to_stay(scope: ScopeView, note: Note) -> tuple[object, ...]:
    """The least stays: the widest, a pinned one, one that loads, the fullest, the first."""
    memory = note.memory
    is_narrow = memory.scope_id != scope.widest_scope_id
    fullness = statement_of(note).term_count
    return is_narrow, note.can_retire, note.pointer is None, -fullness, memory.born, memory.path


def _message(survivor: Note, others: list[Note], *, is_sure: bool, is_covered: bool) -> str:
    subject = f"“{others[0].memory.name}”"
    if more := len(others) - 1:
        subject += f" and {more:,} more"
    verb = ("say" if more else "says") if is_sure else "may say"
    is_wider = survivor.memory.scope_id != others[0].memory.scope_id
    which = "the user-wide " if is_wider else ""
    said = f"{subject} {verb} the same as {which}“{survivor.memory.name}”"
    return (
        f"{said}." if is_covered else f"{said}, but not every agent that reads one gets the other."
    )


def _fixes(scope: ScopeView, survivor: Note, going: list[Note]) -> list[fixes.Fix]:
    others, name = [note.memory for note in going], survivor.memory.name
    offered = [
        fixes.merge(survivor.memory, others, f"Merge into “{name}”", _merged(survivor, going))
    ]
    if offered[0].text is not None:
        offered.append(fixes.merge(survivor.memory, others, f"Keep “{name}” as it is"))
    if len(going) == 1 and can_replace(scope, going[0], survivor):
        offered.append(fixes.merge(others[0], [survivor.memory], f"Keep “{others[0].name}”"))
    return [*offered, fixes.reject("They differ")]


def _merged(survivor: Note, going: list[Note]) -> str | None:
    """Its text, and the sentences that only the others have. None if there are none.

    A project's details never enter a user-wide memory.
    """
    known, added = set(statement_of(survivor).words), []
    for note in going:
        if note.memory.scope_id == survivor.memory.scope_id:
            for sentence in statement_of(note).sentences:
                terms = weighty(sentence)
                if len(terms & known) < _SAID_ALREADY * len(terms):
                    added.append(sentence.text)
                    known |= terms
    if not 0 < len(added) <= _MOST_ADDED:
        return None
    return "\n\n".join([survivor.document.body.replace("\r\n", "\n").strip("\n"), *added]) + "\n"


RULE = Rule("duplicate", "Duplicate", 2, find)
