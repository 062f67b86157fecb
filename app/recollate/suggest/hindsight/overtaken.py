"""Pairs of memories of which one says that the other no longer holds."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.banner import author
from recollate.suggest.hindsight.corrections import Kind, corrections
from recollate.suggest.hindsight.mentions import Verdict, mentions, names_in
from recollate.suggest.hindsight.names import telling_words
from recollate.suggest.hindsight.progress import Standing, mentions_done, standings
from recollate.suggest.hindsight.prose import (
    Passage,
    is_later,
    last_written,
    passage,
    sentences_with,
)
from recollate.suggest.hindsight.quoted_claims import stating
from recollate.suggest.hindsight.quoting import nearest_sentence, said_by, summary_of
from recollate.suggest.hindsight.reversals import reversals
from recollate.suggest.hindsight.settled import settled_matters
from recollate.suggest.models.use import judge_of
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView

_NOTICE = 300  # characters from a word such as "revised" to the link that it leads to
_MOST_WITNESSES = 8  # of one subject
_SAME_WORDS, _SAME_MEANING = 0.34, 0.6  # cosines of two sentences
_FEWEST_QUOTED = 3  # telling words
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


def by_name(scope: ScopeView) -> Iterator[Overtaken]:
    """One names the other, or an index says it of both."""
    named: dict[str, list[Note]] = defaultdict(list)
    for note in scope.notes:
        for key in {note.memory.name_key, note.memory.stem_key}:
            named[key].append(note)
    for note in scope.notes:
        hook = note.pointer.hook if note.pointer else ""
        for text in (said_by(note), hook):
            for mention in mentions(text):
                other = _meant(named.get(mention.key, []), note)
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


def by_subject(scope: ScopeView) -> Iterator[Overtaken]:
    """One calls a piece of work open, and the other calls it done."""
    said = [(note, each) for note in scope.notes for each in standings(said_by(note))]
    done: dict[str, dict[Note, Standing]] = defaultdict(dict)
    for note, each in said:
        if each.is_done:
            done[each.subject].setdefault(note, each)
    for note, each in said:
        witnesses = done.get(each.subject, {})
        if each.is_done or note.is_log or note in witnesses:
            continue
        for newer, news in list(witnesses.items())[:_MOST_WITNESSES]:
            if _may_overtake(newer, note):
                is_clear = _is_same_work(each, news, note, newer)
                found = note, newer, Verdict.SETTLED, each.sentence, news.sentence
                yield Overtaken(*found, is_clear, each.subject)


def by_summary(scope: ScopeView) -> Iterator[Overtaken]:
    """One leaves a matter open, and the other's summary calls it done."""
    for each in settled_matters(scope.notes):
        if _may_overtake(each.newer, each.older):
            found = each.older, each.newer, Verdict.SETTLED, each.claim, each.news
            yield Overtaken(*found, each.is_clear)


def by_quotation(scope: ScopeView) -> Iterator[Overtaken]:
    """One quotes the other's words, and calls them wrong."""
    retractions = [
        (note, each, words)
        for note in scope.notes
        for each in corrections(note.document.body)
        if len(words := telling_words(each.claim)) >= _FEWEST_QUOTED
    ]
    wanted = {word for _, _, words in retractions for word in words}
    holders: dict[str, set[Note]] = defaultdict(set)
    for note in scope.notes if retractions else ():
        for word in () if note.is_log else telling_words(said_by(note)) & wanted:
            holders[word].add(note)
    for newer, each, words in retractions:
        suspects = set.intersection(*sorted((holders[word] for word in words), key=len))
        for older in sorted(suspects, key=lambda note: note.memory.path)[:_MOST_WITNESSES]:
            claim = stating(said_by(older), each.claim, whole=True)
            if claim and _may_overtake(newer, older):
                news = each.passage.sentences[0]
                yield Overtaken(older, newer, Verdict.CORRECTED, claim, news, is_clear=True)


def by_reversal(scope: ScopeView) -> Iterator[Overtaken]:
    """One says "no longer" of what the other states. Shared words alone leave that in doubt.

    The NLI model is not asked: on sentences full of code names it does no better than chance.
    """
    found = [
        each
        for each in reversals(scope.notes)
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
    keys = {newer.memory.name_key, newer.memory.stem_key}
    if any(m.key in keys and m.verdict == Verdict.SUCCESSOR for m in mentions(said_by(older))):
        return True
    revisions = sentences_with(older.document.body, cues.RETRACTED, cues.CORRECTION)
    starts = [each.start for each in revisions]
    if any(keys & names_in(older.document.body[at : at + _NOTICE]) for at in starts[:20]):
        return True
    for each in corrections(older.document.body):
        named = f"({author(newer.memory.name)})" in each.passage.text or keys & names_in(
            each.passage.text
        )
        if named and (each.kind == Kind.CORRECTS or each.is_clear):
            return True
    return False


def _is_settled(note: Note) -> bool:
    settles = any(each.kind == Kind.SETTLES for each in corrections(note.document.body))
    return settles or mentions_done(passage(summary_of(note)))


def _is_same_work(claim: Standing, news: Standing, older: Note, newer: Note) -> bool:
    """Every effort has a phase 2, but a project has one #12."""
    if claim.subject.startswith("#") or claim.subject.isupper():
        return True
    own = telling_words(claim.subject) | _NOT_ITS_MATTER
    first, second = (
        telling_words(f"{note.memory.name} {each.sentence.text}") - own
        for note, each in ((older, claim), (newer, news))
    )
    return len(first & second) >= 2


def _off_body(said: Passage) -> Passage:
    return Passage(-1, said.text, said.prose)


SIGNS = by_name, by_subject, by_summary, by_quotation, by_reversal
