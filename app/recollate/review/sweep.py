"""Reverting all that one agent did in a span of time, as one change. Others' work survives."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlmodel import Session

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.catching_up.listing import is_stub
from recollate.curate.revert import undone_alone
from recollate.curate.touched import Touched
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform, preview
from recollate.curate.writing.conform import allows
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Refusal, TooLarge
from recollate.review.sweep_indexes import mend_indexes, place_of
from recollate.review.sweep_span import Span, Streak, streaks_by_file
from recollate.store.checkpoints import newest_change_id
from recollate.store.history import Operation, Snapshot
from recollate.store.memories import by_keys
from recollate.store.tables import Memory

_BUILT_ON = "Later work builds on it."


@dataclass(frozen=True)
class Undoing:
    memory: Memory
    now: Snapshot
    then: Snapshot
    keeps_later_work: bool

    @property
    def action(self) -> str:
        if self.now.present == self.then.present:
            return "change"
        return "remove" if self.now.present else "bring back"


@dataclass(frozen=True)
class Left:
    memory: Memory
    why: str


@dataclass
class Sweep:
    span: Span
    previewed_at: int = 0  # the newest change that it knows
    undoings: list[Undoing] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)
    outcome: Outcome | None = None  # None for a preview


def preview_sweep(workspace: Workspace, span: Span) -> Sweep:
    sweep = Sweep(span)
    preview(workspace, Operation.REVERT, lambda plan: _build(plan, sweep, None))
    return sweep


def revert_agent(
    workspace: Workspace, author: Author, span: Span, previewed_at: int | None = None
) -> Sweep:
    """What the agent did after `previewed_at` was not shown, so it stays like anyone's."""
    sweep = Sweep(span)

    def build(plan: Plan) -> None:
        _build(plan, sweep, previewed_at)
        if not sweep.undoings:
            cause = f" “{sweep.left[0].memory.name}”: {sweep.left[0].why}" if sweep.left else ""
            raise Conflict(f"Nothing that {span.author} did then is left to revert.{cause}")
        since, until = map(_moment, (span.since, min(span.until or time.time(), time.time())))
        plan.reason = f"All by {span.author} from {since} to {until}"

    sweep.outcome = perform(workspace, author, Operation.REVERT, build)
    return sweep


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))


def _build(plan: Plan, sweep: Sweep, newest: int | None) -> None:
    session = plan.session
    sweep.previewed_at = newest_change_id(session) if newest is None else newest
    streaks = streaks_by_file(session, sweep.span, sweep.previewed_at)
    files = by_keys(session, streaks)
    if sum(not memory.is_index for memory in files.values()) > limits.BULK_MEMORIES:
        raise TooLarge(
            f"One action takes at most {limits.BULK_MEMORIES:,} memories. Choose a shorter span."
        )
    sources = (plan.source(memory.source_id) for memory in files.values())
    plan.need_whole(*(source for source in sources if source.tracked))
    left = {
        key: Left(files[key], why)
        for key in streaks
        if (why := _undo(plan, files[key], streaks[key]))
    }
    left |= _leave_taken_paths(plan)
    mend_indexes(plan, streaks, left.keys())
    sweep.undoings = []
    for step in plan.steps:
        if step.changes and step.memory and step.before:
            step.is_subject = not step.is_index
            own = streaks.get(step.memory.key)
            is_merged = own is not None and not _is_as_left_by(session, own, step.before)
            sweep.undoings.append(Undoing(step.memory, step.before, step.after, is_merged))
    sweep.undoings.sort(key=lambda each: (each.memory.is_index, each.memory.name.casefold()))
    # An index that only followed its memories has been mended with them.
    sweep.left = [
        each for key, each in left.items() if any(streak.is_subject for streak in streaks[key])
    ]


def _is_as_left_by(session: Session, streaks: Sequence[Streak], now: Snapshot) -> bool:
    return len(streaks) == 1 and streaks[0].ends(session)[1] == now


def _undo(plan: Plan, memory: Memory, streaks: Sequence[Streak]) -> str | None:
    """Sets the file's step, whole or not at all. Returns why not."""
    try:
        step = plan.step(memory)
    except Refusal as refusal:
        return str(refusal)
    now = step.after
    for streak in reversed(streaks):
        touched = Touched(step, memory, *streak.ends(plan.session))
        if step.after == touched.earlier:
            continue
        undone = touched.earlier if step.after == touched.after else undone_alone(touched)
        is_pinned_since = step.after.pinned and not touched.after.pinned
        is_written_anew = step.after.present > touched.after.present and (
            step.after.data != touched.earlier.data
        )
        if undone is None or is_written_anew:
            step.after = now
            return _BUILT_ON
        if is_pinned_since and not undone.present:
            step.after = now
            return "A person has pinned it since."
        step.after = undone
    if why := step.changes and _why_not(plan, step, now):
        step.after = now
    return why or None


def _why_not(plan: Plan, step: Step, now: Snapshot) -> str | None:
    dialect, then = plan.dialect(step), step.after
    if not allows(dialect, now, then):
        return dialect.read_only
    if then.present and then.data is None:
        return "It could not be read then, so there is no text of it."
    if plan.guard.values(then.on_disk) - plan.guard.values(now.on_disk):
        return "That would put a secret back on disk."
    return None


def _leave_taken_paths(plan: Plan) -> dict[int, Left]:
    """One that is left may keep a path that another wanted, so this goes on until none is."""
    left: dict[int, Left] = {}
    while True:
        moves = [(step, place_of(step.before), place_of(step.after)) for step in plan.steps]
        free = {old for _, old, new in moves if old != new}
        count, claimed = len(left), set[str]()
        for step, old, new in moves:
            if new and new != old and step.memory and step.before:
                is_used = os.path.lexists(new) and not is_stub(plan.dialect(step), new)
                if new in claimed or (is_used and new not in free):
                    step.after = step.before
                    left[step.memory.key] = Left(step.memory, "Another file has its path now.")
                claimed.add(new)
        if len(left) == count:
            return left
