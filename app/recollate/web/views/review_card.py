"""A run as it is shown, and what review adds to a memory's detail. All of it is masked."""

from dataclasses import dataclass
from typing import ClassVar

from sqlmodel import Session

from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.files.diff import Diff, diff
from recollate.review.comments import comments_on
from recollate.review.queue import LOW_RISK, in_order
from recollate.review.reviewer import Reviewer, reviewer_of
from recollate.review.risks import Risk
from recollate.review.runs import Run, risks_in, run_of, runs_of
from recollate.store.review_tables import Comment, Review, Waiting
from recollate.store.scopes import scope_titles
from recollate.store.tables import Memory, Source, Status
from recollate.web.views.change import ROWS_IN_FULL, state_notes, unseen_difference
from recollate.web.views.review_diff import review_diff

MOST_LOW_RISK = 200
ROWS_AT_A_GLANCE = 30
# A longer text is scanned and compared only when someone asks, not at every live update.
_LARGE_BYTES = 128 * 1024


@dataclass(frozen=True)
class RunView:
    run: Run
    scope: str
    notes: list[str]
    diff: Diff | None  # None while it is too long to show unasked
    pointer: Diff | None


@dataclass(frozen=True)
class RunCard:
    template: ClassVar[str] = "review/run.html"
    item: str
    seen: int  # the newest change that the page was opened on
    view: RunView
    risks: list[Risk] | None  # None as for its diff
    comments: list[tuple[Comment, str]]  # each with its masked text
    review: Review | None  # made while the page was open
    is_editable: bool

    @property
    def is_open(self) -> bool:
        return self.review is None and self.view.run.waiting.last_change == self.seen


@dataclass(frozen=True)
class MemoryReview:
    reviewer: Reviewer | None
    is_waiting: bool
    comments: list[tuple[Comment, str]]


def run_card(
    session: Session,
    guard: Guard,
    waiting: Waiting,
    seen: int,
    whole: bool,
    review: Review | None = None,
) -> RunCard:
    run = run_of(session, waiting)
    titles = scope_titles(session, [run.memory.scope_id])
    memory, view = run.memory, _view(guard, run, titles, ROWS_IN_FULL, whole)
    dialect = DIALECTS[session.get_one(Source, memory.source_id).dialect]
    is_locked = memory.withheld or memory.problem or dialect.read_only
    return RunCard(
        item=memory.id,
        seen=seen,
        view=view,
        risks=risks_in(session, guard, run) if view.diff else None,
        comments=masked_comments(session, guard, memory),
        review=review,
        is_editable=memory.status == Status.NORMAL and not is_locked,
    )


def low_risk_views(session: Session, guard: Guard) -> list[RunView]:
    runs = runs_of(session, [row for row, _ in in_order(session, LOW_RISK, limit=MOST_LOW_RISK)])
    titles = scope_titles(session, {run.memory.scope_id for run in runs})
    return [_view(guard, run, titles, ROWS_AT_A_GLANCE, False) for run in runs]


def memory_review(session: Session, guard: Guard, memory: Memory) -> MemoryReview:
    is_waiting = session.get(Waiting, memory.key) is not None
    comments = masked_comments(session, guard, memory)
    return MemoryReview(reviewer_of(session, memory), is_waiting, comments)


def masked_comments(session: Session, guard: Guard, memory: Memory) -> list[tuple[Comment, str]]:
    return [(each, guard.masked(each.text)) for each in comments_on(session, memory.key)]


def _view(guard: Guard, run: Run, titles: dict[str, str], most_rows: int, whole: bool) -> RunView:
    before, after = run.before, run.after
    old, new = before.on_disk if before else None, after.on_disk
    notes = state_notes(guard, before.state() if before else None, after.state())
    shown = None
    if whole or len(old or b"") + len(new or b"") <= _LARGE_BYTES:
        shown = review_diff(guard, old, new, run.memory.name, most_rows)
        if not shown.hunks and old and new and old != new:
            notes.append(unseen_difference(old, new))
    if run.memory.problem:
        notes.append(run.memory.problem)
    was, now = map(guard.masked, run.pointer)
    scope = titles[run.memory.scope_id]
    return RunView(run, scope, notes, shown, diff(was, now) if was != now else None)
