"""A correction below the claim that it corrects. An agent that skims acts on the claim."""

import re
from collections.abc import Iterator

from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.store.tables import Json
from recollate.suggest import fixes
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.banner import banner, put_on_top
from recollate.suggest.hindsight.corrections import Correction, Kind, corrections
from recollate.suggest.hindsight.progress import is_open, mentions_done
from recollate.suggest.hindsight.prose import Passage, is_later, passage
from recollate.suggest.hindsight.quoted_claims import stating
from recollate.suggest.hindsight.quoting import nearest_sentence, quote
from recollate.suggest.note import Note
from recollate.suggest.rule import Fault, Rule, note_by_note
from recollate.suggest.scope_view import ScopeView

_MOST_WEIGHED = 20
_MOST_LIFTED = 3
_MOST_SETTLED = 2  # with more, the file is a list of matters, each with its own state
_LONGEST_MOVED = 900
# Never "above the cap".
_WHAT_IS_ABOVE = re.compile(r"\b([Tt]he(?: [a-z]+)?|[Ee]verything) above(?= (?:is|was|are|were)\b)")
_EARLIER = cues.Cue("earlier, previous, original, initial, my")


def find(scope: ScopeView) -> list[Fault]:
    return note_by_note(scope, scope.notes, _faults_of)


def _faults_of(_scope: ScopeView, note: Note) -> Iterator[Fault]:
    if not note.is_log and (buried := _buried(note)):
        clear = [each for each in buried if _is_clear(note, each)]
        yield _fault(note, (clear or buried)[-_MOST_LIFTED:], is_doubtful=not clear)


def _buried(note: Note) -> list[Correction]:
    found = corrections(note.document.body)
    on_top = [each for each in found if each.is_on_top]
    below = [each for each in found if not each.is_on_top]
    below = below[-_MOST_WEIGHED:]
    if sum(each.kind == Kind.SETTLES for each in below) > _MOST_SETTLED:
        below = [each for each in below if each.kind != Kind.SETTLES]
    return [
        each
        for each in below
        if all(is_later(each.date, top.date) for top in on_top if _covers(top, each))
        and (each.kind == Kind.CORRECTS or _settles_the_note(note, each))
    ]


def _covers(top: Correction, below: Correction) -> bool:
    return top.kind == Kind.CORRECTS or below.kind == Kind.SETTLES


def _settles_the_note(note: Note, found: Correction) -> bool:
    return found.is_clear and not (found.is_in_list or note.dialect.holds_many_facts)


def _is_clear(note: Note, found: Correction) -> bool:
    """A claim that is quoted must still stand, and a summary with the news is read first."""
    summary = passage(note.document.description)
    if found.kind == Kind.CORRECTS:
        is_labelled = found.is_clear and (found.date is not None or not found.claim)
        return is_labelled or _owns_up(found) or _quoted_claim(note, found) is not None
    said_before = passage(note.document.body[: found.passage.start][:4_000])
    overturns = cues.TAKEN_BACK.search(found.passage.prose) or is_open(said_before.prose)
    # A mere "Deployed on ..." adds to the text, and takes nothing back.
    is_stamped = found.date is not None and found.passage.bare[:4].isupper()
    return not mentions_done(summary) and bool(is_stamped or overturns)


def _owns_up(found: Correction) -> bool:
    """It stresses that its earlier words were wrong, though it may not quote them exactly."""
    first = found.passage.sentences[0]
    lead = first.text.partition(found.claim)[0] if found.claim else ""
    return lead.startswith("**") and bool(_EARLIER.search(lead[-30:]))


def _quoted_claim(note: Note, found: Correction) -> Passage | None:
    above = note.document.body[: found.passage.start].rpartition("\n\n")[0]
    return stating(above, found.claim) if found.claim else None


def _fault(note: Note, buried: list[Correction], *, is_doubtful: bool) -> Fault:
    memory, latest = note.memory, buried[-1]
    moved = [each for each in buried if _can_move(each)]
    banners = [
        banner(
            each.date or note.when, "from below", _as_seen_from_top(each), is_whole=each in moved
        )
        for each in reversed(buried)
    ]
    spans = [(each.passage.start, each.passage.end) for each in moved]
    claim = _quoted_claim(note, latest) or nearest_sentence(
        note, latest.passage.text, before=latest.passage.start
    )
    quotes = [quote(note, each.passage, "Further down") for each in reversed(buried)]
    return Fault(
        memory,
        [memory.path],
        f"“{memory.name}” corrects itself only on line {quotes[0].line}, so an agent reads the "
        "old claim first.",
        [
            fixes.own("Lift it to the top", "\n\n".join(banners), moved=spans),
            fixes.open_editor(memory, quotes[0].line),
        ],
        {"corrections": [each.passage.bare[:200] for each in buried]},
        [quote(note, claim, "Read first"), *quotes],
        is_doubtful=is_doubtful,
    )


def _as_seen_from_top(found: Correction) -> str:
    return _WHAT_IS_ABOVE.sub(r"\1 below", found.words)


def _can_move(found: Correction) -> bool:
    """Any other stays where it makes sense, and is repeated on top."""
    said = found.passage
    is_short = len(said.text) <= _LONGEST_MOVED
    return found.is_paragraph and is_short and not cues.ABOVE.search(said.prose)


def mend(plan: Plan, step: Step, evidence: Json) -> None:
    body = step.document.body
    for start, end in reversed(evidence["moved"]):
        body = body[: start - 2] + body[end:]  # with the blank line before it
    put_on_top(plan, step, evidence["text"], body)


RULE = Rule("buried-correction", "Buried correction", 4, find, mend)
