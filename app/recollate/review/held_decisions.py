"""Approving, editing, rejecting and commenting on a held save. The first decision stands."""

import time
from dataclasses import replace

from sqlalchemy import update
from sqlmodel import Session, col

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.commit import Outcome, perform
from recollate.curate.edit import change_fields
from recollate.curate.fields import checked
from recollate.curate.forget import take_away
from recollate.curate.new import add_memory
from recollate.curate.notes import checked_note
from recollate.curate.plan import Plan
from recollate.curate.quiet import follow_kind
from recollate.curate.status import add_reason
from recollate.curate.step import Step
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Invalid, TooLarge
from recollate.files.document import Document, Fields
from recollate.files.encoding import text_of
from recollate.files.merge import merge
from recollate.review.held import SIDES, Prepared, get_held
from recollate.store.held_tables import HeldSave, HeldState
from recollate.store.history import Operation
from recollate.store.ranking import DAY
from recollate.store.reasons import Doubt
from recollate.store.review_tables import Decision, Waiting
from recollate.store.reviews import settle
from recollate.store.settings import announce


def approve(workspace: Workspace, reviewer: Author, held_id: int) -> Outcome:
    """The change is the agent's, and the review the reviewer's."""
    with workspace.reading() as session:
        held = get_held(session, held_id)

    def build(plan: Plan) -> None:
        prepared = _opened(plan, held_id)
        if prepared.obstacle:
            raise Conflict(f"Nothing was changed. {prepared.obstacle}")
        plan.reason = f"Approved by {reviewer.name}"
        _carry_out(plan, prepared, prepared.document, reviewer)

    agent = Author(held.author, None, held.token_id)
    return perform(workspace, agent, Operation(held.operation), build)


def draft_of(prepared: Prepared) -> Fields:
    """To edit. Where both changed a one-line field, the agent's value stands."""
    if not prepared.can_edit:
        raise Conflict(prepared.obstacle or "A forget has no text to edit. Approve or reject it.")
    if not (prepared.merged.conflicts and prepared.now):
        return prepared.document.fields
    texts = prepared.base, prepared.held.data, prepared.now.data
    base, ours, now = (Document(text_of(data), prepared.document.stem) for data in texts)
    return Fields(
        now.name,
        (now if ours.description == base.description else ours).description,
        (now if ours.type == base.type else ours).type,
        merge(base.body, ours.body, now.body, SIDES).text,
    )


def approve_edited(
    workspace: Workspace, reviewer: Author, held_id: int, fields: Fields, revision: int | None
) -> Outcome:
    """One change, the reviewer's, so that no agent ever reads what they took out.

    `revision` is the memory's, as their draft had it.
    """

    def build(plan: Plan) -> None:
        prepared = _opened(plan, held_id)
        draft, memory = draft_of(prepared), prepared.memory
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
        _decide(session, held := _undecided(session, held_id), HeldState.REJECTED, reviewer)
        is_old = col(HeldSave.decided) < time.time() - limits.REJECTED_SAVE_DAYS * DAY
        session.connection().execute(update(HeldSave).where(is_old).values(packed=None))
    return held


def undo_rejection(workspace: Workspace, held_id: int) -> HeldSave:
    workspace.require_writable()
    with workspace.writing() as session:
        held = get_held(session, held_id)
        if held.state != HeldState.REJECTED:
            raise Conflict(f"That save is {held.state}, so there is no rejection to undo.")
        if held.packed is None and held.operation != Operation.FORGET:
            raise Conflict("It was rejected so long ago that its text is no longer kept.")
        held.state, held.decided, held.decided_by = HeldState.WAITING, None, None
        announce(session)
    return held


def comment_on_held(workspace: Workspace, author: Author, held_id: int, text: str) -> HeldSave:
    """A viewer may, so only a console that was started read-only refuses."""
    workspace.whole.require_writable()
    with workspace.writing() as session:
        held = get_held(session, held_id)
        if not (text := checked_note(workspace.guard(session), text, "comment")):
            raise Invalid("Write a comment first.")
        if len(held.comments) >= limits.HELD_SAVE_COMMENTS:
            raise TooLarge(f"A held save takes at most {limits.HELD_SAVE_COMMENTS} comments.")
        held.comments = [*held.comments, {"author": author.name, "time": time.time(), "text": text}]
        announce(session)
    return held


def _undecided(session: Session, held_id: int) -> HeldSave:
    held = get_held(session, held_id)
    if held.state != HeldState.WAITING:
        raise Conflict(f"{held.decided_by} has {held.state} this save already.")
    return held


def _opened(plan: Plan, held_id: int) -> Prepared:
    prepared = Prepared(plan.session, plan.guard, _undecided(plan.session, held_id))
    if prepared.source:
        plan.need_whole(prepared.source)
    return prepared


def _carry_out(plan: Plan, prepared: Prepared, document: Document, reviewer: Author) -> None:
    held, memory = prepared.held, prepared.memory
    if memory is None:
        step = add_memory(plan, plan.source(held.source_id), document.fields)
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
    held.packed, held.made_change = None, change_id
    waiting = session.get(Waiting, held.memory_key)
    if waiting and waiting.first_change == change_id:
        settle(session, waiting, Decision.ACCEPTED, reviewer.name, reviewer.person_id)


def _decide(session: Session, held: HeldSave, state: HeldState, reviewer: Author) -> None:
    held.state, held.decided, held.decided_by = state, time.time(), reviewer.name
    announce(session)
