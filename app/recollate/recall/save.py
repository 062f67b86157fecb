"""`memory_save`: a new memory in the shared store, or the update of one."""

from dataclasses import replace

from recollate.agents.kinds import parse_kinds
from recollate.agents.registry import SHARED
from recollate.agents.tool_index import word
from recollate.curate.claims import claims_in, wording
from recollate.curate.fields import NameTaken
from recollate.curate.new import add_memory
from recollate.curate.notes import checked_note
from recollate.curate.quiet import follow_kind
from recollate.curate.remote_projects import planned_project
from recollate.curate.status import add_reason
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Invalid
from recollate.files.dates import parse_date
from recollate.files.document import Fields
from recollate.recall.caller import Caller, with_project
from recollate.recall.change import changeable, receipt, rewrite, says_the_same
from recollate.recall.draft import Draft
from recollate.recall.forgotten import refuse_forgotten
from recollate.recall.junk import AddsNothing, Offer
from recollate.recall.look_up import reaching
from recollate.recall.quoting import is_quoted, unquoted, without_frame
from recollate.recall.reach import TEAM_WIDE, USER_WIDE, Reach
from recollate.recall.uses import discount_echo
from recollate.review.held_policy import Held, perform_or_hold
from recollate.store.history import Operation
from recollate.store.ranking import fresh_since
from recollate.store.reasons import Doubt
from recollate.store.tables import Memory, Scope, Status


def save(workspace: Workspace, caller: Caller, draft: Draft) -> str:
    try:
        return save_or_refuse(workspace, caller, draft)
    except (AddsNothing, Held) as answer:
        return str(answer)


def save_or_refuse(workspace: Workspace, caller: Caller, draft: Draft) -> str:
    draft.check()
    draft = replace(draft, body=without_frame(draft.body))
    is_wide = (draft.scope or "").strip().lower() in USER_WIDE + TEAM_WIDE
    lacks_project = not (is_wide or draft.revision or caller.project)
    remote = caller.remote if lacks_project else None
    if lacks_project and not remote:
        caller = with_project(workspace, caller)
    similar: list[Memory] = []
    echoed: list[int] = []

    def build(plan: Plan) -> None:
        nonlocal caller
        if remote:
            caller = replace(caller, project=planned_project(workspace, plan, remote))
        reach = Reach(plan.session, plan.guard, caller)
        # They are stored in lower case, in which the file's own scan would miss a secret.
        checked_note(plan.guard, " ".join(draft.kinds or ()), "list of kinds")
        if draft.revision:
            step, offer = _update(plan, reach, draft)
        else:
            step, offer = _create(plan, reach, draft)
        if draft.supersedes:
            _mark_superseded(plan, reach, step, draft.supersedes)
        similar[:] = offer.similar()
        echoed[:] = [step.memory.key] if step.memory and says_the_same(step) else []

    try:
        outcome = perform_or_hold(workspace, caller.author, Operation.CREATE, build)
    except AddsNothing as repeat:
        discount_echo(workspace, caller, repeat.keys)
        raise
    except NameTaken:  # by a memory that the caller cannot see
        raise Conflict("That name is taken. Choose another.") from None
    discount_echo(workspace, caller, echoed)
    return _answer(workspace, caller, draft, outcome, similar)


def _create(plan: Plan, reach: Reach, draft: Draft) -> tuple[Step, Offer]:
    caller, chosen = reach.caller, reach.scope(draft.scope)
    scope = chosen or caller.project or caller.user_wide
    store = next(s for s in reach.sources if s.scope_id == scope.id and s.dialect == SHARED.key)
    plan.need_whole(store)  # first, or the comparing might be done twice
    offer = Offer(reach, draft.description, draft.body)
    offer.refuse_repeat(scope)
    refuse_forgotten(reach, draft.description, draft.body)
    for memory in reach.named(draft.name, chosen):
        if memory.status == Status.NORMAL and draft.name.strip().casefold() in (
            memory.name.casefold(),
            memory.id,
        ):
            raise Conflict(
                f"{word(memory.name)} exists in the scope {word(reach.entry(memory).scope)}. To "
                "update it, memory_read it and give its revision. Else choose another name."
            )
    step = add_memory(plan, store, Fields(draft.name, draft.description, draft.type, draft.body))
    step.document = draft.stamped(step.document, nest=False)
    return step, offer


def _update(plan: Plan, reach: Reach, draft: Draft) -> tuple[Step, Offer]:
    plan.operation = Operation.EDIT
    step, memory = changeable(plan, reach, draft.name, draft.revision or 0, draft.scope)
    old = step.document
    body = unquoted(draft.body) if is_quoted(draft.body) and not is_quoted(old.body) else draft.body
    if old.body.endswith("\n") and not body.endswith("\n"):
        body += "\n"
    offer = Offer(reach, draft.description, body, memory)
    if wording(claims_in(body)) != wording(claims_in(old.body)):
        offer.refuse_repeat(plan.session.get_one(Scope, memory.scope_id))
    rewrite(plan, reach, step, Fields(None, draft.description, draft.type, body))
    step.document = new = draft.stamped(step.document, nest=plan.dialect(step).nests_type)
    since = new.value("valid_from")
    is_redated = since != old.value("valid_from") and parse_date(since) > fresh_since(memory)
    if is_redated and says_the_same(step):
        raise AddsNothing(
            "Nothing changed: a later date does not make the same text newer. To say that it "
            "still holds, use memory_feedback.",
            [memory],
        )
    if memory.pinned and parse_kinds(new.value("kinds")) != parse_kinds(old.value("kinds")):
        raise Invalid("A person pinned this memory, so its kinds are theirs to change.")
    follow_kind(plan, step)
    if not step.changes and not draft.supersedes:
        raise AddsNothing(f"Nothing changed: {word(memory.name)} says that already.", [memory])
    return step, offer


def _mark_superseded(plan: Plan, reach: Reach, step: Step, name: str) -> None:
    older = reach.find(name)
    if older is step.memory:
        raise Invalid("A memory cannot supersede itself. Leave supersedes out.")
    if older.status != Status.NORMAL:
        raise Invalid(f"{word(older.name)} is {older.status} already. Leave supersedes out.")
    newer_id = step.memory.id if step.memory else step.new_id
    add_reason(plan.step(older), reach.caller.author, Doubt.SUPERSEDES, "", newer_id)


def _answer(
    workspace: Workspace, caller: Caller, draft: Draft, outcome: Outcome, similar: list[Memory]
) -> str:
    lines = [receipt(caller, "Updated" if draft.revision else "Saved", outcome)]
    if caller.team_wide and not (caller.project or draft.scope or draft.revision):
        lines.append("This session names no project, so only this user's agents get it.")
    if draft.kinds and (kinds := outcome.memory.kinds.strip(",")):
        lines.append(f"Only these kinds of agent get it: {kinds.replace(',', ', ')}.")
    if draft.supersedes:
        lines.append("The older memory is marked as possibly out of date. A person settles that.")
    if similar:
        lines.append("Similar memories. If one is now out of date, patch or report it:")
        with reaching(workspace, caller) as reach:
            lines += (entry.described for entry in reach.entries(similar))
    return "\n".join(lines)
