"""The Suggestions tab: which suggestions it shows, in which groups, and where their fixes lead."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.store.memories import get_memory
from recollate.store.scopes import find_scope, scope_title, scope_titles
from recollate.store.suggestion_tables import State, Suggestion
from recollate.store.tables import Memory
from recollate.suggest.fixes import Fix, Remedy
from recollate.suggest.listing import (
    SuggestionFilter,
    Tray,
    count_by_rule,
    list_suggestions,
    mark_of,
    state_of,
)
from recollate.suggest.registry import RULES, chosen_rules
from recollate.suggest.shown import Shown, shown
from recollate.web.address import url

PAGE = 50
_FEW = 8  # of each rule, so that one with hundreds does not bury the rest


@dataclass(frozen=True)
class Query:
    tray: str = ""
    group: str = ""
    scope: str = ""
    rule: str = ""
    memory: str = ""
    doubtful: str = ""
    page: int = 0

    def address(self, **changes: Any) -> str:
        values = {k: v for k, v in (asdict(self) | {"page": 0} | changes).items() if v}
        return address_with(urlencode(values))


def address_with(filters: str) -> str:
    return url(f"/suggestions?{filters}").rstrip("?")


@dataclass(frozen=True)
class Card:
    shown: Shown
    title: str  # of its rule
    scope: str
    state: State
    mark: str

    @property
    def choices(self) -> list[tuple[int, Fix]]:
        return [(place, fix) for place, fix in enumerate(self.shown.fixes) if fix.is_approvable]

    @property
    def reject_label(self) -> str:
        return next(
            (fix.label for fix in self.shown.fixes if fix.remedy == Remedy.REJECT), "Reject"
        )

    @property
    def ways_on(self) -> list[tuple[str, str]]:
        """Labels and addresses of the pages on which a person carries on."""
        if not self.shown.fixes:
            return [("Open it", self._editor(self.shown.memory.id, 0))]
        opening = (fix for fix in self.shown.fixes if fix.remedy == Remedy.OPEN)
        return [(fix.label, self._address(fix)) for fix in opening]

    def _address(self, fix: Fix) -> str:
        asked = fix.arguments
        if asked["page"] == "correct":
            return url("/correct?") + urlencode(
                {key: asked[key] for key in ("memory", "wrong", "right")}
            )
        return self._editor(asked["memory"], asked["line"] or 0)

    def _editor(self, memory_id: str, line: int) -> str:
        beside = urlencode({"line": line, "beside": self.shown.row.id})
        return url(f"/memories/{memory_id}/edit?{beside}")


@dataclass(frozen=True)
class Group:
    title: str
    cards: list[Card]
    count: int  # also of those that are not shown
    rule: str | None = None


@dataclass(frozen=True)
class Tab:
    wanted: SuggestionFilter
    memory: Memory | None
    groups: list[Group]
    counts: dict[str, int]  # by rule, whichever is chosen
    folded: int
    scope: str | None  # its title
    page: int
    pages: int


def tab(session: Session, guard: Guard, query: Query) -> Tab:
    tray = next((each for each in Tray if each == query.tray), Tray.PENDING)
    is_pending = tray == Tray.PENDING
    # Doubtful ones that a person decided on are listed; those that only came and went are not.
    doubtful = None if tray == Tray.DECIDED else is_pending and bool(query.doubtful)
    scope = find_scope(session, query.scope) if query.scope else None
    scope_id, title_of_scope = (scope.id, scope_title(scope)) if scope else (None, None)
    rules = chosen_rules([query.rule] if query.rule else []) or ()
    memory = get_memory(session, query.memory) if query.memory else None
    wanted = SuggestionFilter(tray, doubtful, scope_id, memory.key if memory else None, rules)
    counts = count_by_rule(session, replace(wanted, rules=()))
    total = sum(count for rule, count in counts.items() if not rules or rule in rules)
    by_topic = is_pending and query.group == "topic"
    page = pages = 1
    if is_pending and not (by_topic or rules):
        groups = []
        for rule, count in counts.items():
            few = _FEW if total > PAGE else PAGE
            rows = list_suggestions(session, replace(wanted, rules=[rule]), few)
            groups.append(Group(RULES[rule].title, cards(session, guard, rows), count, rule))
    else:
        pages = max(math.ceil(total / PAGE), 1)
        page = min(max(query.page, 1), pages)
        rows = list_suggestions(session, wanted, PAGE, (page - 1) * PAGE, by_topic=by_topic)
        listed = cards(session, guard, rows)
        if by_topic:
            groups = _topics(listed)
        else:
            title = ", ".join(RULES[rule].title for rule in rules) or tray.capitalize()
            groups = [Group(title, listed, total)] if listed else []
    is_folding = is_pending and not doubtful
    folded = count_by_rule(session, replace(wanted, doubtful=True)) if is_folding else {}
    return Tab(wanted, memory, groups, counts, sum(folded.values()), title_of_scope, page, pages)


def cards(session: Session, guard: Guard, rows: Sequence[Suggestion]) -> list[Card]:
    scopes = scope_titles(session, {row.scope_id for row in rows})
    return [
        Card(
            each,
            RULES[each.row.rule].title,
            scopes[each.row.scope_id],
            state_of(each.row),
            mark_of(each.row),
        )
        for each in shown(session, guard, rows)
    ]


def _topics(listed: list[Card]) -> list[Group]:
    together = groupby(listed, lambda card: (card.shown.row.scope_id, card.shown.topic))
    topics = [(topic, list(each)) for (_, topic), each in together]
    return [Group(topic, some, len(some)) for topic, some in topics]
