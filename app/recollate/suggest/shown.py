"""A stored suggestion as it may be shown today: a value can turn out secret after it was quoted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.secrets.mask import MASK
from recollate.store.memories import by_ids, by_keys
from recollate.store.suggestion_tables import Suggestion
from recollate.store.tables import Json, Memory
from recollate.suggest.fixes import Fix
from recollate.suggest.listing import fixes_of


@dataclass(frozen=True)
class ShownQuote:
    memory: str  # its id
    name: str
    path: str
    text: str
    line: int | None
    label: str
    date: float
    is_file_time: bool = False  # which a copy or a clone sets, so it says little


@dataclass(frozen=True)
class Shown:
    row: Suggestion  # for what is not text
    memory: Memory
    message: str
    topic: str
    quotes: list[ShownQuote]
    fixes: list[Fix]  # without their text, which `editable_text` gives


def shown(session: Session, guard: Guard, rows: Sequence[Suggestion]) -> list[Shown]:
    subjects = by_keys(session, {row.memory_key for row in rows})
    quoted = by_ids(session, {quote["memory"] for row in rows for quote in row.quotes})
    return [
        Shown(
            row,
            subjects[row.memory_key],
            guard.masked(row.message),
            guard.masked(row.topic),
            [_quote(guard, quote, quoted.get(quote["memory"])) for quote in row.quotes],
            [_fix(guard, fix) for fix in fixes_of(row)],
        )
        for row in rows
    ]


def editable_text(guard: Guard, fix: Fix) -> str | None:
    """None also where it would need masking, since masked text is never written back."""
    return None if fix.text is None or guard.findings(fix.text) else fix.text


def _quote(guard: Guard, stored: Json, memory: Memory | None) -> ShownQuote:
    masked: Json = {key: guard.masked(stored[key]) for key in ("name", "text", "label")}
    if memory is None or (memory.withheld and not memory.is_index):
        masked["text"] = MASK  # a quote may hold just a part of a secret, which no scan knows
    return ShownQuote(**stored | masked)


def _fix(guard: Guard, fix: Fix) -> Fix:
    words = {k: guard.masked(fix.arguments[k]) for k in ("wrong", "right") if k in fix.arguments}
    return replace(fix, label=guard.masked(fix.label), arguments=fix.arguments | words, text=None)
