"""Approving, editing, rejecting and commenting on a held save. The first decision stands."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import update
from sqlmodel import Session, col

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.edit import change_fields
from recollate.curate.fields import checked, require_free_name
from recollate.curate.forget import take_away
from recollate.curate.new import add_memory
from recollate.curate.quiet import follow_kind
from recollate.curate.revert import revert
from recollate.curate.status import add_reason
from recollate.curate.unforget import bring_back_pointers
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge
from recollate.files.document import Document, Fields
from recollate.files.encoding import text_of
from recollate.review.comments import checked_comment
from recollate.review.held import get_held, get_undecided
from recollate.review.prepared import SIDES, Prepared
from recollate.store.held_tables import HeldSave, HeldState
from recollate.store.history import Operation
from recollate.store.ranking import DAY
from recollate.store.reasons import Doubt
from recollate.store.review_tables import Decision, Waiting
from recollate.store.reviews import settle
from recollate.store.settings import announce
from recollate.store.sight import require_reach
from recollate.store.tables import Status


def approve(
    workspace: Workspace, reviewer: Author, held_id: int, *, only_low_risk: bool = False
) -> Outcome:
    """The change is the agent's, and the review the reviewer's."""
    with workspace.reading() as session:
        held = get_held(session, held_id)

    def build(plan: Plan) -> None:
        prepared = _opened(plan, held_id)
        if prepared.obstacle:
            raise Conflict(f"Nothing was changed. {prepared.obstacle}")
        if only_low_risk and (prepared.needs_care or prepared.risks):
            raise Conflict("It has a risk by now, so it needs a look of its own.")
        plan.reason = f"Approved by {reviewer.name}"
        _carry_out(plan, prepared, prepared.document, reviewer)

    agent = Author(held.author, None, held.token_id)
    return perform(workspace, agent, Operation(held.operation), build)


def approve_low_risk(workspace: Workspace, reviewer: Author, held_ids: Sequence[int]) -> list[int]:
    """Each is weighed anew, after those before it. Returns those that were approved."""
    workspace.require_writable()
    approved = []
    for held_id in held_ids[: limits.HELD_SAVES]:
        with suppress(Conflict, NotFound, Forbidden):
            approve(workspace, reviewer, held_id, only_low_risk=True)
            approved.append(held_id)
    return approved


def approve_edited(
    workspace: Workspace, reviewer: Author, held_id: int, fields: Fields, revision: int | None
) -> Outcome:
    """One change, the reviewer's, so that no agent ever reads what they took out.

    `revision` is the memory's, as their draft had it.
    """

    def build(plan: Plan) -> None:
        prepared = _opened(plan, held_id)
        draft, memory = prepared.draft, None if prepared.is_new else prepared.memory
        if memory and memory.revision != revision:
            raise Conflict("The memory has changed while you were editing. Open this save again.")
        if f"<<<<<<< {SIDES[0]}" in ((draft.text if fields.text is None else fields.text) or ""):
            raise Invalid("Choose between the lines from <<<<<<< to >>>>>>>, and drop the markers.")
        document = prepared.document
        if prepared.merged.conflicts and prepared.now:
            document = document.with_text(text_of(prepared.now.data)).edited(draft)
        wanted = checked(replace(fields, name=None) if memory else fields, draft)
        plan.operation = Operation(prepared.held.operation)
        plan.reason = f"From a held save of {prepared.held.author}"
        _carry_out(plan, prepared, document.edited(wanted), reviewer)

    return perform(workspace, reviewer, Operation.EDIT, build)


def reject(workspace: Workspace, reviewer: Author, held_id: int) -> HeldSave:
    workspace.require_writable()
    with workspace.writing() as session:
        _decide(session, held := get_undecided(session, held_id), HeldState.REJECTED, reviewer)
    return held


def undo_decision(
    workspace: Workspace, reviewer: Author, held_id: int, *, only_own: bool = False
) -> None:
    """It waits again. What approving it changed is reverted first.

    `only_own` is for an Undo button, which can outlive the decision that it was offered for.
    """
    workspace.require_writable()
    with workspace.locked():
        with workspace.reading() as session:
            held = get_held(session, held_id)
            require_reach(session, held.scope_id)
        if held.state == HeldState.WAITING:
            raise Conflict("That decision has been taken back already, or was never made.")
        if only_own and held.decided_by != reviewer.name:
            raise Conflict(f"{held.decided_by} has {held.state} it since. Nothing was changed.")
        if held.packed is None and held.operation != Operation.FORGET:
            raise Conflict("It was decided so long ago that its text is no longer kept.")
        if held.made_change:
            revert(workspace, reviewer, held.made_change)
        with workspace.writing() as session:
            held = get_held(session, held_id)
            held.state = HeldState.WAITING
            held.decided = held.decided_by = held.made_change = None
            announce(session)


def comment_on_held(workspace: Workspace, author: Author, held_id: int, text: str) -> HeldSave:
    """A viewer may, so only a console that was started read-only refuses."""
    workspace.whole.require_writable()
    with workspace.writing() as session:
        held = get_held(session, held_id)
        text = checked_comment(workspace, session, held.scope_id, text)
        if len(held.comments) >= limits.COMMENTS_ON_A_MEMORY:
            raise TooLarge(f"A held save takes at most {limits.COMMENTS_ON_A_MEMORY} comments.")
        held.comments = [*held.comments, {"author": author.name, "time": time.time(), "text": text}]
        announce(session)
    return held


def _opened(plan: Plan, held_id: int) -> Prepared:
    prepared = Prepared(plan.session, plan.guard, get_undecided(plan.session, held_id))
    require_reach(plan.session, prepared.held.scope_id)
    if prepared.source:
        plan.need_whole(prepared.source)
    return prepared


def _carry_out(plan: Plan, prepared: Prepared, document: Document, reviewer: Author) -> None:
    held, memory = prepared.held, prepared.memory
    if memory is None:
        step = add_memory(plan, plan.source(held.source_id), document.fields)
    elif prepared.is_new:
        require_free_name(plan, plan.source(held.source_id), document.name)
        step = plan.subject(memory.id)
        step.set(status=Status.NORMAL)
        step.is_authored = True
        bring_back_pointers(plan, [step])
    elif held.operation == Operation.FORGET:
        take_away(plan, [step := plan.subject(memory.id)])
    else:
        step = plan.subject(memory.id)
        change_fields(plan, step, replace(document.fields, name=None))
    if held.operation != Operation.FORGET:
        step.document = step.document.with_text(document.text)  # with its other keys
        follow_kind(plan, step)
    if prepared.superseded:
        newer_id = memory.id if memory else step.new_id
        agent = Author(held.author)
        add_reason(plan.step(prepared.superseded), agent, Doubt.SUPERSEDES, "", newer_id)
    plan.on_commit.append(lambda made: _note_approval(plan.session, held, step, reviewer, made))


def _note_approval(
    session: Session, held: HeldSave, step: Step, reviewer: Author, change_id: int | None
) -> None:
    """Older changes that wait are not approved with it: the reviewer was not shown those."""
    _decide(session, held, HeldState.APPROVED, reviewer)
    held.memory_key = step.memory.key if step.memory else step.key
    held.made_change = change_id
    waiting = session.get(Waiting, held.memory_key)
    if waiting and waiting.first_change == change_id:
        settle(session, waiting, Decision.ACCEPTED, reviewer.name, reviewer.person_id)


def _decide(session: Session, held: HeldSave, state: HeldState, reviewer: Author) -> None:
    require_reach(session, held.scope_id)
    is_old = col(HeldSave.decided) < time.time() - limits.DECIDED_SAVE_DAYS * DAY
    is_kept = col(HeldSave.packed).is_not(None)
    session.connection().execute(update(HeldSave).where(is_old, is_kept).values(packed=None))
    held.state, held.decided, held.decided_by = state, time.time(), reviewer.name
    announce(session)
