"""A memory that only repeats a file that loads anyway."""

from collections import defaultdict
from collections.abc import Iterator

from recollate.suggest import fixes
from recollate.suggest.caches import text_cache
from recollate.suggest.note import Note
from recollate.suggest.pairs.copies import is_telling, weighty
from recollate.suggest.pairs.entries import FEWEST_TERMS, distinct_notes, statement_of
from recollate.suggest.pairs.lexicon import terms_of
from recollate.suggest.pairs.reach import always_loads, loads_with
from recollate.suggest.pairs.statement import Sentence, Terms, sentences_in
from recollate.suggest.rule import Fault, Quote, Rule, note_by_note
from recollate.suggest.scope_view import ScopeView

_CITING = terms_of(
    "claude agents gemini qwen md says according instructions remember reminder rule"
)
_REWORDED = 0.75  # of a sentence's terms
_MOST_COMPARED = 20
_MOST_QUOTED = 3

Line = tuple[Note, Sentence]


def find(scope: ScopeView) -> list[Fault]:
    if not scope.lasting(_lines_by_term):
        return []
    return note_by_note(scope, scope.lasting(distinct_notes), _faults_of)


def _faults_of(scope: ScopeView, note: Note) -> Iterator[Fault]:
    if note.can_retire and (lines := _repeated(note, scope.lasting(_lines_by_term))):
        yield _fault(scope, note, lines)


def _lines_by_term(scope: ScopeView) -> dict[str, list[Line]]:
    holders: defaultdict[str, list[Line]] = defaultdict(list)
    for view in filter(None, (scope, scope.widest)):
        for file in filter(always_loads, view.instructions):
            for sentence in _sentences(file.document.body):
                for term in weighty(sentence):
                    holders[term].append((file, sentence))
    return holders


@text_cache
def _sentences(text: str) -> list[Sentence]:
    return sentences_in(text)


def _repeated(note: Note, holders: dict[str, list[Line]]) -> list[tuple[Line, bool]]:
    """The line for each of its sentences, and whether that has all its words. Else nothing."""
    statement, found = statement_of(note), []
    if not statement.is_read_whole:
        return []
    for sentence in statement.sentences:
        terms = weighty(sentence) - _CITING
        if sentence.text.startswith("#") or not terms:
            continue
        rarest = sorted((holders[term] for term in sorted(terms) if term in holders), key=len)[:2]
        lines = [line for some in rarest for line in some[:_MOST_COMPARED]]
        agreeing = [line for line in lines if _says(line[1], sentence, terms)]
        if not agreeing:
            return []
        best = max(agreeing, key=lambda line: _is_all(line[1], terms))
        found.append((best, _is_all(best[1], terms)))
    return found


def _says(line: Sentence, sentence: Sentence, terms: Terms) -> bool:
    shared = terms & weighty(line)
    if len(shared) < max(FEWEST_TERMS, _REWORDED * len(terms)):
        return False
    orders = [
        list(dict.fromkeys(t for t in each.terms if t in shared)) for each in (line, sentence)
    ]
    telling = [[term for term in order if is_telling(term)] for order in orders]
    is_same_way = line.denied & shared == sentence.denied & shared and telling[0] == telling[1]
    return is_same_way and not any(map(is_telling, terms - shared))


def _is_all(line: Sentence, terms: Terms) -> bool:
    """A line that holds only on staging does not say what holds everywhere."""
    return terms <= weighty(line) and not any(map(is_telling, weighty(line) - terms))


def _fault(scope: ScopeView, note: Note, found: list[tuple[Line, bool]]) -> Fault:
    lines = list(dict.fromkeys(line for line, _ in found))
    files = list(dict.fromkeys(file for file, _ in lines))
    # Each file is quoted, so that the fix is refused once any has moved on.
    quoted = [next(line for line in lines if line[0] is file) for file in files]
    quoted += [line for line in lines if line not in quoted][: max(_MOST_QUOTED - len(quoted), 0)]
    is_word_for_word = all(is_all for _, is_all in found)
    names = " and ".join(dict.fromkeys(file.memory.name for file in files))
    return Fault(
        note.memory,
        [note.memory.path, *(file.memory.path for file in files)],
        f"“{note.memory.name}” {'only repeats' if is_word_for_word else 'seems only to repeat'} "
        f"{names}, which loads anyway.",
        [fixes.forget(note.memory, survivor=files[0].memory)],
        {"lines": sorted(sentence.text for _, sentence in lines)},
        [
            Quote(note.memory, note.document.body, None, "The memory"),
            *(Quote(f.memory, s.text, f.line_at(s.offset), "Loads anyway") for f, s in quoted),
        ],
        is_doubtful=not (is_word_for_word and all(loads_with(scope, f, note) for f in files)),
    )


RULE = Rule("restates-instructions", "Repeats an instruction file", 1, find)
