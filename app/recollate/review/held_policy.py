"""The gate that every write of an agent's tool passes: it goes on at once, or is held."""

import time
from typing import Any

from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select

from recollate import limits
from recollate.agents.tool_index import day, word
from recollate.curate.authors import Author
from recollate.curate.preferences import HOLD, Hold, get_preference
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Build, Outcome, check_plan, perform
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Refusal, TooLarge
from recollate.files.encoding import text_of
from recollate.files.links import loose_key
from recollate.files.merge import merge
from recollate.review.held import IS_WAITING
from recollate.review.prepared import Prepared
from recollate.review.risks import Risk, RiskKind
from recollate.store.held_tables import HeldSave, HeldState
from recollate.store.history import Operation
from recollate.store.kept_query import KeptQuery
from recollate.store.settings import announce
from recollate.store.sight import seeing_everything
from recollate.store.versions import pack

# A risk's own words may name a memory that is out of the agent's reach.
_CAUSES = {
    RiskKind.SECRET: "may hold a secret",
    RiskKind.HIDDEN: "adds hidden characters",
    RiskKind.PIN: "touches a pinned memory",
    RiskKind.INSTRUCTIONS: "touches an instruction file",
    RiskKind.FORGOTTEN: "brings back something forgotten",
    RiskKind.CONFLICT: "may conflict with another memory",
    RiskKind.WIDE: "reaches beyond one project",
    RiskKind.REMOVAL: "removes or hides much text",
    RiskKind.COMMAND: "adds a command",
    RiskKind.URL: "adds a URL",
}

_IS_NEW = col(HeldSave.operation) == Operation.CREATE
_UNAPPROVED = (
    select(HeldSave.id, HeldSave.name)
    .where(
        HeldSave.state != HeldState.APPROVED,
        HeldSave.source_id == bindparam("source"),
        HeldSave.author == bindparam("author"),
        col(HeldSave.token_id).is_not_distinct_from(bindparam("token")),
    )
    .order_by(col(HeldSave.id))
)
_UNAPPROVED_NEW = KeptQuery(_UNAPPROVED.where(_IS_NEW))
_UNAPPROVED_EDITS = KeptQuery(_UNAPPROVED.where(HeldSave.memory_key == bindparam("key"), ~_IS_NEW))


class Held(Refusal):
    """The agent has done its part, so this is an answer and no error."""

    code = "held"


def perform_or_hold(
    workspace: Workspace,
    author: Author,
    operation: Operation,
    build: Build,
    *,
    is_patch: bool = False,
) -> Outcome:
    """Raises `Held`. A patch adds to its agent's waiting save; all else takes that one's place."""

    def gated(plan: Plan) -> None:
        build(plan)
        if not any(step.changes for step in plan.steps):
            return
        session, policy = plan.session, get_preference(plan.session, HOLD)
        earlier = _earlier_saves(plan, author)
        waiting = [each for each in earlier if each.state == HeldState.WAITING]
        if policy != Hold.OFF:
            held = _as_held(plan, author)
            risks = Prepared(session, plan.guard, held).risks
            if policy == Hold.ALL or risks:
                check_plan(plan, author, workspace.machine)
                _refuse_rejected(held, earlier)
                raise Held(_hold(plan, held, waiting, risks, is_patch=is_patch))
        if not is_patch:
            plan.on_commit.append(lambda _: _drop(session, waiting))

    return perform(workspace, author, operation, gated)


def _as_held(plan: Plan, author: Author) -> HeldSave:
    subject = _subject(plan)
    memory, data = subject.memory, subject.after.on_disk
    older = next((step.memory for step in plan.steps if _is_superseded(step)), None)
    return HeldSave(
        operation=plan.operation,
        scope_id=plan.source(subject.after.source_id).scope_id,
        source_id=subject.after.source_id,
        memory_key=memory.key if memory else None,
        name=memory.name if memory else subject.document.name,
        base_version=memory.version_id if memory else None,
        packed=None if data is None else pack(data),
        supersedes=older.id if older else None,
        author=author.name,
        token_id=author.token_id,
        time=time.time(),
        weight=0,
        comments=[],
        state=HeldState.WAITING,
    )


def _subject(plan: Plan) -> Step:
    return next(step for step in plan.steps if step.is_subject)


