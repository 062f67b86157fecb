"""What a person does with a suggestion: approve a fix, reject it, or put it off."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session, col, select

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.catch_up import catch_up_sources
from recollate.curate.commit import Outcome, Preview, perform, preview
from recollate.curate.plan import Plan, require_present
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Invalid, NotFound, TooLarge
from recollate.store.database import chunks
from recollate.store.history import Operation
from recollate.store.ranking import DAY
from recollate.store.scopes import mark_stale, tracked_sources
from recollate.store.settings import announce
from recollate.store.suggestion_tables import State, Suggestion
from recollate.store.tables import Memory
from recollate.suggest.findings import refresh
from recollate.suggest.fixes import Fix, Remedy
from recollate.suggest.listing import fixes_of, mark_of
from recollate.suggest.registry import RULES
from recollate.suggest.remedies import carry_out

SNOOZE_DAYS = 14
_LONGEST_SNOOZE_DAYS = 365


@dataclass(frozen=True)
class Choice:
    suggestion_id: str
    fix: int | None = None  # its place among the fixes; else the first, if that changes something
    text: str | None = None  # in place of the fix's own
    seen: str | None = None  # the suggestion's mark when it was shown


class MovedOn(Conflict):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} has changed since this was suggested. Look at it again.")


def approve(workspace: Workspace, author: Author, choices: Sequence[Choice]) -> Outcome:
    """As one change. Of several that rest on one memory, only the gravest is applied."""

    def build(plan: Plan) -> None:
        applied = _apply(plan, author, choices)
        if not (plan.on_commit or any(step.changes for step in plan.steps)):
            raise Conflict("That has been mended already.")
        if len(applied) > 1:
            plan.checkpoint = f"Before applying {len(applied):,} suggestions"
        plan.reason = "; ".join(dict.fromkeys(RULES[each.rule].title for each in applied))
        plan.on_commit.append(
            lambda change_id: _settle(plan.session, applied, State.APPROVED, author, change_id)
        )

    workspace.require_writable()
    _look_for_other_mends(workspace, [choice.suggestion_id for choice in choices])
    return perform(workspace, author, Operation.FIX, build)


def preview_fix(workspace: Workspace, author: Author, choice: Choice) -> Preview:
    def build(plan: Plan) -> None:
        _apply(plan, author, [choice])

    return preview(workspace, Operation.FIX, build)


def reject(workspace: Workspace, author: Author, suggestion_ids: Sequence[str]) -> Outcome:
    """Each stays away until its evidence changes. It is a change only if it clears a reason."""

    def build(plan: Plan) -> None:
        suggestions = _undecided(plan.session, suggestion_ids)
        for suggestion in suggestions:
            if clear := RULES[suggestion.rule].reject:
                step = plan.step(plan.session.get_one(Memory, suggestion.memory_key))
                step.is_subject = True
                clear(plan, step, suggestion.evidence)
        plan.on_commit.append(
            lambda change_id: _settle(plan.session, suggestions, State.REJECTED, author, change_id)
        )

    return perform(workspace, author, Operation.STATUS, build)


def snooze(
    workspace: Workspace, author: Author, suggestion_ids: Sequence[str], days: int = SNOOZE_DAYS
) -> None:
    workspace.require_writable()
    if not 1 <= days <= _LONGEST_SNOOZE_DAYS:
        raise Invalid(f"A snooze lasts from 1 to {_LONGEST_SNOOZE_DAYS} days.")
    with workspace.writing() as session:
        suggestions = _undecided(session, suggestion_ids)
        _settle(session, suggestions, State.SNOOZED, author, until=time.time() + days * DAY)


def reopen(workspace: Workspace, suggestion_ids: Sequence[str]) -> None:
    """Those that were rejected or snoozed. An approval is undone by reverting its change."""
    workspace.require_writable()
    with workspace.writing() as session:
        put_off = (State.REJECTED, State.SNOOZED)
        suggestions = [s for s in get_suggestions(session, suggestion_ids) if s.state in put_off]
        _settle(session, suggestions, State.PENDING, None)
        mark_stale(session, {each.scope_id for each in suggestions})


def get_suggestions(session: Session, suggestion_ids: Sequence[str]) -> list[Suggestion]:
    wanted = list(dict.fromkeys(suggestion_ids))
    if not wanted:
        raise Invalid("Choose at least one suggestion.")
    if len(wanted) > limits.BULK_MEMORIES:
        raise TooLarge(f"One action takes at most {limits.BULK_MEMORIES:,} suggestions.")
    found = session.exec(select(Suggestion).where(col(Suggestion.id).in_(wanted))).all()
    if len(found) < len(wanted):
        raise NotFound("There is no such suggestion. What it was about may have been mended.")
    return list(found)


def _look_for_other_mends(workspace: Workspace, suggestion_ids: Sequence[str]) -> None:
    """A suggestion that quotes nothing may have been mended in a file that it does not name."""
    with workspace.reading() as session:
        suggestions = get_suggestions(session, suggestion_ids)
        scope_ids = {each.scope_id for each in suggestions if not each.revisions}
        source_ids = [s.id for scope_id in scope_ids for s in tracked_sources(session, scope_id)]
    if scope_ids:
        catch_up_sources(workspace, source_ids)
        refresh(workspace, scope_ids=scope_ids, only={each.rule for each in suggestions})


def _undecided(session: Session, suggestion_ids: Sequence[str]) -> list[Suggestion]:
    suggestions = get_suggestions(session, suggestion_ids)
    for each in suggestions:
        if each.state == State.APPROVED:
            raise Conflict("That suggestion has been approved already.")
        if each.state == State.EXPIRED:
            raise Conflict("That has been mended already, or its evidence has changed.")
    return suggestions


def _apply(plan: Plan, author: Author, choices: Sequence[Choice]) -> list[Suggestion]:
    by_id = {choice.suggestion_id: choice for choice in choices}
    # Gravest first: a dead pointer that is led to a file spares that file a second one.
    order = list(RULES)
    suggestions = sorted(_undecided(plan.session, list(by_id)), key=lambda s: order.index(s.rule))
    applied: list[Suggestion] = []
    for suggestion in suggestions:
        fix = _chosen_fix(suggestion, by_id[suggestion.id])
        if _is_overtaken(plan, suggestion):
            continue
        if fix.remedy == Remedy.OWN:
            mend = RULES[suggestion.rule].mend
            step = plan.step(plan.session.get_one(Memory, suggestion.memory_key))
            require_present([step])
            assert mend is not None
            mend(plan, step, {**suggestion.evidence, **fix.arguments, "text": fix.text})
        else:
            carry_out(plan, author, fix)
        applied.append(suggestion)
    if left := len(suggestions) - len(applied):
        plan.warnings.append(
            f"{left} of them rested on a memory that another has just changed, and had to wait."
        )
    for step in plan.steps:
        step.is_subject = step.changes
    return applied


def _chosen_fix(suggestion: Suggestion, choice: Choice) -> Fix:
    if choice.seen is not None and choice.seen != mark_of(suggestion):
        raise MovedOn("A memory")
    fixes, place = fixes_of(suggestion), choice.fix or 0
    if not (0 <= place < len(fixes) and fixes[place].is_approvable):
        raise Invalid("This suggestion has no safe fix of that kind. Edit the file by hand.")
    if choice.text is not None and fixes[place].text is None:
        raise Invalid("That fix has no text to edit.")
    return fixes[place] if choice.text is None else replace(fixes[place], text=choice.text)


def _is_overtaken(plan: Plan, suggestion: Suggestion) -> bool:
    """Whether this very plan has changed what it rests on. Refuses if anything else has."""
    cited = [
        memory
        for ids in chunks(suggestion.revisions)
        for memory in plan.session.exec(select(Memory).where(col(Memory.id).in_(ids)))
    ]
    if len(cited) < len(suggestion.revisions):
        raise MovedOn("A memory")
    for memory in cited:
        if memory.revision != suggestion.revisions[memory.id]:
            raise MovedOn(f"“{memory.name}”")
    subject = plan.step(plan.session.get_one(Memory, suggestion.memory_key))
    is_retired = subject.changes and not subject.after.present
    return is_retired or any(step.changes for step in list(map(plan.step, cited)))


def _settle(
    session: Session,
    suggestions: Sequence[Suggestion],
    state: State,
    author: Author | None,
    change_id: int | None = None,
    until: float | None = None,
) -> None:
    for each in suggestions:
        each.state, each.since, each.until = state, time.time(), until
        each.decided_by, each.change_id = author.name if author else None, change_id
    announce(session)
