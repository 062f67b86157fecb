"""What a person does with a suggestion: approve a fix, reject it, or put it off."""

import time
from collections.abc import Sequence

from sqlmodel import Session, col, select

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.catching_up.catch_up import catch_up_sources
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, Preview, perform, preview
from recollate.curate.writing.plan import Plan
from recollate.errors import Conflict, Invalid, NotFound, TooLarge
from recollate.store.history import Operation
from recollate.store.ranking import DAY
from recollate.store.scopes import tracked_sources
from recollate.store.sight import require_reach
from recollate.store.suggestion_tables import State, Suggestion
from recollate.store.tables import Memory
from recollate.suggest.applying import Choice as Choice
from recollate.suggest.applying import apply_fixes
from recollate.suggest.findings import refresh
from recollate.suggest.fixes import Remedy
from recollate.suggest.registry import RULES
from recollate.suggest.storing import settle


def approve(workspace: Workspace, author: Author, choices: Sequence[Choice]) -> Outcome:
    """As one change. Of several that rest on one memory, only the gravest is applied."""
    ids = [choice.suggestion_id for choice in choices]

    def build(plan: Plan) -> None:
        suggestions = _undecided(plan.session, ids)
        applied = apply_fixes(plan, author, suggestions, choices)
        if not (plan.on_commit or any(step.changes for step in plan.steps)):
            raise Conflict("That has been mended already.")
        if len(applied) > 1:
            plan.checkpoint = f"Before applying {len(applied):,} suggestions"
        plan.reason = "; ".join(dict.fromkeys(RULES[each.rule].title for each, _ in applied))
        rated = [each for each, fix in applied if fix.remedy == Remedy.CONFIRM]
        changed = [each for each, fix in applied if fix.remedy != Remedy.CONFIRM]
        _settle_on_commit(plan, author, State.APPROVED, changed, rated)

    workspace.require_writable()
    _look_for_other_mends(workspace, ids)
    return perform(workspace, author, Operation.FIX, build)


def preview_fix(workspace: Workspace, author: Author, choice: Choice) -> Preview:
    def build(plan: Plan) -> None:
        apply_fixes(plan, author, _undecided(plan.session, [choice.suggestion_id]), [choice])

    return preview(workspace, Operation.FIX, build)


def reject(workspace: Workspace, author: Author, suggestion_ids: Sequence[str]) -> Outcome:
    """Each stays away until its evidence changes. It is a change only if it clears a reason."""

    def build(plan: Plan) -> None:
        cleared: list[Suggestion] = []
        others: list[Suggestion] = []
        for suggestion in _undecided(plan.session, suggestion_ids):
            if suggestion.state == State.REJECTED:
                continue
            if _clear(plan, suggestion):
                cleared.append(suggestion)
            else:
                others.append(suggestion)
        _settle_on_commit(plan, author, State.REJECTED, cleared, others)

    return perform(workspace, author, Operation.STATUS, build)


def snooze(
    workspace: Workspace,
    author: Author,
    suggestion_ids: Sequence[str],
    days: int = limits.SNOOZE_DAYS,
) -> None:
    workspace.require_writable()
    if not 1 <= days <= limits.LONGEST_SNOOZE_DAYS:
        raise Invalid(f"A snooze lasts from 1 to {limits.LONGEST_SNOOZE_DAYS} days.")
    with workspace.writing() as session:
        suggestions = _undecided(session, suggestion_ids)
        settle(session, suggestions, State.SNOOZED, author.name, until=time.time() + days * DAY)


def get_suggestions(session: Session, suggestion_ids: Sequence[str]) -> list[Suggestion]:
    """To decide on them."""
    wanted = list(dict.fromkeys(suggestion_ids))
    if not wanted:
        raise Invalid("Choose at least one suggestion.")
    if len(wanted) > limits.BULK_MEMORIES:
        raise TooLarge(f"One action takes at most {limits.BULK_MEMORIES:,} suggestions.")
    query = select(Suggestion).where(
        col(Suggestion.id).in_(wanted), col(Suggestion.rule).in_(RULES)
    )
    found = session.exec(query).all()
    if len(found) < len(wanted):
        raise NotFound("There is no such suggestion. What it was about may have been mended.")
    for each in found:
        require_reach(session, each.scope_id)
    return list(found)


def _look_for_other_mends(workspace: Workspace, suggestion_ids: Sequence[str]) -> None:
    """A suggestion that quotes nothing may have been mended in a file that it does not name."""
    with workspace.reading() as session:
        suggestions = get_suggestions(session, suggestion_ids)
        scope_ids = {each.scope_id for each in suggestions if not each.revisions}
        source_ids = [s.id for scope_id in scope_ids for s in tracked_sources(session, scope_id)]
    if scope_ids:
        catch_up_sources(workspace, source_ids)
        rules = {each.rule for each in suggestions if not each.revisions}
        refresh(workspace, scope_ids=scope_ids, only=rules)


def _undecided(session: Session, suggestion_ids: Sequence[str]) -> list[Suggestion]:
    suggestions = get_suggestions(session, suggestion_ids)
    for each in suggestions:
        if each.state == State.APPROVED:
            raise Conflict("That suggestion has been approved already.")
        if each.state == State.EXPIRED:
            raise Conflict("That has been mended already, or its evidence has changed.")
    return suggestions


def _clear(plan: Plan, suggestion: Suggestion) -> bool:
    """Whether rejecting it changes its memory."""
    if (clear := RULES[suggestion.rule].reject) is None or not suggestion.evidence:
        return False
    step = plan.step(plan.session.get_one(Memory, suggestion.memory_key))
    step.is_subject, before = True, step.after
    clear(plan, step, suggestion.evidence)
    return step.after != before


def _settle_on_commit(
    plan: Plan,
    author: Author,
    state: State,
    in_the_change: Sequence[Suggestion],
    beside_it: Sequence[Suggestion],
) -> None:
    def store(change_id: int | None) -> None:
        settle(plan.session, in_the_change, state, author.name, change_id)
        settle(plan.session, beside_it, state, author.name)

    plan.on_commit.append(store)
