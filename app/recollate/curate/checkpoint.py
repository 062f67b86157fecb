"""Saving a checkpoint, comparing one with now, and restoring it as one revertible change."""

from dataclasses import dataclass, replace
from itertools import chain

from sqlmodel import Session

from recollate.agents.registry import DIALECTS
from recollate.curate.authors import Author
from recollate.curate.catching_up.catch_up import catch_up_sources
from recollate.curate.indexes import (
    index_to_write,
    pointers_by_step,
    remove_pointers,
    restore_pointers,
)
from recollate.curate.notes import checked_note
from recollate.curate.pin import lift_pointer
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.conform import allows
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, NotFound
from recollate.files.pointers import pointer_line
from recollate.store import checkpoints, history
from recollate.store.history import Operation, Snapshot
from recollate.store.scopes import tracked_sources
from recollate.store.sight import require_reach
from recollate.store.tables import RETIRED, Checkpoint, Memory, Status
from recollate.store.versions import fetch_ahead


@dataclass(frozen=True)
class Difference:
    memory: Memory
    now: Snapshot
    then: Snapshot

    @property
    def restoring_would(self) -> str:
        if self.now.present == self.then.present:
            return "change"
        return "remove" if self.now.present else "bring back"


def save_checkpoint(
    workspace: Workspace,
    author: Author,
    label: str | None,
    *,
    automatic: bool = False,
    scope_id: str | None = None,
) -> Checkpoint:
    workspace.require_writable()
    with workspace.reading() as session:
        indexed = [source.id for source in tracked_sources(session) if source.baseline is None]
    # Or a restore would undo outside edits that were made before it, but recorded after.
    catch_up_sources(workspace, indexed)
    with workspace.writing() as session:
        require_reach(session, scope_id)
        label = checked_note(workspace.guard(session), label, "label") or "Checkpoint"
        return checkpoints.add_checkpoint(
            session, label, author.name, automatic=automatic, scope_id=scope_id
        )


def differences(
    session: Session, checkpoint: Checkpoint, scope_id: str | None = None
) -> list[Difference]:
    """What restoring would do. A purged past, a folder added since and what is read-only stay."""
    sources = {source.id: source for source in tracked_sources(session)}
    found = []
    firsts = checkpoints.first_touches_after(session, checkpoint.change_id)
    versions = ((m.version_id, t.before_version, t.after_version) for t, m, _ in firsts)
    fetch_ahead(session, chain.from_iterable(versions))
    for touch, memory, operation in firsts:
        now = history.snapshot_of(session, memory)
        then, first_seen = history.snapshots_of(session, touch)
        if operation == Operation.FOUND or (then and then.status == Status.UNTRACKED):
            # It was there while we were not looking, so its first sight is the oldest we know.
            then = first_seen
        if then is None:
            then = replace(now, status=Status.FORGOTTEN) if now.present else now
        if now.status == Status.UNTRACKED or not {now.source_id, then.source_id} <= sources.keys():
            continue
        ends = [sources[state.source_id] for state in (now, then)]
        scopes = {source.scope_id for source in ends}
        is_allowed = all(allows(DIALECTS[source.dialect], now, then) for source in ends)
        is_reachable = is_allowed and then.data is not None and not memory.problem
        # One that was gone then and is gone now stays as it is, with its latest words.
        matters = then != now and (then.present or now.present or then.status in RETIRED)
        if matters and is_reachable and (scope_id is None or scope_id in scopes):
            found.append(Difference(memory, now, then))
    return found


def restore_checkpoint(
    workspace: Workspace,
    author: Author,
    checkpoint_id: int,
    scope_id: str | None = None,
    *,
    previewed_at: int | None = None,
    accept_secrets: bool = False,
) -> Outcome:
    """`previewed_at` is the newest change that the preview knew. No later one is dropped unseen."""

    def build(plan: Plan) -> None:
        session = plan.session
        checkpoint = session.get(Checkpoint, checkpoint_id)
        if checkpoint is None:
            raise NotFound(f"There is no checkpoint {checkpoint_id}.")
        plan.need_whole(*tracked_sources(session, scope_id))
        since = history.ChangeFilter(scope_id=scope_id)
        newest = history.list_changes(session, since, 1)
        if previewed_at is not None and newest and newest[0].id > previewed_at:
            raise Conflict("The memory has changed since this preview. Look at it again first.")
        steps = []
        for difference in differences(session, checkpoint, scope_id):
            steps.append(step := plan.step(difference.memory))
            step.after, step.is_subject = difference.then, not step.is_index
        _keep_pointers_of_purged(plan, checkpoint)
        if scope_id:
            _mend_other_scopes(plan, checkpoint, [s for s in steps if not s.is_index], scope_id)
        plan.reason = f"To checkpoint {checkpoint.id}"
        plan.checkpoint = f"Before restoring checkpoint {checkpoint.id}"
        plan.accepts_secrets = accept_secrets
        plan.secret_advice = "restoring would put it back on disk, so it needs your go-ahead."

    return perform(workspace, author, Operation.RESTORE, build)


def _keep_pointers_of_purged(plan: Plan, checkpoint: Checkpoint) -> None:
    """A living memory whose past was purged stays, though the index of then may not know it."""
    indexes = {step.after.source_id: step for step in plan.steps if step.is_index}
    for _, memory, operation in checkpoints.first_touches_after(plan.session, checkpoint.change_id):
        if operation != Operation.PURGE or memory.is_index:
            continue
        step = plan.step(memory)
        index = indexes.get(step.after.source_id)
        if not (step.after.present and index and index.after.present and index.before):
            continue
        if not pointers_by_step(plan, index.index, [step]):
            restore_pointers(plan, index, index.before.on_disk or b"", {step.after.path})


def _mend_other_scopes(
    plan: Plan, checkpoint: Checkpoint, steps: list[Step], scope_id: str
) -> None:
    """A memory that goes back across the scope's edge has a pointer in an index that stays."""

    def is_outside(state: Snapshot | None) -> bool:
        return (
            state is not None
            and state.present
            and plan.source(state.source_id).scope_id != scope_id
        )

    if leaving := [step for step in steps if is_outside(step.before)]:
        remove_pointers(plan, leaving)
    for step in (step for step in steps if is_outside(step.after)):
        _point_as_then(plan, checkpoint, step)


def _point_as_then(plan: Plan, checkpoint: Checkpoint, step: Step) -> None:
    source, document = plan.source(step.after.source_id), step.document
    index_step = index_to_write(plan, source)
    if index_step is None or pointers_by_step(plan, index_step.index, [step]):
        return
    key = index_step.memory.key if index_step.memory else None
    if then := key and history.data_before(plan.session, key, checkpoint.change_id + 1):
        restore_pointers(plan, index_step, then, {step.after.path})
    if not pointers_by_step(plan, index_step.index, [step]):
        hook = "" if step.after.quiet else document.description
        line = pointer_line(source.path, step.after.path, document.name, hook)
        index_step.index = index_step.index.appended(line)
    if step.after.pinned:
        lift_pointer(plan, step)
