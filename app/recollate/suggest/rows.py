"""From the faults that were found in a scope to the rows that are stored."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from recollate.agents.registry import DIALECTS
from recollate.files.lines import plain
from recollate.store.reasons import is_name_only
from recollate.store.tables import Memory
from recollate.suggest.clusters import clusters
from recollate.suggest.fixes import Remedy
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView

Row = dict[str, Any]
_Cited = tuple[tuple[str, str, int], ...]  # id, name and share of the blame; its own memory first

_LONGEST_QUOTE = 1_200
_MOST_QUOTES = 6
# How much of a file an agent loads in every session.
_WHOLE, _SUMMARY, _NOTHING = 3.0, 2.0, 1.0


class _Made(NamedTuple):
    fault: Fault  # held, so that no other can get its id
    row: Row
    cited: _Cited


def rows_for(scope: ScopeView, faults: Sequence[tuple[Rule, Fault]]) -> dict[str, Row]:
    last = scope.lasting(_last_made)
    made = [last.get(id(f)) or _Made(f, _row(scope, rule, f), _cited(f)) for rule, f in faults]
    topics, rows = _topics(Counter(each.cited for each in made)), {}
    last.clear()
    for each in made:
        # A row that stays the very same object is quickly compared with what is stored.
        is_same = each.row.get("topic") == (topic := topics[each.cited[0][0]])
        kept = each if is_same else each._replace(row=each.row | {"topic": topic})
        last[id(kept.fault)], rows[kept.row["id"]] = kept, kept.row
    return rows


def _last_made(_scope: ScopeView) -> dict[int, _Made]:
    """By the id of each fault. A rule gives the very same one only while its files are the same."""
    return {}


def _row(scope: ScopeView, rule: Rule, fault: Fault) -> Row:
    identity = [rule.name, scope.scope.id, fault.memory.id, fault.evidence]
    return {
        "id": hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:12],
        "rule": rule.name,
        "scope_id": scope.scope.id,
        "memory_key": fault.memory.key,
        "paths": fault.paths,
        "message": plain(fault.message),
        "evidence": _as_read_back(fault.evidence),
        "quotes": [_stored(quote) for quote in fault.quotes[:_MOST_QUOTES]],
        "fixes": _as_read_back([asdict(fix) | {"label": plain(fix.label)} for fix in fault.fixes]),
        "revisions": {memory.id: memory.revision for memory in _relied_on(scope, fault)},
        "is_doubtful": fault.is_doubtful,
        "weight": rule.gravity * _exposure(scope, fault.memory),
    }


def _as_read_back(value: object) -> Any:
    """Or a tuple would differ from the stored list, and be stored again at every run."""
    return json.loads(json.dumps(value))


def _relied_on(scope: ScopeView, fault: Fault) -> list[Memory]:
    """What it quotes and what its fixes name, for a big cluster is not quoted whole."""
    memories = [quote.memory for quote in fault.quotes if quote.binds]
    for fix in fault.fixes:
        if fix.is_approvable and fix.remedy != Remedy.OWN:
            named = [fix.arguments.get("memory"), fix.arguments.get("survivor"), *fix.retired_ids]
            files = scope.lasting(_files_by_id)
            memories += (files[each] for each in named if each in files)
    # An index changes with every save beside it, and its fixes work from today's text.
    return [memory for memory in memories if not memory.is_index]


def _files_by_id(scope: ScopeView) -> dict[str, Memory]:
    views = [scope, scope.widest] if scope.widest else [scope]
    return {memory.id: memory for view in views for memory in view.files.values()}


def _stored(quote: Quote) -> Row:
    text, memory = plain(quote.text).strip(), quote.memory
    return {
        "memory": memory.id,
        "name": memory.name,
        "path": memory.path,
        "text": text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…",
        "line": quote.line,
        "label": quote.label,
        "date": quote.date or memory.valid_from or memory.updated,
        "is_file_time": not (quote.date or memory.valid_from) and memory.updated_from == "file",
    }


def _exposure(scope: ScopeView, memory: Memory) -> float:
    dialect = DIALECTS[scope.source(memory.source_id).dialect]
    if memory.is_index or memory.pinned or dialect.is_instructions:
        return _WHOLE
    is_listed = dialect.counts_uses or memory.key in scope.pointers
    return _SUMMARY if is_listed and not is_name_only(memory) else _NOTHING


def _cited(fault: Fault) -> _Cited:
    quoted = [] if fault.is_doubtful else [quote.memory for quote in fault.quotes]
    memories = {m.id: m for m in (fault.memory, *quoted) if m is fault.memory or not m.is_index}
    return tuple((m.id, m.name, 2 if m.path == fault.paths[0] else 1) for m in memories.values())


def _topics(faults: Counter[_Cited]) -> dict[str, str]:
    """By memory id. Faults that share a memory share a topic, named after the most at fault."""
    blame: Counter[str] = Counter()
    names: dict[str, str] = {}
    links = []
    for cited, count in faults.items():
        for memory_id, name, share in cited:
            links.append((cited[0][0], memory_id))
            blame[memory_id] += share * count
            names[memory_id] = name
    most_blamed_first = [memory_id for memory_id, _ in blame.most_common()]
    return {each: names[topic[0]] for topic in clusters(most_blamed_first, links) for each in topic}
