"""The one write path. Every action builds a plan, and `perform` commits it whole or not at all."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlalchemy import delete
from sqlmodel import col

from recollate.agents.agent import Machine
from recollate.curate.authors import Author, at_console
from recollate.curate.catching_up.catch_up import catch_up_sources
from recollate.curate.guard import SecretFound
from recollate.curate.workspace import Workspace
from recollate.curate.writing import journal
from recollate.curate.writing.conform import conform
from recollate.curate.writing.load_limit import PastTheCut, cut_warnings
from recollate.curate.writing.plan import BehindTheDisk, Plan
from recollate.curate.writing.record import Recorder
from recollate.curate.writing.step import Step
from recollate.curate.writing.writes import writes_for
from recollate.errors import Conflict, Unavailable
from recollate.files.atomic import FileMovedOn
from recollate.files.disk import cause_of, digest
from recollate.files.walk import Found
from recollate.store.checkpoints import add_checkpoint
from recollate.store.history import GOING_BACK, Operation, date_of_text
from recollate.store.memories import copies_of
from recollate.store.sight import require_reach, seeing_everything
from recollate.store.tables import Memory, SecondPath

Build = Callable[[Plan], None]

_MOST_RETRIES = 30
_RETRIES_A_SECOND = 3  # what waiting counts as


@dataclass(frozen=True)
class Outcome:
    change_id: int | None  # None when there was nothing to change
    memories: list[Memory]  # the subjects, as they are now
    warnings: list[str]

    @property
    def memory(self) -> Memory:
        return self.memories[0]


@dataclass(frozen=True)
class Preview:
    steps: list[Step]  # those that change something
    warnings: list[str]


def perform(workspace: Workspace, author: Author, operation: Operation, build: Build) -> Outcome:
    """`build` may run several times: again whenever a file turns out to have changed."""
    workspace.require_writable()
    caught_up: set[int] = set()
    retries = 0
    with workspace.locked():
        while retries <= _MOST_RETRIES:
            try:
                with workspace.reading() as session:
                    plan = Plan(workspace, session, operation, caught_up)
                    build(plan)
                    return _commit(plan, author, workspace.machine_in(session))
            except BehindTheDisk as behind:
                retries += _catch_up(workspace, behind, caught_up)
            except FileMovedOn:
                retries += _RETRIES_A_SECOND  # it may have waited that long for the other program
            except OSError as error:
                where = os.path.dirname(error.filename or "") or "the memory's folder"
                raise Unavailable(
                    f"Nothing was changed. Writing in {where} failed: {cause_of(error)}."
                ) from None
    raise Conflict("Another program keeps changing these files. Nothing was changed; try again.")


def preview(workspace: Workspace, operation: Operation, build: Build) -> Preview:
    """What `perform` would do, or its refusal. The steps' text is not masked."""
    caught_up: set[int] = set()
    retries = 0
    while retries <= _MOST_RETRIES:
        try:
            with workspace.reading() as session:
                plan = Plan(workspace, session, operation, caught_up)
                build(plan)
                author = at_console(workspace.owner_id)
                steps = _checked_steps(plan, author, workspace.machine_in(session))
                return Preview(steps, plan.warnings)
        except BehindTheDisk as behind:
            retries += _catch_up(workspace, behind, caught_up)
    raise Conflict("Another program keeps changing these files. Try again.")


def _catch_up(workspace: Workspace, behind: BehindTheDisk, caught_up: set[int]) -> int:
    """How many retries that counts as. A source's first is free, however long it takes."""
    is_again = behind.source_ids <= caught_up
    started = time.monotonic()
    caught_up |= behind.source_ids
    catch_up_sources(workspace, behind.source_ids)
    return 1 + int((time.monotonic() - started) * _RETRIES_A_SECOND) if is_again else 0


def check_plan(plan: Plan, author: Author, machine: Machine) -> None:
    """Refuses what committing it would. Nothing is written."""
    writes_for(plan, _checked_steps(plan, author, machine))


def _checked_steps(plan: Plan, author: Author, machine: Machine) -> list[Step]:
    conform(plan, author)
    steps = [step for step in plan.steps if step.changes]
    _check_reach(plan, steps)
    _check_secrets(plan, steps)
    if (warnings := cut_warnings(plan, machine)) and plan.asks_before_cut:
        raise PastTheCut(warnings)
    plan.warnings += warnings
    return steps


def _commit(plan: Plan, author: Author, machine: Machine) -> Outcome:
    session = plan.session
    change_id = None
    if steps := _checked_steps(plan, author, machine):
        writes = writes_for(plan, steps)
        indexes = (step.memory for step in steps if step.memory and step.is_index)
        versions = {index.real_path: index.version_id for index in indexes}
        try:
            journal.carry_out(session, writes, versions)
            with seeing_everything(session):
                change_id = _record(plan, steps, author)
            _store_the_rest(plan, change_id)
        except BaseException:
            journal.roll_back(session)
            raise
    elif plan.on_commit:
        _store_the_rest(plan, None)
    keys = [s.memory.key if s.memory else s.key for s in plan.steps if s.is_subject]
    return Outcome(change_id, copies_of(session, keys), plan.warnings)


def _store_the_rest(plan: Plan, change_id: int | None) -> None:
    for store in plan.on_commit:
        store(change_id)
    plan.session.commit()


def _check_reach(plan: Plan, steps: list[Step]) -> None:
    for source_id in {state.source_id for s in steps for state in (s.before, s.after) if state}:
        require_reach(plan.session, plan.source(source_id).scope_id)


def _check_secrets(plan: Plan, steps: list[Step]) -> None:
    """A secret that is on disk already does not stop a change that only carries it along."""
    if plan.accepts_secrets:
        return
    on_disk: set[str] | None = None
    for step in steps:
        if step.before and step.before.on_disk == step.after.on_disk:
            continue
        if step.description and not step.description.columns["withheld"]:
            continue
        sightings = plan.guard.sightings(step.after.on_disk)
        if sightings and not step.is_authored:
            if on_disk is None:
                on_disk = {
                    v for s in steps if s.before for v in plan.guard.values(s.before.on_disk)
                }
            sightings = plan.guard.sightings(step.after.on_disk, ignoring=on_disk)
        if sightings:
            if len(steps) > 1 and not step.is_authored:
                name = os.path.basename(step.after.path)
                sightings = [replace(s, place=f"{name}, line {s.line}") for s in sightings]
            raise SecretFound(sightings, plan.secret_advice)


def _record(plan: Plan, steps: list[Step], author: Author) -> int:
    if plan.checkpoint:
        add_checkpoint(plan.session, plan.checkpoint, author.name, automatic=True)
    recorder = Recorder(plan.session, plan.guard, sources=plan.sources)
    change = recorder.open(plan.operation, author, time.time(), plan.reason, reverts=plan.reverts)
    has_subject = any(step.is_subject for step in steps)
    for step in steps:
        if plan.operation in GOING_BACK and step.memory and step.after.data is not None:
            # Old words that come back are no newer than they were.
            step.dated = date_of_text(plan.session, step.memory.key, digest(step.after.data))
        if step.after.present:
            # With no signature, the next catch-up reads the file and sees any write since ours.
            step.found = Found(step.after.path, os.path.realpath(step.after.path), "", 0)
        elif step.remains:
            gone = col(SecondPath.real_path) == step.remains["real_path"]
            plan.session.connection().execute(delete(SecondPath).where(gone))
        recorder.add(change, step if has_subject else replace(step, is_subject=True))
    recorder.flush()
    return change.id
