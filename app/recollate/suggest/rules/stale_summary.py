"""A description or a hook that says what the body has taken back. Agents read those first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from recollate.suggest import fixes
from recollate.suggest.caches import sparse_text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.changes import changes
from recollate.suggest.hindsight.corrections import Kind, corrections
from recollate.suggest.hindsight.denials import denials_of
from recollate.suggest.hindsight.figures import moved_on
from recollate.suggest.hindsight.names import code_names, pieces_of_work, telling_words, tokens
from recollate.suggest.hindsight.progress import (
    finished,
    is_done,
    is_open,
    mentions_done,
    standings,
)
from recollate.suggest.hindsight.prose import (
    DATE,
    Passage,
    gist,
    passage,
    sentences_with,
)
from recollate.suggest.hindsight.quoted_claims import states
from recollate.suggest.hindsight.quoting import quote
from recollate.suggest.hindsight.stages import last_stages, stages_in
from recollate.suggest.note import Note
from recollate.suggest.rule import Fault, Quote, Rule, note_by_note
from recollate.suggest.scope_view import ScopeView

_LONGEST = 200
_MOST_READ = 50_000
_COUNT = re.compile(r"(?<![\w.#/-])(\d{1,6}) ([a-z]{4,20}s)\b")
# In a body these may tell of anything, but in a summary they are the state of its matter.
_PLANNED = re.compile(
    r"(?i)\bplans? to\b|\bplanned\b|\bnot started\b"
    r"|\b(?:being|to be|will be) (?:built|added|ported|integrated|implemented|migrated)\b"
    r"|\bupcoming\b|\bnext:|\b(?:ready|about) to (?:start|implement|build|merge)\b"
)
_WRITTEN_BY_CORRECT = re.compile(r"\. This replaces “")
_LEAD = re.compile(
    r"(?i)^(?:correction|update|(?:actually, )?(?:that|this) (?:is|was) wrong)"
    r"(?: \(?[\d-]{10}\)?)?: "
)
_TOOK_BACK = (cues.CORRECTION, cues.RETRACTED, cues.TAKEN_BACK, cues.GONE)


@dataclass(frozen=True)
class Retraction:
    said: Passage
    is_clear: bool
    is_settled: bool = False


def find(scope: ScopeView) -> list[Fault]:
    return note_by_note(scope, scope.notes, _faults_of)


def _faults_of(scope: ScopeView, note: Note) -> Iterator[Fault]:
    description, hook = note.document.description, note.pointer.hook if note.pointer else ""
    heading = scope.lasting(_listed_as_open).get(note.memory.path, "")
    if heading and cues.DONE.search(hook):
        heading = ""
    in_description = _retraction(note.document.body, description) if description else None
    in_hook = None
    if hook and (heading or hook != description):
        in_hook = _against_description(note, hook) or _retraction(
            note.document.body, heading + hook
        )
    if in_description and (in_description.is_clear or not in_hook):
        yield _fault(note, in_description, Quote(note.memory, description, None, "Its summary"))
    elif in_hook and note.index and note.pointer:
        pointer = Quote(note.index, heading + hook, note.pointer.first + 1, "Its pointer")
        yield _fault(note, in_hook, pointer)


def _listed_as_open(scope: ScopeView) -> dict[str, str]:
    """By path: the heading, such as "To do", under which an index lists it."""
    found: dict[str, str] = {}
    for _, index in (pair for view in scope.sources for pair in view.indexes):
        heading = ""
        for number, line in enumerate(index.lines):
            if line.startswith("#"):
                title = line.strip("# \r\n")
                heading = f"{title}: " if len(title.split()) <= 3 and is_open(title) else ""
            elif heading:
                found |= {pointer.path: heading for pointer in index.by_line.get(number, ())}
    return found


def _retraction(body: str, text: str) -> Retraction | None:
    return max(reversed(_retractions(body, text)), key=lambda each: each.is_clear, default=None)


@sparse_text_cache
def _retractions(body: str, text: str) -> tuple[Retraction, ...]:
    summary = passage(text[:2_000])
    signs = _settled, _further, _corrected, _changed
    found = [each for sign in signs for each in sign(body, summary)]
    return (*(Retraction(each, is_clear=True) for each in denials_of(summary, body)), *found)


def _settled(body: str, summary: Passage) -> Iterator[Retraction]:
    """The summary calls open what the body calls done."""
    if not (waiting := " ".join(c.text for c in summary.clauses if _looks_ahead(c.prose))):
        return
    latest = {each.subject: each for each in standings(body)}
    for subject in sorted(pieces_of_work(waiting)):
        if subject in latest and latest[subject].is_done:
            yield Retraction(latest[subject].sentence, is_clear=True, is_settled=True)
    matter = telling_words(cues.OPEN.without(waiting))
    for sentence in sentences_with(body, cues.DONE) if len(matter) >= 2 else ():
        is_stressed = sentence.is_heading or sentence.text.lstrip("-> ").startswith("**")
        is_about_it = len(matter & telling_words(sentence.text)) >= max(2, 0.75 * len(matter))
        if is_about_it and mentions_done(sentence) and not is_open(sentence.prose):
            yield Retraction(sentence, is_stressed, is_settled=True)
    for each in corrections(body):
        if each.kind != Kind.SETTLES or gist(each.words, _LONGEST) in summary.text:
            continue
        first = each.passage.sentences[0]
        is_about_it = len(telling_words(waiting) & telling_words(first.text)) >= 2
        if is_about_it or not mentions_done(summary):
            start = each.passage.start
            rest = each.passage if each.is_on_top else passage(body[start : start + 4_000])
            # Work that is left does not bring back a plan to begin.
            is_reopened = is_open(rest.prose) and not _PLANNED.search(waiting)
            is_overall = each.is_on_top or not each.is_in_list
            is_clear = is_overall and not is_reopened and not mentions_done(summary)
            yield Retraction(each.passage, is_clear, is_settled=True)


def _looks_ahead(summary: str) -> bool:
    return is_open(summary) or bool(_PLANNED.search(summary))


def _further(body: str, summary: Passage) -> Iterator[Retraction]:
    """The summary tells how far the work has got, and the body calls a later stage done."""
    if not (reached := last_stages(summary.text)):
        return
    told = " ".join(c.text for c in summary.clauses if is_open(c.prose) or is_done(c.prose))
    for stage in set(reached) & set(last_stages(told)):
        for sentence, clause in finished(body):
            if any(each.is_past(stage) for each in last_stages(clause.text)):
                yield Retraction(sentence, is_clear=True)


def _corrected(body: str, summary: Passage) -> Iterator[Retraction]:
    """A correction is about the summary's words, and the summary has none of the correction's."""
    if any(cue.search(summary.prose) for cue in _TOOK_BACK):
        return
    words = telling_words(summary.text)
    for each in corrections(body)[-8:]:
        if each.kind != Kind.CORRECTS or gist(each.words, _LONGEST) in summary.text:
            continue
        said = each.passage
        if each.claim and states(summary.text, each.claim):
            yield Retraction(said, is_clear=True)
        # Correct lists the words that it replaces, and has its own watch on them.
        if (
            not each.is_clear
            or (each.claim and not each.date)
            or _WRITTEN_BY_CORRECT.search(said.text)
            or _affirms(said, words)
        ):
            continue
        told = telling_words(gist(said.text, 600))
        rest = body[said.end :] if each.is_on_top else body[: said.start]
        original = telling_words(rest[:_MOST_READ])
        denials = " ".join(c.text for c in said.clauses if cues.DENIAL.search(c.prose))
        denied = telling_words(denials) & original
        # One new word is chance, if the summary still has all that the correction denies.
        fewest = 2 if denied and denied <= words else 1
        is_rewritten = len(words & told - original) >= max(fewest, len(words) // 6)
        if len(words & told) >= 2 and not is_rewritten:
            clauses = [telling_words(clause.text) for clause in summary.clauses]
            is_one_hit = any(len(c & told) >= max(4, 0.6 * len(c)) for c in clauses)
            yield Retraction(said, is_one_hit or len(words & told) >= 0.4 * len(words))
    for sentence in sentences_with(body, cues.OWN_EARLIER):
        after = sentence.part(cues.OWN_EARLIER.matches(sentence.prose)[0].end(), len(sentence.text))
        is_its_name = code_names(summary.text) & tokens(after.text[:60])
        if is_its_name and any(c.search(after.prose) for c in _TOOK_BACK):
            yield Retraction(sentence, is_clear=True)


def _affirms(said: Passage, words: set[str]) -> bool:
    """A summary that only names the topic is as true of the correction."""
    claim = said.prose.rpartition(": ")[2]
    is_against = any(cue.search(claim) for cue in (cues.DENIAL, *_TOOK_BACK))
    return words <= telling_words(claim) and not is_against


def _changed(body: str, summary: Passage) -> Iterator[Retraction]:
    """The summary has the old name or value of something, and not the new."""
    for sentence in moved_on(summary, body[:_MOST_READ]):
        yield Retraction(sentence, is_clear=True)
    held = tokens(summary.text)
    for each in changes(body):
        if each.old in held and each.new and each.new not in summary.text:
            is_aware = any(c.search(summary.prose) for c in (*_TOOK_BACK, cues.RENAME, cues.MOVE))
            is_value = any(map(str.isdigit, each.old)) or each.old in code_names(summary.text)
            if is_value and not is_aware:
                yield Retraction(each.sentence, bool(DATE.search(each.sentence.text)))


def _against_description(note: Note, hook: str) -> Retraction | None:
    """An agent that updates a file often forgets its pointer."""
    pointer, summary = passage(hook), passage(note.document.description)
    said = Passage(-1, summary.text, summary.prose)
    if _looks_ahead(pointer.prose) and not mentions_done(pointer):
        title = passage(note.memory.name)
        if (mentions_done(summary) or mentions_done(title)) and not is_open(summary.prose):
            return Retraction(said, is_clear=True, is_settled=True)
    done = {each.subject for each in standings(summary.text) if each.is_done}
    if any(each.subject in done and not each.is_done for each in standings(hook)):
        return Retraction(said, is_clear=True, is_settled=True)
    told = stages_in(" ".join(c.text for c in summary.clauses if not _looks_ahead(c.prose)))
    dropped = set(last_stages(hook)) - stages_in(summary.text)
    if any(later.is_past(stage) for stage in dropped for later in told):
        return Retraction(said, is_clear=True)
    is_withdrawn = re.search(
        r"\b[A-Z]{5}", "".join(m[0] for m in cues.RETRACTED.matches(said.prose))
    )
    if is_withdrawn and not any(cue.search(pointer.prose) for cue in _TOOK_BACK):
        return Retraction(said, is_clear=not mentions_done(pointer))
    counts = {noun: count for count, noun in _COUNT.findall(summary.text)}
    for count, noun in _COUNT.findall(hook):
        if noun in counts and count not in tokens(summary.text):
            return Retraction(said, is_clear=f"{count} {noun}" not in note.document.body)
    return None


def _fault(note: Note, found: Retraction, stale: Quote) -> Fault:
    memory, is_pointer = note.memory, stale.memory is not note.memory
    description = note.document.description
    keeps_description = is_pointer and description and not found.is_settled
    text = description if keeps_description or found.said.start < 0 else _summary_from(found.said)
    what = "says what its text has taken back"
    if found.is_settled:
        what = "calls open what its text calls done"
    return Fault(
        memory,
        [stale.memory.path, memory.path] if is_pointer else [memory.path],
        f"The {'pointer to' if is_pointer else 'summary of'} “{memory.name}” {what}.",
        [fixes.summary(memory, text), fixes.open_editor(memory)],
        {"summary": stale.text, "says": found.said.bare[:_LONGEST]},
        [stale, quote(note, found.said, "Its text")],
        is_doubtful=not found.is_clear,
    )


def _summary_from(said: Passage) -> str:
    """Without a lead such as "Correction:", which means nothing once the old summary is gone."""
    return gist(_LEAD.sub("", said.bare) or said.bare, _LONGEST)


RULE = Rule("stale-summary", "Stale summary", 5, find)
