"""Old names that live on after a memory has recorded their end."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.changes import Change, How, changes, is_name
from recollate.suggest.hindsight.holders import holders_of
from recollate.suggest.hindsight.names import is_code_like, tokens, whole
from recollate.suggest.hindsight.prose import Passage, blocks, date_in, is_later, last_written
from recollate.suggest.hindsight.quoting import said_by
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView

_OF_THE_PAST = cues.Cue("""
    old, former, formerly, legacy, previously, used to,
    ehemals, früher, ancien, antiguo, antigo, 旧, 以前, 原来, 이전, 기존""")
_WARNING = cues.Cue("instead of, not, never, don't, avoid, nicht, statt, 不要")
_KNOWS_BETTER = (cues.GONE, cues.RENAME, cues.MOVE, cues.RETRACTED)
_REACH = 40


@dataclass(frozen=True)
class Leftover:
    change: Change
    witness: Note
    uses: list[tuple[Note, Passage]]
    is_clear: bool


def leftovers(scope: ScopeView) -> list[Leftover]:
    recorded: dict[str, list[tuple[Note, Change]]] = defaultdict(list)
    for note, its_changes in scope.sifted(scope.notes, _changes_of_names):
        for change in its_changes:
            recorded[change.old].append((note, change))
    if not recorded:
        return []
    new_names = {change.new for each in recorded.values() for _, change in each}
    holders = holders_of(scope, scope.all_notes, _names_in_use, new_names | recorded.keys())
    found = []
    for old, records in recorded.items():
        witness, change = max(records, key=lambda pair: (pair[1].how == How.RENAMED, _date(*pair)))
        if any(back.new == old for _, back in recorded.get(change.new, ())):
            continue
        witnesses = {note for note, _ in records}
        unaware = (n for n in holders[old] if n not in witnesses and n not in holders[change.new])
        uses = [(note, use) for note in unaware if (use := _use(note, old))]
        # A name that is still written afterwards has kept some meaning.
        date = _date(witness, change) or None
        earlier = [(note, use) for note, use in uses if not is_later(last_written(note), date)]
        if earlier:
            is_clear = len(earlier) * 2 > len(uses) and _is_clear(change, witness, earlier)
            found.append(Leftover(change, witness, earlier, is_clear))
    return found


def _changes_of_names(_scope: ScopeView, note: Note) -> list[Change]:
    return list(filter(_is_of_names, changes(said_by(note))))


def _names_in_use(_scope: ScopeView, note: Note, wanted: Set[str]) -> Set[str]:
    return set() if note.is_log or note.dialect.read_only else tokens(said_by(note)) & wanted


def _is_of_names(change: Change) -> bool:
    if change.how == How.CHANGED or not is_name(change.old):
        return False
    is_quoted = f"`{change.new}" in change.sentence.text
    return change.how == How.REMOVED or is_name(change.new) or is_quoted


def _is_clear(change: Change, witness: Note, uses: list[tuple[Note, Passage]]) -> bool:
    """What is replaced in one place may well stay in another."""
    if change.how == How.RENAMED:
        return is_code_like(change.old) or f"`{change.old}`" in change.sentence.text
    in_summary = any(whole(change.old).search(note.document.description) for note, _ in uses)
    if in_summary and any(each.old == change.old for each in changes(witness.document.description)):
        return True  # it is what both memories are about
    is_path = "/" in change.old
    return is_code_like(change.old) and (in_summary or is_path)


def _date(note: Note, change: Change) -> float:
    return date_in(change.sentence.text) or last_written(note) or 0


def _use(note: Note, name: str) -> Passage | None:
    """The first, unless the note knows that the name is gone."""
    pattern, first = whole(name), None
    for block in blocks(said_by(note)):
        for sentence in block.sentences if name in block.text else ():
            if match := pattern.search(sentence.text):
                near = sentence.prose[max(match.start() - _REACH, 0) : match.end() + _REACH]
                if any(cue.search(near) for cue in _KNOWS_BETTER) or "~~" in sentence.text:
                    return None
                lead = sentence.prose[: match.start()]
                if not (_OF_THE_PAST.search(lead) or _WARNING.search(lead[-_REACH:])):
                    first = first or sentence
    return first
