"""Pairs of memories of which one says that the other no longer holds."""

import os
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import islice, zip_longest

from recollate.suggest.caches import text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.banner import author, author_of
from recollate.suggest.hindsight.changes import changes
from recollate.suggest.hindsight.corrections import Kind, corrections
from recollate.suggest.hindsight.holders import holders_of
from recollate.suggest.hindsight.left_behind import left_behind
from recollate.suggest.hindsight.names import telling_words
from recollate.suggest.hindsight.progress import (
    Standing,
    finished,
    mentions_done,
    open_matters,
    standings,
)
from recollate.suggest.hindsight.prose import (
    Passage,
    is_later,
    last_written,
    passage,
    sentences_with,
)
from recollate.suggest.hindsight.quoted_claims import stating, words_in
from recollate.suggest.hindsight.quoting import nearest_sentence, said_by, summary_of
from recollate.suggest.hindsight.reversals import reversals, reversing
from recollate.suggest.hindsight.settled import settled_matters
from recollate.suggest.hindsight.verdicts import Verdict, mentions, names_in
from recollate.suggest.models.use import judge_of
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.turns import in_turns

_NOTICE = 300  # characters from a word such as "revised" to the link that it leads to
_MOST_WITNESSES = 8  # of one subject
_SAME_WORDS, _SAME_MEANING = 0.34, 0.6  # cosines of two sentences
_FEWEST_QUOTED = 3  # telling words
_SIGNS = mentions, standings, reversing, open_matters
_NOT_ITS_MATTER = telling_words("project feedback reference status todo plan pending done")


@dataclass(frozen=True)
class Overtaken:
    older: Note
    newer: Note
    verdict: Verdict
    claim: Passage  # in the older
    news: Passage  # in the newer
    is_clear: bool
    subject: str = ""


def overtaken(scope: ScopeView) -> Iterator[Overtaken]:
    scope.lasting(_read_ahead)
    for sign in (_by_name, _by_subject, _by_summary, _by_age, _by_quotation, _by_reversal):
        yield from sign(scope)


def _read_ahead(scope: ScopeView) -> None:
    """Fills the caches a note at a time, so that each text is split into blocks only once."""
    is_any_open = False
    for note in in_turns(scope.notes):
        text = said_by(note)
        for read in (*_SIGNS, changes):
            read(text)
        if is_any_open := is_any_open or bool(open_matters(text)):
            finished(text)
        corrections(note.document.body)


def _telling(scope: ScopeView) -> list[Note]:
    """The notes from which any of these pairs can start."""
    return [note for note, _ in scope.sifted(scope.notes, _has_a_sign)]


def _has_a_sign(_scope: ScopeView, note: Note) -> bool:
    if corrections(note.document.body) or (note.pointer and mentions(note.pointer.hook)):
        return True
    return any(read(said_by(note)) for read in _SIGNS)


def _notes_by_name(scope: ScopeView) -> dict[str, list[Note]]:
    named: dict[str, list[Note]] = defaultdict(list)
    for note in scope.notes:
        for key in {note.memory.name_key, note.memory.stem_key}:
            named[key].append(note)
    return named


def _by_name(scope: ScopeView) -> Iterator[Overtaken]:
    """One names the other, or an index says it of both."""
    for note in scope.once(_telling):
        hook = note.pointer.hook if note.pointer else ""
        for text in (said_by(note), hook):
            for mention in mentions(text):
                other = _meant(scope.lasting(_notes_by_name).get(mention.key, []), note)
                if other is None or other.memory.stem_key == note.memory.stem_key:
                    continue
                if mention.verdict != Verdict.SUCCESSOR:
                    if other.is_log or _knows_of(other, note):
                        continue
                    claim = nearest_sentence(other, mention.passage.prose)
                    news = mention.passage if text != hook else _off_body(mention.passage)
                    is_clear = mention.verdict != Verdict.SETTLED or not _is_settled(other)
                    yield Overtaken(other, note, mention.verdict, claim, news, is_clear)
                elif text == hook and not _knows_of(note, other):
                    claim = _off_body(mention.passage)
                    news = nearest_sentence(other, hook)
                    yield Overtaken(note, other, Verdict.CORRECTED, claim, news, is_clear=True)


def _by_subject(scope: ScopeView) -> Iterator[Overtaken]:
    """One calls a piece of work open, and the other calls it done."""
    said = [(note, each) for note in scope.once(_telling) for each in standings(said_by(note))]
    done: dict[str, dict[Note, Standing]] = defaultdict(dict)
    for note, each in said:
        if each.is_done:
            done[each.subject].setdefault(note, each)
    waiting = {(note, each.subject): each for note, each in reversed(said) if not each.is_done}
    for (note, _), each in reversed(waiting.items()):
        witnesses = done.get(each.subject, {})
        if note.is_log or note in witnesses:
            continue
        for newer, news in islice(witnesses.items(), _MOST_WITNESSES):
            if _may_overtake(newer, note):
                is_clear = _is_same_work(each, news, note, newer)
                found = note, newer, Verdict.SETTLED, each.sentence, news.sentence
                yield Overtaken(*found, is_clear, each.subject)


