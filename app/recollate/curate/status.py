"""Statuses, which a person sets, and the reasons that make a memory suspect."""

import time
from collections.abc import Sequence

from recollate.curate.authors import Author
from recollate.curate.forget import take_away
from recollate.curate.notes import checked_note
from recollate.curate.quiet import set_quiet
from recollate.curate.unforget import bring_back_pointers
from recollate.curate.workspace import Workspace, new_id
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.conform import require_unfixed
from recollate.curate.writing.plan import Plan, require_memories, require_present
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Invalid, NotFound
from recollate.standing import Standing
from recollate.store import memories
from recollate.store.history import Operation
from recollate.store.reasons import Doubt
from recollate.store.scopes import widest_scope_id
from recollate.store.tables import RETIRED, Memory, Status

MOST_REASONS = 8  # each is in every session's index


def set_status(
    workspace: Workspace,
    author: Author,
    memory_ids: Sequence[str],
    status: Standing,
    reason: str = "",
    successor_id: str | None = None,
) -> Outcome:
    """`normal` clears every other. `suspect` adds a reason, and leaves a quiet memory quiet."""

    def build(plan: Plan) -> None:
        steps = plan.subjects(memory_ids)
        require_memories(steps)
        require_unfixed(plan, steps)
        require_present(step for step in steps if step.after.status not in RETIRED)
        note = checked_note(plan.guard, reason, "reason")
        if successor_id and status != Standing.SUPERSEDED:
            raise Invalid("Only a superseded memory has a successor.")
        plan.reason = f"Now {status}"
        if status in (Standing.ARCHIVED, Standing.SUPERSEDED):
            retire(plan, steps, Status(status), note, successor_id)
            return
        _bring_back(plan, steps)
        if status == Standing.SUSPECT:
            if not note:
                raise Invalid("Give the reason: agents see it wherever the memory appears.")
            for step in steps:
                add_reason(step, author, Doubt.PERSON, note)
            return
        if note:
            raise Invalid(f"A {status} memory has no reason. Leave it out, or mark it suspect.")
        set_quiet(plan, steps, status == Standing.QUIET)
        if status == Standing.NORMAL:
            for step in steps:
                step.set(reasons=[])

    return perform(workspace, author, Operation.STATUS, build)


def clear_reason(workspace: Workspace, author: Author, memory_id: str, reason_id: str) -> Outcome:
    def build(plan: Plan) -> None:
        step = plan.subject(memory_id)
        step.set(reasons=[reason for reason in step.after.reasons if reason["id"] != reason_id])
        if not step.changes:
            raise NotFound("That reason has been cleared already.")

    return perform(workspace, author, Operation.STATUS, build)


def add_reason(
    step: Step, author: Author, doubt: Doubt, note: str, newer: str | None = None
) -> None:
    """An agent's new report takes the place of its last, so a loop cannot pile them up."""
    new = {"doubt": doubt.value, "author": author.name, "note": note, "newer": newer}
    if any(new.items() <= reason.items() for reason in step.after.reasons):
        return
    kept = [
        reason
        for reason in step.after.reasons
        if doubt == Doubt.PERSON or (reason["doubt"], reason["author"]) != (doubt, author.name)
    ]
    if len(kept) >= MOST_REASONS:
        raise Conflict(f"It has {MOST_REASONS} reasons already, which a person has yet to settle.")
    step.set(reasons=[*kept, {**new, "id": new_id(), "time": time.time()}])


def retire(
    plan: Plan, steps: Sequence[Step], status: Status, reason: str, successor_id: str | None
) -> None:
    """The file and its pointer leave the folder, and a stub stands in for agents that ask."""
    if status == Status.SUPERSEDED and not successor_id:
        raise Invalid("Name the memory that supersedes it.")
    successor = memories.get_memory(plan.session, successor_id) if successor_id else None
    for step in steps:
        assert step.memory is not None
        if step.memory.withheld:
            raise Invalid(f"“{step.memory.name}” looks secret. Redact or forget it instead.")
        if successor:
            _check_successor(plan, step.memory, successor, steps)
        kept = [each for each in step.after.reasons if each["doubt"] != Doubt.SUPERSEDES]
        step.set(retirement={"reason": reason, "successor": successor_id}, reasons=kept)
    take_away(plan, steps, status)


def _check_successor(plan: Plan, memory: Memory, successor: Memory, steps: Sequence[Step]) -> None:
    if successor.is_index or successor.status != Status.NORMAL:
        raise Invalid(f"“{successor.name}” is not a living memory, so it cannot be the successor.")
    if any(step.memory is successor for step in steps):
        raise Invalid("A memory cannot supersede itself.")
    is_widest = successor.scope_id == widest_scope_id(plan.session)
    if successor.scope_id != memory.scope_id and not is_widest:
        raise Invalid(f"“{successor.name}” is in another scope, where these agents cannot read it.")


def _bring_back(plan: Plan, steps: Sequence[Step]) -> None:
    retired = [step for step in steps if not step.after.present]
    for step in retired:
        step.set(status=Status.NORMAL, retirement=None)
    bring_back_pointers(plan, retired)
