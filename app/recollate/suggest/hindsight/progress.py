"""Whether words call something open or done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from recollate.suggest.caches import sparse_text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.names import is_code_like, pieces_of_work, telling_words, tokens
from recollate.suggest.hindsight.prose import Passage, blocks, sentences_with

_SHOUTED_OPEN = re.compile(r"\bOPEN\b|\bNEXT\b|\(open\)|\b[Nn]ot?\b.{1,50}\byet\b")
# "A fixed seed" and "the merged list" are not news of progress.
_ADJECTIVE = re.compile(r"(?i)\b(?:a|an|the|of|with|to|for|its|in|on|as|full|by)[\s*]++\Z")
# A rule or a story about open things, not a report of one.
_IS_GENERAL = re.compile(r"(?i)\b(?:if|when|whenever|any|every|never|always|was|were)\b|[\"“]")
_BUG = re.compile(r"[^:]{0,30}?\b(BUG-[A-Z]?\d{1,5})\b[^:]{0,20}:")
_AWAITED = re.compile(r"(?i)\buntil\b[^,;]{1,40}\b(?:is|are|gets) (?:fixed|merged|resolved|done)\b")
_MOST_MATTERS = 100  # of one text
_YET = cues.Cue("yet, open, next")
_ABSENT = re.compile(
    r"(?i)\bnot yet (?:been )?(?:implemented|built|wired|written|created|added|exist|supported)"
    r"|(?:exists?|implemented|built|wired|written) yet|\bno\b.{1,40}\byet\b|not implemented"
    r"|unimplemented|未実装|尚未实现|未实现|미구현"
)
_BUILT = cues.Cue("""
    implemented, shipped, landed, now exists, now exist, implementiert, implémenté, implementado,
    実装済, 実装した, を実装, 已实现, 구현됨, 구현 완료""")


@dataclass(frozen=True)
class Standing:
    subject: str  # a piece of work, or a code name
    is_done: bool
    sentence: Passage


def is_open(prose: str) -> bool:
    return bool(cues.OPEN.search(prose) or _SHOUTED_OPEN.search(prose))


def is_done(prose: str) -> bool:
    said = [m for m in cues.DONE.matches(prose) if not _ADJECTIVE.search(prose[: m.start()][-12:])]
    return bool(said) and not is_open(prose) and not cues.HEDGE.search(prose)


def mentions_done(text: Passage) -> bool:
    return any(is_done(clause.prose) for clause in text.clauses)


@sparse_text_cache
def finished(text: str) -> tuple[tuple[Passage, Passage], ...]:
    """Each sentence that calls something done, with the words that say what."""
    found = []
    for sentence in sentences_with(text, cues.DONE):
        clauses = sentence.clauses
        for at, clause in enumerate(clauses):
            if is_done(clause.prose):
                # "Phase 2 — search: done" has its subject before the dash.
                is_titled = at == 1 and clauses[0].text.endswith(("— ", "– "))
                is_titled = is_titled and not is_open(clauses[0].prose)
                said = sentence.part(0, clause.end - sentence.start) if is_titled else clause
                found.append((sentence, said))
    return tuple(found[-_MOST_MATTERS:])


@sparse_text_cache
def open_matters(text: str) -> tuple[tuple[Passage, Passage], ...]:
    """Each sentence that leaves something open, with the words that say what."""
    found = []
    for sentence in sentences_with(text, cues.STILL_OPEN, _YET):
        clauses = sentence.clauses
        for at, clause in enumerate(clauses):
            is_left = cues.STILL_OPEN.search(clause.prose) or _SHOUTED_OPEN.search(clause.prose)
            if is_left and not _IS_GENERAL.search(clause.prose):
                # "Still open, and it is the cache" names its matter in the next clause.
                is_bare = not telling_words(cues.OPEN.without(clause.text))
                end = clauses[at + 1].end if is_bare and at + 1 < len(clauses) else clause.end
                said = sentence.part(clause.start - sentence.start, end - sentence.start)
                found.append((sentence, said))
    return tuple(found[-_MOST_MATTERS:])


@sparse_text_cache
def standings(text: str) -> tuple[Standing, ...]:
    """What each clause calls open or done, where it leaves no doubt about its subject."""
    found: list[Standing] = []
    for sentence in sentences_with(text, cues.OPEN, cues.DONE, _BUILT, _YET):
        for clause in sentence.clauses:
            work = pieces_of_work(clause.text) if len(clause.text) < 140 else set()
            if awaited := _AWAITED.search(clause.text):
                subjects, done = pieces_of_work(awaited[0]), False
            elif is_open(clause.prose):
                if cues.DONE.search(cues.OPEN.without(clause.prose)):
                    continue
                names = _beside(_ABSENT.search(clause.prose), clause)
                subjects, done = work | names, False
            elif not cues.HEDGE.search(clause.prose):
                names = _beside(_BUILT.search(clause.prose), clause)
                subjects, done = (work if is_done(clause.prose) else set()) | names, True
            else:
                continue
            if len(subjects) <= (4 if done else 2):
                found += (Standing(subject, done, sentence) for subject in sorted(subjects))
    settled = {each.subject for each in found}
    return (*found, *(each for each in _listed_bugs(text) if each.subject not in settled))


def _listed_bugs(text: str) -> Iterator[Standing]:
    """A review lists its findings by number, and need not say that they are open."""
    if "BUG-" not in text:
        return
    for block in blocks(text):
        if (match := _BUG.match(block.bare)) and not mentions_done(block):
            yield Standing(match[1], False, block.sentences[0])


def _beside(cue: re.Match[str] | None, clause: Passage) -> set[str]:
    """The code names with hardly a word between them and the cue."""
    if cue is None:
        return set()
    before, after = clause.text[: cue.start()].split()[-2:], clause.text[cue.end() :].split()[:1]
    return set(
        filter(is_code_like, tokens(" ".join([*before, clause.text[slice(*cue.span())], *after])))
    )
