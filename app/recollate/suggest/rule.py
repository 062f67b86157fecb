"""What a module under `rules/` gives: a way to find a fault, and a way to mend it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from recollate.curate.plan import Plan
from recollate.curate.step import Step
from recollate.store.tables import Json, Memory
from recollate.suggest.scope_view import ScopeView


@dataclass(frozen=True)
class Fault:
    memory: Memory  # the file that it is about
    paths: list[str]  # the file to mend first
    message: str
    fix: str | None  # the label of the fix, where one is safe
    evidence: Json = field(default_factory=dict)  # a dismissal holds while this stays the same


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    find: Callable[[ScopeView], Iterable[Fault]]
    # Gets the step of the fault's memory and its evidence, and works from today's text.
    mend: Callable[[Plan, Step, Json], None]
    # For a finding that agents see as a reason: what dismissing it does to the memory.
    reject: Callable[[Plan, Step, Json], None] | None = None
