"""An agent has reported a memory as stale or wrong. A person settles that."""

from collections.abc import Iterator

from recollate.store.reasons import FEEDBACK, doubt_in_words
from recollate.suggest import fixes
from recollate.suggest.note import Note
from recollate.suggest.rule import Fault, Quote, Rule, note_by_note
from recollate.suggest.rules.possibly_superseded import reject
from recollate.suggest.scope_view import ScopeView


def find(scope: ScopeView) -> list[Fault]:
    return note_by_note(scope, scope.all_notes, _faults_of)


def _faults_of(scope: ScopeView, note: Note) -> Iterator[Fault]:
    memory = note.memory
    for reason in (each for each in memory.reasons if each["doubt"] in FEEDBACK):
        said, why = doubt_in_words(reason["doubt"]), scope.guard.masked(reason["note"])
        offered: list[fixes.Fix] = []
        if not note.dialect.read_only:
            offered += fixes.open_correct(memory, memory.description), fixes.open_editor(memory)
        if note.can_retire:
            offered.append(fixes.archive(memory, why or said.capitalize()))
        yield Fault(
            memory,
            [memory.path],
            f"“{memory.name}” was {said} by {reason['author']}" + (f": “{why}”" if why else "."),
            [*offered, fixes.reject("It is right")],
            {"reason": reason["id"]},
            [Quote(memory, note.document.body or memory.description)],
        )


RULE = Rule("reported", "Reported by an agent", 4, find, reject=reject)
