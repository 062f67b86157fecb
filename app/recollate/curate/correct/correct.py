"""Previewing a correction, and making it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlmodel import Session

from recollate.agents.loading.registry import load_context, loader_for
from recollate.curate.authors import Author
from recollate.curate.correct.additions import addition, additions, instruction_file_for
from recollate.curate.correct.applying import apply_edits
from recollate.curate.correct.choices import Choices, as_chosen
from recollate.curate.correct.edits import Edit, Part, Unreached
from recollate.curate.correct.fact import checked_fact
from recollate.curate.correct.finding import find_copies, recorded_files
from recollate.curate.correct.record import (
    Correcting,
    Made,
    is_same_claim,
    made_by,
    reverted_among,
    standing,
    store,
)
from recollate.curate.guard import Guard
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform, preview
from recollate.curate.writing.plan import Plan
from recollate.errors import Conflict, NotFound, Refusal
from recollate.store.history import Operation
from recollate.store.tables import Memory


@dataclass(frozen=True)
class Proposal:
    wanted: Correcting
    edits: list[Edit]
    unreached: list[Unreached]
    seen: str  # differs once a file in it has moved on, or a copy has come or gone
    was_corrected: bool  # by an earlier change, which still stands
    followers: list[str] = field(default_factory=list)  # paths whose links or pointers follow
    warnings: list[str] = field(default_factory=list)

    @property
    def ticked(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.is_ticked]

    @property
    def has_copies(self) -> bool:
        return bool(self.unreached) or any(edit.part != Part.ADDITION for edit in self.edits)


@dataclass(frozen=True)
class Corrected:
    proposal: Proposal
    outcome: Outcome


def propose(workspace: Workspace, wanted: Correcting, choices: Choices) -> Proposal:
    """Writes nothing. What would refuse it is a warning, since an edit can yet be left out."""
    with workspace.reading() as session:
        proposal = _proposal(workspace, session, workspace.guard(session), wanted, choices)

    def build(plan: Plan) -> None:
        nonlocal proposal
        if _mark(plan.session, proposal.edits) != proposal.seen:
            proposal = _proposal(workspace, plan.session, plan.guard, wanted, choices)
        apply_edits(plan, proposal.wanted.fact, proposal.edits)

    try:
        planned = preview(workspace, Operation.CORRECT, build)
    except Refusal as refusal:
        return replace(proposal, warnings=[f"As it stands, this will be refused. {refusal}"])
    edited = {edit.path for edit in proposal.ticked}
    followers = [s.before.path for s in planned.steps if s.before and s.before.path not in edited]
    warnings = [each for each in planned.warnings if "was sent a note" not in each]
    return replace(proposal, followers=followers, warnings=warnings)


def correct(
    workspace: Workspace, author: Author, wanted: Correcting, choices: Choices
) -> Corrected:
    proposals: list[Proposal] = []

    def build(plan: Plan) -> None:
        proposal = _proposal(workspace, plan.session, plan.guard, wanted, choices)
        if not (proposal.has_copies or proposal.ticked or proposal.was_corrected):
            raise NotFound(
                "No memory or instruction file makes that claim, so nothing was changed. "
                "Try fewer of its words."
            )
        proposals.append(proposal)
        carry_out(plan, proposal.wanted, proposal.edits, author.name)

    outcome = perform(workspace, author, Operation.CORRECT, build)
    return Corrected(proposals[-1], outcome)


def add_for_agent(
    workspace: Workspace, author: Author, change_id: int, kind: str, folder: str | None = None
) -> Outcome:
    """Puts the right fact of a correction in an instruction file that the agent loads."""

    def build(plan: Plan) -> None:
        made = made_by(plan.session, change_id)
        if reverted_among(plan.session, [change_id]):
            raise Conflict("That correction has been reverted.")
        made = replace(made, coverage=replace(made.coverage, folder=folder or made.coverage.folder))
        machine = workspace.machine_in(plan.session)
        context = load_context(loader_for(kind).kind, machine, made.coverage.folder)
        path = instruction_file_for(kind, context, made)
        carry_out(plan, made, [addition(plan.session, made, path, kind)], author.name)

    return perform(workspace, author, Operation.CORRECT, build)


def carry_out(plan: Plan, wanted: Correcting, edits: Sequence[Edit], author: str) -> None:
    """The ticked edits, with the record by which they are watched."""
    holders = apply_edits(plan, wanted.fact, edits)
    settled = [e.mark for e in edits if not e.is_ticked or e.part == Part.NOTE]
    ids = {step: step.memory.id if step.memory else step.new_id for step in plan.steps}
    made = Made(
        *(wanted.fact, wanted.coverage, wanted.mode, wanted.who),
        settled=frozenset(settled),
        corrected=frozenset(ids[step] for step in holders),
        touched=frozenset(ids[step] for step in plan.steps if step.changes),
    )

    def record(change_id: int | None) -> None:
        if change_id is not None:
            store(plan.session, replace(made, change_id=change_id), author)

    plan.on_commit.append(record)


def _proposal(
    workspace: Workspace, session: Session, guard: Guard, wanted: Correcting, choices: Choices
) -> Proposal:
    wanted = replace(wanted, fact=checked_fact(guard, wanted.fact))
    earlier = next((each for each in standing(session) if is_same_claim(each, wanted)), None)
    found = find_copies(wanted, recorded_files(session, guard), earlier)
    edits = found.edits + additions(workspace, session, wanted, found.edits, choices.add_to)
    seen = _mark(session, edits)
    if choices.seen not in (None, seen):
        raise Conflict("A file has changed since the preview. Nothing was changed; preview again.")
    edits, wordings = as_chosen(guard, edits, choices)
    wanted = replace(wanted, fact=replace(wanted.fact, wordings=tuple(wordings)))
    return Proposal(wanted, edits, found.unreached, seen, earlier is not None)


def _mark(session: Session, edits: Sequence[Edit]) -> str:
    """Of the files as `session` has them."""
    files = (edit.memory and session.get(Memory, edit.memory.key) for edit in edits)
    states = [file and (file.path, file.digest, file.status) for file in files]
    return hashlib.sha256(repr(([e.id for e in edits], states)).encode()).hexdigest()[:16]