def _is_superseded(step: Step) -> bool:
    return not (step.is_subject or step.is_index) and step.changes


def _earlier_saves(plan: Plan, author: Author) -> list[HeldSave]:
    """Of the same agent, to the same memory or name."""
    subject, session = _subject(plan), plan.session
    whose = {"source": subject.after.source_id, "author": author.name, "token": author.token_id}
    if subject.memory:
        ids = _UNAPPROVED_EDITS.values(session, key=subject.memory.key, **whose)
    else:
        new = _UNAPPROVED_NEW.rows(session, **whose)
        ids = [each for each, name in new if loose_key(name) == loose_key(subject.document.name)]
    return [session.get_one(HeldSave, each) for each in ids]


def _refuse_rejected(held: HeldSave, earlier: list[HeldSave]) -> None:
    for each in earlier:
        if each.state == HeldState.REJECTED and _content(each) == _content(held):
            raise Conflict(
                f"Nothing was changed: a person rejected this very change on "
                f"{day(each.decided or 0)}. Do not send it again. If it matters, ask the user."
            )


def _hold(
    plan: Plan, held: HeldSave, waiting: list[HeldSave], risks: list[Risk], *, is_patch: bool
) -> str:
    session = plan.session
    is_added = bool(is_patch and waiting) and _take_in(plan, held, waiting[-1])
    for each in waiting:
        if _content(each) == _content(held):
            return _answer(each, risks, f"It has been waiting since {day(each.time)} already. ")
    if waiting:
        held.time = min(each.time for each in waiting)
        held.comments = [comment for each in waiting for comment in each.comments]
    else:
        _require_room(session, held)
    whole = Prepared(session, plan.guard, held).risks if is_added else risks
    held.weight = sum(risk.weight for risk in whole)
    _drop(session, waiting)
    session.add(held)
    announce(session)
    session.commit()
    verb = "is added to" if is_added else "takes the place of"
    history = f"It {verb} your earlier change that was waiting. " if waiting else ""
    return _answer(held, risks, history)


def _take_in(plan: Plan, held: HeldSave, earlier: HeldSave) -> bool:
    """The agent cannot see its waiting patch in the text, so the next one does not hold it."""
    prepared = Prepared(plan.session, plan.guard, earlier)
    if earlier.operation != Operation.EDIT or prepared.now is None or prepared.merged.conflicts:
        return False
    both = merge(text_of(prepared.now.data), prepared.merged.text, text_of(held.data))
    if both.conflicts or len(data := prepared.encoded(both.text)) > limits.FILE_BYTES:
        return False
    held.packed, held.supersedes = pack(data), earlier.supersedes
    return True


def _content(held: HeldSave) -> tuple[Any, ...]:
    return held.operation, held.base_version, held.supersedes, held.data


def _drop(session: Session, saves: list[HeldSave]) -> None:
    for each in saves:
        session.delete(each)


def _require_room(session: Session, held: HeldSave) -> None:
    """A client names itself, so where it has a token, that is what counts."""
    token, author = col(HeldSave.token_id), col(HeldSave.author)
    is_its_own = token == held.token_id if held.token_id else author == held.author
    counts = select(func.count(), func.count().filter(is_its_own)).where(IS_WAITING)
    with seeing_everything(session):
        everyones, own = session.exec(counts).one()
    if own >= limits.HELD_SAVES_OF_ONE_AGENT or everyones >= limits.HELD_SAVES:
        raise TooLarge(
            "Not saved: as many changes wait for approval as the limit allows. Ask the user to "
            "decide them under To review in Recollate."
        )


def _answer(held: HeldSave, risks: list[Risk], history: str) -> str:
    causes = " and ".join(_CAUSES[risk.kind] for risk in risks[:2])
    why = f"it {causes}" if causes else "every change by an agent is reviewed here"
    what = "Forgetting" if held.operation == Operation.FORGET else "Your change to"
    what = "The new memory" if held.operation == Operation.CREATE else what
    return (
        f"Held for review, not done yet. {what} {word(held.name)} waits for a person to approve "
        f"it, since {why}. {history}Until then no agent sees it, you included. Do not retry or "
        "reword it; tell the user that it waits under To review in Recollate, and carry on."
    )
