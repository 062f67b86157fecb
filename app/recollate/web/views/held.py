"""A held save as the review screen shows it. All of it is masked."""

import re
from dataclasses import dataclass
from typing import ClassVar

from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.files.diff import Diff
from recollate.review.held import waiting_saves
from recollate.review.prepared import Prepared
from recollate.store.held_tables import HeldSave, HeldState
from recollate.store.scopes import scope_title
from recollate.store.tables import Scope
from recollate.web.views.change import ROWS_IN_FULL
from recollate.web.views.review_card import MOST_LOW_RISK, ROWS_AT_A_GLANCE
from recollate.web.views.review_diff import review_diff

_ITEM = re.compile(r"held-([0-9]{1,17})")


@dataclass(frozen=True)
class HeldView:
    prepared: Prepared
    scope: str
    diff: Diff | None  # None once it is decided

    @property
    def item(self) -> str:
        return item_of(self.prepared.held.id)


@dataclass(frozen=True)
class HeldCard:
    template: ClassVar[str] = "review/held.html"
    seen: int  # its id: the text under one never changes
    view: HeldView | None  # None when it is gone

    @property
    def item(self) -> str:
        return item_of(self.seen)

    @property
    def is_open(self) -> bool:
        return self.view is not None and self.view.diff is not None


def item_of(held_id: int) -> str:
    return f"held-{held_id}"


def held_id_in(item: str) -> int | None:
    return int(match[1]) if (match := _ITEM.fullmatch(item)) else None


def held_card(session: Session, guard: Guard, held_id: int, *, stays: bool) -> HeldCard | None:
    """One that is open `stays` whatever becomes of it, or the next would take its tap."""
    held = session.get(HeldSave, held_id)
    card = HeldCard(held_id, _view(Prepared(session, guard, held), ROWS_IN_FULL) if held else None)
    return card if stays or card.is_open else None


def low_risk_held(session: Session, guard: Guard) -> list[HeldView]:
    saves = waiting_saves(session, HeldSave.weight == 0, limit=MOST_LOW_RISK)
    prepared = (Prepared(session, guard, held) for held in saves)
    return [_view(each, ROWS_AT_A_GLANCE) for each in prepared if not each.needs_care]


def _view(prepared: Prepared, most_rows: int) -> HeldView:
    held, shown = prepared.held, None
    if held.state == HeldState.WAITING:
        before, after = prepared.ends
        old = before.on_disk if before else None
        shown = review_diff(prepared.guard, old, after.on_disk, prepared.name, most_rows)
    scope = prepared.session.get(Scope, held.scope_id)
    return HeldView(prepared, scope_title(scope) if scope else "", shown)
