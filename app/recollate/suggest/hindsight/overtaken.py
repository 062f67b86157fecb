"""Pairs of memories of which one says that the other no longer holds."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from recollate.suggest.hindsight.corrections import Kind, corrections
from recollate.suggest.hindsight.mentions import Verdict, mentions, names_in
from recollate.suggest.hindsight.names import pieces_of_work, telling_words
from recollate.suggest.hindsight.progress import Standing, is_open, mentions_done, standings
from recollate.suggest.hindsight.prose import Passage, is_later, last_written, passage
from recollate.suggest.hindsight.quoting import nearest_sentence, said_by, summary_of
from recollate.suggest.likeness import neighbours, vectors
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView

_MOST_WITNESSES = 8  # of one subject
_SAME_MATTER = 0.5  # the cosine of two summaries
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
    """Two summaries of one matter, of which one is open and the other done."""
    summaries = {note: passage(note.document.description) for note in scope.notes}
    done = {note for note, summary in summaries.items() if mentions_done(summary)}
    waiting = {n for n, summary in summaries.items() if is_open(summary.prose) and n not in done}
    if not (done and waiting):
        return
    notes = list(summaries)
    matters = [
        telling_words(f"{n.memory.name} {summaries[n].text}") - _NOT_ITS_MATTER for n in notes
    ]
    weighed = dict(zip(notes, vectors([sorted(matter) for matter in matters]), strict=True))
    notes = [note for note in notes if note in done or note in waiting]
    for note, near in zip(notes, neighbours([weighed[each] for each in notes], 3), strict=True):
        for newer, cosine in ((notes[at], cosine) for at, cosine in near):
            if note not in waiting or newer not in done or cosine < _SAME_MATTER * 0.6:
                continue
            ours, theirs = (pieces_of_work(summaries[each].text) for each in (note, newer))
            if (ours and theirs and not ours & theirs) or note.is_log:
                continue
            if _may_overtake(newer, note):
                claim, news = _off_body(summaries[note]), _off_body(summaries[newer])
                yield Overtaken(note, newer, Verdict.SETTLED, claim, news, cosine >= _SAME_MATTER)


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
    for each in corrections(older.document.body):
        named = f"({newer.memory.name})" in each.passage.text or keys & names_in(each.passage.text)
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
