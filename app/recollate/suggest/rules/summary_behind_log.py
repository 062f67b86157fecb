"""A line in a current-state file that a later, dated log entry extends or changes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from recollate.suggest import fixes
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.changes import How, changes, is_name
from recollate.suggest.hindsight.entries import Entry, Line, entries_of, lines_of
from recollate.suggest.hindsight.leftovers import leftovers
from recollate.suggest.hindsight.names import code_names, telling_words, tokens
from recollate.suggest.hindsight.prose import Passage, is_later, sentences_with
from recollate.suggest.hindsight.quoting import quote
from recollate.suggest.note import Note
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView

# Names of one shape make a list: permissions, roles, variables, options.
_SHAPES = {
    "scoped": re.compile(r"[a-z][\w-]*+:[A-Za-z][\w:.*-]*+"),
    "role": re.compile(r"roles/[\w.]++"),
    "variable": re.compile(r"[A-Z][A-Z\d]*+(?:_[A-Z\d]++)++"),
    "option": re.compile(r"--[a-z][\w-]*+"),
    "dotted": re.compile(
        r"[a-z]{2,}+(?:\.[a-zA-Z]{3,}+)++(?<!\.json)(?<!\.yaml)(?<!\.toml)(?<!\.yml)"
    ),
    "snake": re.compile(r"[a-z]++(?:_[a-z]++)++"),
}
_SURE_SHAPES = ("scoped", "role", "variable")
# A list that is meant to be complete.
_NEEDS = cues.Cue("""
    needs, requires, required, permissions, roles, scopes, grants, berechtigungen, permisos,
    必要, 権限, 需要, 权限, 필요, 권한""")
_REFUSED = cues.Cue("""
    accessdenied, access denied, permission denied, not authorized, did not have, didn't have,
    one more, additional""")
_ALSO = cues.Cue("also, now")
_WHO_NEEDS = re.compile(
    r"(?i)(?<![\w-])(?P<who>[\w-]{2,30}+ (?!also |now )[\w-]{2,30}+) (?P<also>also |now )?"
    r"(?:needs|needed|requires|required):? (?!to )(?P<what>[^.;]{0,80})"
)
_MOST_LINES = 50  # that one entry is compared with
_SAYS_LITTLE = telling_words("""
    need needs needed require requires required add added fix fixed issue solution root cause
    prevention key facts bug log failed error set""")


@dataclass(frozen=True)
class Lag:
    line: Line
    entry: Entry
    news: Passage
    name: str  # what the line lacks
    is_clear: bool


def find(scope: ScopeView) -> Iterator[Fault]:
    entries = [entry for note in scope.lasting(_logs) for entry in entries_of(note)]
    if not entries:
        return
    notes = [note for note in scope.notes if not note.is_log]
    lines = [line for note in notes if _is_current_state(note) for line in lines_of(note)]
    holding: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        names = tokens(line.passage.text)
        for key in names | _shapes(names).keys():
            holding[key].append(line)
    best: dict[tuple[Note, str], Lag] = {}
    for entry in sorted(entries, key=lambda each: -each.date):
        lags = [*_extended(entry, holding), *_changed(entry, holding)]
        for lag in sorted(lags, key=lambda each: not each.is_clear):
            if not is_later(lag.line.date, entry.date):
                best.setdefault((lag.line.note, lag.name), lag)
    for lag in _needed_too(entries, lines):
        best.setdefault((lag.line.note, lag.name), lag)
    yield from map(_fault, best.values())
    yield from _old_names(scope, {note for note, _ in best})


def _logs(scope: ScopeView) -> list[Note]:
    return [note for note in scope.notes if note.is_log]


def _is_current_state(note: Note) -> bool:
    """Project notes that were added as a plain folder are known by their lack of a summary."""
    return (
        note.dialect.holds_many_facts
        or not note.document.description
        or note.document.type == "reference"
    )


def _shapes(names: set[str]) -> dict[str, list[str]]:
    """Keyed so that no name can be taken for a shape."""
    found: dict[str, list[str]] = defaultdict(list)
    for name in sorted(names):
        if shape := next((key for key, form in _SHAPES.items() if form.fullmatch(name)), None):
            found[f"<{shape}>"].append(name)
    return found


def _extended(entry: Entry, holding: dict[str, list[Line]]) -> Iterator[Lag]:
    about = telling_words(entry.text) - _SAYS_LITTLE
    for sentence in sentences_with(entry.text, cues.ADDITION, _REFUSED):
        for shape, names in _shapes(tokens(sentence.text)).items():
            lists = holding.get(shape, [])[:_MOST_LINES]
            new = [name for name in names if name not in holding]
            scored = [(_relation(line, shape, about, entry), line) for line in lists if new]
            score, line = max(scored, key=lambda pair: pair[0], default=(0, None))
            if line and score >= 2:
                is_whole = shape.strip("<>") in _SURE_SHAPES or _NEEDS.search(line.subject)
                is_clear = bool(is_whole) or score >= 4
                yield Lag(line, entry, sentence, new[0], is_clear)


def _needed_too(entries: list[Entry], lines: list[Line]) -> Iterator[Lag]:
    """In plain words: "the deploy role needs…", and later "the deploy role also needs…"."""
    needing: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        if _NEEDS.may_be_in(line.passage.text) and (found := _WHO_NEEDS.search(line.passage.text)):
            needing[found["who"].lower()].append(line)
    if not needing:
        return
    for entry in entries:
        for sentence in sentences_with(entry.text, _ALSO):
            found = _WHO_NEEDS.search(sentence.text)
            if not (found and found["also"]) or _shapes(tokens(sentence.text)):
                continue
            what = found["what"].strip()
            lists = needing.get(found["who"].lower(), [])[:_MOST_LINES]
            lacking = telling_words(what).difference(*(telling_words(e.subject) for e in lists))
            is_lacking = len(lacking) > len(telling_words(what)) / 2
            if lists and is_lacking and not is_later(lists[0].date, entry.date):
                yield Lag(lists[0], entry, sentence, f"“{what}”", is_clear=True)


def _relation(line: Line, shape: str, about: set[str], entry: Entry) -> int:
    """How much a list and an entry share, if the line is a list at all."""
    members = _shapes(tokens(line.passage.text))[shape]
    if len(members) < 2:
        return 0
    subject = line.subject
    for member in members:
        subject = subject.replace(member, " ")
    owners = code_names(subject) & tokens(entry.text)
    return len(telling_words(subject) & about) + len(owners)


def _changed(entry: Entry, holding: dict[str, list[Line]]) -> Iterator[Lag]:
    for change in changes(entry.text):
        are_values = all(is_name(v) or re.search(r"\d", v) for v in (change.old, change.new))
        if not are_values or change.how == How.RENAMED:
            continue
        values = telling_words(f"{change.old} {change.new}")
        about = telling_words(change.sentence.text) - values - _SAYS_LITTLE
        for line in holding.get(change.old, [])[:_MOST_LINES]:
            if line.note in {each.note for each in holding.get(change.new, [])[:_MOST_LINES]}:
                continue
            shared = about & telling_words(line.subject)
            is_telling = len(change.old) > 3 and not change.old.islower()
            if shared or is_telling:
                # As "PostgreSQL 14", where the name stands right before the value.
                named = telling_words(" ".join(line.passage.text.split(change.old)[0].split()[-1:]))
                is_named = bool(shared & (telling_words(line.label) | named))
                is_clear = len(shared) + is_telling >= 2 or is_named
                yield Lag(line, entry, change.sentence, change.new, is_clear)


def _fault(lag: Lag) -> Fault:
    memory, log = lag.line.note.memory, lag.entry.note
    line = quote(lag.line.note, lag.line.passage, "Given as current")
    news = log.line_at(lag.entry.start + lag.news.start)
    return Fault(
        memory,
        [memory.path, log.memory.path],
        f"A later entry in “{log.memory.name}” has {lag.name}, which line {line.line} of "
        f"“{memory.name}” lacks.",
        [fixes.open_editor(memory, line.line, "Open that line")],
        {"line": line.text, "log": log.memory.id, "name": lag.name},
        [line, Quote(log.memory, lag.news.bare, news, "Later, in the log", lag.entry.date)],
        is_doubtful=not lag.is_clear,
    )


def _old_names(scope: ScopeView, seen_to: set[Note]) -> Iterator[Fault]:
    for found in scope.once(leftovers):
        log, change = found.witness, found.change
        if not log.is_log:
            continue
        for note, use in found.uses:
            if note in seen_to and change.how == How.MOVED:
                continue
            line = quote(note, use, "Given as current")
            became = f"has become {change.new}" if change.new else "is gone"
            yield Fault(
                note.memory,
                [note.memory.path, log.memory.path],
                f"“{note.memory.name}” still has {change.old}, which, “{log.memory.name}” says, "
                f"{became}.",
                [fixes.open_editor(note.memory, line.line, "Open that line")],
                {"line": line.text, "log": log.memory.id, "name": change.old},
                [line, quote(log, change.sentence, "Later, in the log")],
                is_doubtful=not found.is_clear,
            )


RULE = Rule("summary-behind-log", "Behind its log", 4, find)
