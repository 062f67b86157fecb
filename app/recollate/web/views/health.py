"""How one scope is doing: age, use, budget and open faults, each as a few bars."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate.agents.dialect import INDEX_NAME
from recollate.agents.registry import DIALECTS
from recollate.curate.authors import mcp_client
from recollate.curate.guard import Guard
from recollate.files.encoding import text_of
from recollate.plurals import counted
from recollate.recall.caller import Caller
from recollate.recall.index import build_index
from recollate.recall.reach import Reach
from recollate.store.memories import IS_MEMORY, PRESENT, WITHHELD
from recollate.store.ranking import DAY
from recollate.store.reasons import is_name_only
from recollate.store.scopes import user_scope
from recollate.store.tables import Memory, Scope, Source
from recollate.store.versions import versions_data
from recollate.suggest.listing import SuggestionFilter, count_by_rule
from recollate.suggest.registry import RULES
from recollate.web.address import url

_AGES = {7: "Under a week", 30: "Under a month", 90: "1 to 3 months", 365: "3 to 12 months"}
_OLDEST = "Over a year"
_READS = {7: "In the last week", 30: "In the last month"}
_READ_EARLIER, _NEVER_READ, _NOT_MEASURED = "Longer ago", "Never read", "Not measured"
_NEARLY_FULL = 0.9


@dataclass(frozen=True)
class Bar:
    label: str
    figure: str
    share: float  # of the plot's width
    address: str | None = None
    tone: str = ""  # "unknown", "warning" or "danger"


@dataclass(frozen=True)
class Health:
    total: int
    dated_by_file: int
    unmeasured: int
    doubtful: int
    age: list[Bar]
    use: list[Bar]
    budget: list[Bar]
    faults: list[Bar]


def health(session: Session, guard: Guard, scope: Scope) -> Health:
    """It asks the same few queries, however many memories and folders the scope has."""
    query = select(Memory.updated, Memory.updated_from, Memory.last_used)
    rows = session.exec(
        query.where(Memory.scope_id == scope.id, PRESENT, IS_MEMORY, ~WITHHELD)
    ).all()
    ages = Counter(_span_of(updated, _AGES, _OLDEST) for updated, _, _ in rows)
    reads = Counter(_last_read(last_used) for _, _, last_used in rows)
    doubtful = count_by_rule(session, SuggestionFilter(doubtful=True, scope_id=scope.id))
    return Health(
        total=len(rows),
        dated_by_file=sum(dated_by == "file" for _, dated_by, _ in rows),
        unmeasured=reads[_NOT_MEASURED],
        doubtful=sum(doubtful.values()),
        age=_counts(ages, [*_AGES.values(), _OLDEST]),
        use=_counts(reads, [*_READS.values(), _READ_EARLIER, _NEVER_READ, _NOT_MEASURED]),
        budget=[*_own_indexes(session, scope), _tools_index(session, guard, scope)],
        faults=_faults(session, scope),
    )


def fullest_scope(session: Session) -> Scope:
    query = select(Scope).join(Memory).where(PRESENT).group_by(col(Scope.id))
    return session.exec(query.order_by(func.count().desc()).limit(1)).first() or user_scope(session)


def _span_of(moment: float, spans: dict[int, str], beyond: str) -> str:
    days = (time.time() - moment) / DAY
    return next((label for most, label in spans.items() if days < most), beyond)


def _last_read(last_used: float | None) -> str:
    if last_used is None:
        return _NOT_MEASURED
    return _span_of(last_used, _READS, _READ_EARLIER) if last_used else _NEVER_READ


def _counts(counts: Counter[str], labels: Sequence[str]) -> list[Bar]:
    total = counts.total() or 1
    bars = []
    for label in labels:
        tone = "unknown" if label == _NOT_MEASURED else ""
        bars.append(Bar(label, f"{counts[label]:,}", counts[label] / total, tone=tone))
    return bars


def _own_indexes(session: Session, scope: Scope) -> Iterator[Bar]:
    query = select(Memory, Source).join(Source).order_by(col(Source.label))
    query = query.where(Memory.scope_id == scope.id, PRESENT, Memory.is_index, Source.tracked)
    own = [(m, s) for m, s in session.exec(query) if m.path == os.path.join(s.path, INDEX_NAME)]
    data = versions_data(session, [index.version_id for index, _ in own])
    for index, source in own:
        address = url(f"/memories/{index.id}")
        loads = DIALECTS[source.dialect].loads(text_of(data.get(index.version_id)))
        if index.problem or not loads:
            yield Bar(source.label, "unreadable" if index.problem else "no known limit", 0, address)
            continue
        used, limit, unit = max(loads, key=lambda load: load.used / load.limit)
        figure = f"{used:,} of {limit:,} {unit}"
        tone = "warning" if used >= _NEARLY_FULL * limit else ""
        if used > limit:
            figure, tone = f"{figure}, cut off", "danger"
        yield Bar(source.label, figure, min(1, used / limit), address, tone)


def _tools_index(session: Session, guard: Guard, scope: Scope) -> Bar:
    """As an agent with no folder of its own gets it: with the user-wide memories."""
    caller = Caller.in_scope(session, mcp_client("any"), "any", scope, scope.path)
    index = build_index(Reach(session, guard, caller))
    filled = index.filled
    crowded_out = filled.left_out + sum(not is_name_only(e.memory) for e in filled.named)
    figure = f"{filled.described_bytes:,} of {index.budget:,} bytes"
    if crowded_out:
        figure += f", no room for {counted(crowded_out, 'memory')}"
    share = filled.described_bytes / index.budget
    tone = "warning" if crowded_out or share >= _NEARLY_FULL else ""
    return Bar(
        "Recollate's own index", figure, share, url(f"/settings/agents?scope={scope.id}"), tone
    )


def _faults(session: Session, scope: Scope) -> list[Bar]:
    counts = count_by_rule(session, SuggestionFilter(scope_id=scope.id))
    most = max(counts.values(), default=1)
    return [
        Bar(
            rule.title,
            f"{counts[name]:,}",
            counts[name] / most,
            url(f"/suggestions?{urlencode({'scope': scope.id, 'rule': name})}"),
        )
        for name, rule in RULES.items()
        if name in counts
    ]
