"""What a module under `rules/` gives: a way to find a fault, with its evidence and its fixes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.store.tables import Json, Memory
from recollate.suggest.fixes import Fix
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView


@dataclass(frozen=True)
class Quote:
    """A fix is refused once a quoted file has moved on."""

    memory: Memory
    text: str
    line: int | None = None  # of the file, from 1
    label: str = ""  # such as "Its summary" or "Later"
    date: float | None = None  # when it was true, if that is not when the file was updated
    binds: bool = True  # False where the fix works from today's text, whatever else has changed


@dataclass(frozen=True)
class Fault:
    memory: Memory  # the file that it is about
    paths: list[str]  # the file to mend first
    message: str  # why, in a sentence
    fixes: Sequence[Fix] = ()  # the likeliest first
    evidence: Json = field(default_factory=dict)  # a rejection holds while this stays the same
    quotes: Sequence[Quote] = ()
    is_doubtful: bool = False  # then it is folded away, and not counted


def by_outline(find: Callable[[ScopeView], Iterable[Fault]]) -> Callable[[ScopeView], list[Fault]]:
    """For a rule that no edit in place bears on: see `Workings.lasting`."""
    return lambda scope: scope.lasting(_listing(find))


def note_by_note(
    scope: ScopeView, notes: Sequence[Note], find: Callable[..., Iterable[Fault]], *more: object
) -> list[Fault]:
    """For a rule that judges each note by itself. The terms are those of `Workings.sifted`."""
    return [fault for _, faults in scope.sifted(notes, _listing(find), *more) for fault in faults]


@cache
def _listing(find: Callable[..., Iterable[Fault]]) -> Callable[..., list[Fault]]:
    return lambda *arguments: list(find(*arguments))


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    gravity: int  # from 1, a blemish, to 5, an agent will act on something wrong
    # None for suggestions that are handed in, which last until a quoted file moves on.
    find: Callable[[ScopeView], Iterable[Fault]] | None
    # For `fixes.own`: gets the step of the fault's memory and its evidence.
    mend: Callable[[Plan, Step, Json], None] | None = None
    # For a finding that agents see as a reason: what rejecting it does to the memory.
    reject: Callable[[Plan, Step, Json], None] | None = None
