"""Two memories that cannot both hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from recollate.suggest import fixes
from recollate.suggest.note import Note
from recollate.suggest.pairs.clashes import Clash, clashes_in
from recollate.suggest.pairs.entries import Entry
from recollate.suggest.pairs.lexicon import CIRCUMSTANCES
from recollate.suggest.pairs.reach import can_replace, have_one_reader
from recollate.suggest.pairs.related import Related, related_in
from recollate.suggest.pairs.signals import differ_in
from recollate.suggest.pairs.statement import Sentence
from recollate.suggest.pairs.timing import Timeline, dating_of, timeline_of
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView

_LIKELY, _LIKELY_BESIDE_A_LIKELIER = 0.35, 0.6
_LIKELY_IF_LONG = 0.95
_TRAIT = re.compile(
    r"\b(?:prefer\w*|(?:dis)?likes|loves|hates|wants|enjoys|favou?rite|expert|beginner|fluent"
    r"|prefiere|quiere|préfère|bevorzugt|möchte)\b|好[むみき]|喜欢|偏好|선호",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Side:
    entry: Entry
    text: str
    line: int | None

    @property
    def claim(self) -> str:
        """With the words around it that may date it."""
        statement = self.entry.statement
        return f"{self.text}\n{statement.body}" if statement.is_brief else self.text


def find(scope: ScopeView) -> Iterator[Fault]:
    clashes = {frozenset((each.a, each.b)): each for each in clashes_in(scope)}
    for clash in clashes.values():
        a, b = _at(clash.a, clash.ours), _at(clash.b, clash.theirs)
        yield _fault(scope, a, b, is_sure=_is_plain(clash))
    for pair in scope.once(related_in):
        if frozenset((pair.a, pair.b)) not in clashes and _is_likely(pair):
            yield _fault(scope, _whole(pair.a), _whole(pair.b), is_sure=pair.is_clear)


def _is_likely(pair: Related) -> bool:
    least = _LIKELY if pair.is_likeliest else _LIKELY_BESIDE_A_LIKELIER
    if not pair.is_brief:
        least = _LIKELY_IF_LONG
    return pair.odds.conflict >= least and pair.odds.conflict > pair.odds.duplicate


def _is_plain(clash: Clash) -> bool:
    """Whether nothing around the two sentences could make them two cases."""
    a, b = clash.a.statement, clash.b.statement
    if not (a.is_brief and b.is_brief and clash.a.is_one_fact and clash.b.is_one_fact):
        return False
    for sentence, statement in ((clash.ours, a), (clash.theirs, b)):
        if all(sentence.terms != claim.terms for claim in statement.claims):
            return False  # it is among the reasons
    ours, theirs = frozenset((*a.named, *a.words)), frozenset((*b.named, *b.words))
    said = {*clash.ours.terms, *clash.theirs.terms}
    # As "Orders API" and "Billing API", whose notes both name a port.
    subjects = (
        set(a.named) & set(a.claims[0].terms) - theirs - said,
        set(b.named) & set(b.claims[0].terms) - ours - said,
    )
    return not (all(subjects) or differ_in(CIRCUMSTANCES, ours, theirs))


def _at(entry: Entry, sentence: Sentence) -> _Side:
    note, body = entry.note, entry.statement.body
    if not body.startswith(sentence.text, sentence.offset):
        return _Side(entry, sentence.text, None)  # it is the description
    line = note.document.body_line + body.count("\n", 0, sentence.offset)
    return _Side(entry, sentence.text, line)


def _whole(entry: Entry) -> _Side:
    return _Side(entry, entry.statement.lead, None)


def _fault(scope: ScopeView, a: _Side, b: _Side, *, is_sure: bool) -> Fault:
    timeline = timeline_of(a.entry.note, a.claim, b.entry.note, b.claim)
    older, newer = (a, b) if timeline.older is a.entry.note else (b, a)
    is_trait = any(_is_trait(side) for side in (a, b))
    labels = ("Earlier", "Later") if timeline.is_change else ("One says", "The other says")
    sides = {side.entry.note.memory.id: side.text for side in (a, b)}
    # The scope's own, and not by date: a rejection must outlast a mere touch of either file.
    subject = min((side.entry for side in (a, b) if side.entry.is_own), key=_id).note
    return Fault(
        subject.memory,
        [note.memory.path for side in (older, newer) for note in side.entry.notes],
        _message(timeline, is_trait=is_trait),
        _fixes(scope, timeline, older, is_trait=is_trait),
        {"says": sides},
        [_quote(side, label) for side, label in zip((older, newer), labels, strict=True)],
        is_doubtful=not (is_sure and have_one_reader(scope, timeline.older, timeline.newer)),
    )


def _id(entry: Entry) -> str:
    return entry.note.memory.id


def _quote(side: _Side, label: str) -> Quote:
    note = side.entry.note
    return Quote(note.memory, side.text, side.line, label, dating_of(note, side.claim).time)


def _is_trait(side: _Side) -> bool:
    return side.entry.note.memory.type == "feedback" or bool(_TRAIT.search(side.claim))


def _message(timeline: Timeline, *, is_trait: bool) -> str:
    older, newer = timeline.older.memory.name, timeline.newer.memory.name
    if timeline.is_change:
        said = f"“{older}” and the later “{newer}” disagree, and it looks like a change over time"
    else:
        said = f"“{older}” and “{newer}” disagree, and it looks like a contradiction"
    caution = " A trait or preference should not flip on one remark, so make sure first."
    return f"{said}: {timeline.ground}.{caution if is_trait else ''}"


def _fixes(
    scope: ScopeView, timeline: Timeline, older: _Side, *, is_trait: bool
) -> list[fixes.Fix]:
    """Only a changed fact has a first fix that can be approved without choosing."""

    def keep(winner: Note, loser: Note, label: str) -> list[fixes.Fix]:
        is_safe = can_replace(scope, winner, loser)
        return [fixes.supersede(loser.memory, winner.memory, label)] if is_safe else []

    first, second = timeline.older, timeline.newer
    wins = "Newer wins; keep the older as history"
    choices = [
        *keep(second, first, wins if timeline.is_change else f"Keep “{second.memory.name}”"),
        *keep(first, second, f"Keep “{first.memory.name}”"),
    ]
    edit = fixes.open_editor(first.memory, older.line, f"Edit “{first.memory.name}”")
    both = fixes.reject("Both are true")
    # The rest of a long note may still hold.
    is_replaced = timeline.is_change and not is_trait and older.entry.statement.is_brief
    is_safe = is_replaced and can_replace(scope, second, first)
    return [*choices, both] if is_safe else [edit, *choices, both]


RULE = Rule("conflict", "Memories that conflict", 4, find)