def _by_summary(scope: ScopeView) -> Iterator[Overtaken]:
    """One leaves a matter open, and the other's summary calls it done."""
    for each in settled_matters(scope.notes, scope.once(_telling)):
        if _may_overtake(each.newer, each.older):
            found = each.older, each.newer, Verdict.SETTLED, each.claim, each.news
            yield Overtaken(*found, each.is_clear)


def _by_age(scope: ScopeView) -> Iterator[Overtaken]:
    """One tells how work stood, and the other reports work from well after that."""
    for each in left_behind(scope.notes, scope.once(_telling)):
        if _may_overtake(each.newer, each.older):
            found = each.older, each.newer, Verdict.PASSED, each.claim, each.news
            yield Overtaken(*found, each.is_clear)


def _by_quotation(scope: ScopeView) -> Iterator[Overtaken]:
    """One quotes the other's words, and calls them wrong."""
    retractions = [
        (note, each, words_in(each.claim))
        for note in scope.once(_telling)
        for each in corrections(note.document.body)
        if each.claim and len(telling_words(each.claim)) >= _FEWEST_QUOTED
    ]
    if not retractions:
        return
    wanted = {word for _, _, words in retractions for word in words}
    holders = holders_of(scope, scope.notes, _words_held, wanted)
    for newer, each, words in retractions:
        rarest, *others = sorted((holders[word] for word in words), key=len)
        suspects = (note for note in rarest if all(note in held for held in others))
        for older in sorted(suspects, key=lambda note: note.memory.path)[:_MOST_WITNESSES]:
            claim = stating(said_by(older), each.claim, whole=True)
            if claim and _may_overtake(newer, older):
                news = each.passage.sentences[0]
                yield Overtaken(older, newer, Verdict.CORRECTED, claim, news, is_clear=True)


def _words_held(_scope: ScopeView, note: Note, wanted: Set[str]) -> Set[str]:
    return set() if note.is_log else set(words_in(said_by(note))) & wanted


def _by_reversal(scope: ScopeView) -> Iterator[Overtaken]:
    """One says "no longer" of what the other states. Shared words alone leave that in doubt.

    The NLI model is not asked: on sentences full of code names it does no better than chance.
    """
    found = [
        each
        for each in reversals(scope, scope.once(_telling))
        if each.overlap >= _SAME_WORDS and _may_overtake(each.newer, each.older)
    ]
    judge = judge_of(scope) if found else None
    meanings = (
        judge.likeness([(each.news.bare, each.claim.bare) for each in found]) if judge else ()
    )
    for each, meaning in zip_longest(found, meanings):
        if meaning is None or meaning >= _SAME_MEANING:
            is_summary = each.news.start >= len(each.newer.document.body)
            pair = each.older, each.newer, Verdict.REVERSED, each.claim, each.news
            yield Overtaken(*pair, is_clear=meaning is not None and is_summary)


def _meant(candidates: list[Note], origin: Note) -> Note | None:
    """Its own folder's memory of that name, or else the only one."""
    folder = os.path.dirname(origin.memory.path)
    beside = [each for each in candidates if os.path.dirname(each.memory.path) == folder]
    return (beside or candidates)[0] if len(beside or candidates) == 1 else None


def _may_overtake(newer: Note, older: Note) -> bool:
    return (
        newer.memory.stem_key != older.memory.stem_key
        and not is_later(last_written(older), last_written(newer))
        and not _knows_of(older, newer)
    )


def _knows_of(older: Note, newer: Note) -> bool:
    """Whether it already tells its reader."""
    names = newer.memory.name_key, newer.memory.stem_key, author(newer.memory.name)
    return not _successors(older.document.body).isdisjoint(names)


@text_cache
def _successors(body: str) -> frozenset[str]:
    names = {each.key for each in mentions(body) if each.verdict == Verdict.SUCCESSOR}
    for each in sentences_with(body, cues.RETRACTED, cues.CORRECTION):
        names |= names_in(body[each.start : each.start + _NOTICE])
    for found in corrections(body):
        if found.kind == Kind.CORRECTS or found.is_clear:
            names |= names_in(found.passage.text) | {author_of(found.passage.text)}
    return frozenset(names)


def _is_settled(note: Note) -> bool:
    settles = any(each.kind == Kind.SETTLES for each in corrections(note.document.body))
    return settles or mentions_done(passage(summary_of(note)))


def _is_same_work(claim: Standing, news: Standing, older: Note, newer: Note) -> bool:
    """Every effort has a phase 2, but a project has one #12."""
    is_bug = claim.subject.startswith("BUG-")  # each review may count its own
    if claim.subject.startswith("#") or (claim.subject.isupper() and not is_bug):
        return True
    own = telling_words(claim.subject) | _NOT_ITS_MATTER
    first, second = (
        telling_words(f"{note.memory.name} {each.sentence.text}") - own
        for note, each in ((older, claim), (newer, news))
    )
    return len(first & second) >= (1 if is_bug else 2)


def _off_body(said: Passage) -> Passage:
    return Passage(-1, said.text, said.prose)
