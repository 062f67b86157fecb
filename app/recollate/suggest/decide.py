"""What a person does with a suggestion: apply its fix, or dismiss it."""

import time
from collections.abc import Sequence

from sqlmodel import Session

from recollate.curate.authors import Author
from recollate.curate.catch_up import catch_up_sources
from recollate.curate.commit import Outcome, perform
from recollate.curate.plan import Plan, require_present
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Invalid, NotFound
from recollate.store.history import Operation
from recollate.store.settings import announce
from recollate.store.tables import Dismissal, Memory, Suggestion
from recollate.suggest.findings import refresh
from recollate.suggest.registry import RULES


def apply_fixes(workspace: Workspace, author: Author, suggestion_ids: Sequence[str]) -> Outcome:
    """As one change."""

    def build(plan: Plan) -> None:
        titles: dict[str, None] = {}
        chosen = [_get(plan.session, each) for each in suggestion_ids]
        # Gravest first: a dead pointer that is led to a file spares that file a second one.
        for suggestion in sorted(chosen, key=lambda each: list(RULES).index(each.rule)):
            if suggestion.fix is None:
                raise Invalid("This suggestion has no safe fix. Edit the file by hand.")
            step = plan.step(plan.session.get_one(Memory, suggestion.memory_key))
            require_present([step])
            RULES[suggestion.rule].mend(plan, step, suggestion.evidence)
            titles[RULES[suggestion.rule].title] = None
        if not any(step.changes for step in plan.steps):
            raise Conflict("That has been mended already.")
        for step in plan.steps:
            step.is_subject = step.changes
        if len(suggestion_ids) > 1:
            plan.checkpoint = f"Before applying {len(suggestion_ids):,} suggestions"
        plan.reason = "; ".join(titles)

    catch_up_sources(workspace, None)  # a fault may have been mended in another file
    refresh(workspace)
    outcome = perform(workspace, author, Operation.FIX, build)
    refresh(workspace)
    return outcome


def dismiss(workspace: Workspace, author: Author, suggestion_id: str) -> Outcome | None:
    """The outcome, where dismissing also clears a reason from the memory."""
    workspace.require_writable()
    with workspace.reading() as session:
        suggestion = _get(session, suggestion_id)
    if reject := RULES[suggestion.rule].reject:

        def build(plan: Plan) -> None:
            step = plan.step(plan.session.get_one(Memory, suggestion.memory_key))
            step.is_subject = True
            reject(plan, step, suggestion.evidence)

        return perform(workspace, author, Operation.STATUS, build)
    with workspace.writing() as session:
        session.merge(Dismissal(suggestion_id=_get(session, suggestion_id).id, time=time.time()))
        announce(session)
    return None


def undismiss(workspace: Workspace, suggestion_id: str) -> None:
    workspace.require_writable()
    with workspace.writing() as session:
        if dismissal := session.get(Dismissal, _get(session, suggestion_id).id):
            session.delete(dismissal)
            announce(session)


def _get(session: Session, suggestion_id: str) -> Suggestion:
    suggestion = session.get(Suggestion, suggestion_id)
    if suggestion is None:
        raise NotFound("There is no such suggestion. What it was about may have been mended.")
    return suggestion
