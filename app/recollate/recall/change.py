"""The tools that change a memory that exists: patch, feedback and forget."""

from collections.abc import Sequence

from recollate import limits
from recollate.agents.tool_index import word
from recollate.curate.claims import claims_in, wording
from recollate.curate.edit import change_fields
from recollate.curate.forget import take_away
from recollate.curate.notes import checked_note
from recollate.curate.rate import rate
from recollate.curate.status import add_reason
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step, document_of
from recollate.errors import Conflict, Invalid, TooLarge
from recollate.files.document import Fields
from recollate.files.lines import plain
from recollate.files.links import replace_spans
from recollate.recall.caller import Caller
from recollate.recall.draft import check_text
from recollate.recall.forgotten import refuse_forgotten
from recollate.recall.look_up import reaching, stub
from recollate.recall.quoting import QUOTE, unquoted
from recollate.recall.reach import Reach
from recollate.recall.uses import discount_echo
from recollate.review.held_notes import is_for_people_only, leave_as_comment
from recollate.review.held_policy import Held, perform_or_hold
from recollate.standing import Verdict
from recollate.store.history import Operation
from recollate.store.reasons import FEEDBACK, Doubt
from recollate.store.sight import require_reach
from recollate.store.tables import Memory, Status


def patch(
    workspace: Workspace,
    caller: Caller,
    name: str,
    revision: int,
    edits: Sequence[tuple[str, str]],
    description: str | None,
) -> str:
    check_text(name, description or "", *(text for edit in edits for text in edit))
    if len(edits) > limits.TOOL_EDITS:
        raise TooLarge(f"One call takes at most {limits.TOOL_EDITS} edits. Use memory_save.")
    if not edits and description is None:
        raise Invalid("Give at least one edit, or a description.")

    echoed: list[int] = []

    def build(plan: Plan) -> None:
        reach = Reach(plan.session, plan.guard, caller)
        step, memory = changeable(plan, reach, name, revision)
        rewrite(
            plan, reach, step, Fields(None, description, None, _patched(step.document.body, edits))
        )
        echoed[:] = [memory.key] if says_the_same(step) else []

    try:
        outcome = perform_or_hold(workspace, caller.author, Operation.EDIT, build, is_patch=True)
    except Held as held:
        return str(held)
    discount_echo(workspace, caller, echoed)
    return receipt(caller, "Patched" if outcome.change_id else "Nothing changed in", outcome)


def feedback(
    workspace: Workspace, caller: Caller, name: str, verdict: str, note: str | None
) -> str:
    check_text(name, note or "")
    if verdict not in FEEDBACK:
        with reaching(workspace, caller) as reach:
            memory = _living(reach, name)
        rate(workspace, caller.author, memory.id, Verdict(verdict), note)
        return f"Noted: {word(memory.name)} is {verdict}."

    with workspace.reading() as session:
        note = checked_note(workspace.guard(session), note)
        is_kept_back = is_for_people_only(session, note)

    def build(plan: Plan) -> None:
        living = _living(Reach(plan.session, plan.guard, caller), name)
        require_reach(plan.session, living.scope_id)
        step = plan.subject(living.id)
        add_reason(step, caller.author, Doubt(verdict), "" if is_kept_back else note)
        if is_kept_back:
            author, key = caller.author, living.key
            plan.on_commit.append(lambda _: leave_as_comment(plan.session, author, key, note))

    memory = perform(workspace, caller.author, Operation.FEEDBACK, build).memory
    readers = "only people" if is_kept_back else "agents"
    return (
        f"Noted: {word(memory.name)} is now suspect, and {readers} see your reason. If you know "
        f"what is right, correct it with memory_patch (revision {memory.revision})."
    )


def forget(workspace: Workspace, caller: Caller, name: str, revision: int) -> str:
    check_text(name)

    def build(plan: Plan) -> None:
        step, memory = changeable(plan, Reach(plan.session, plan.guard, caller), name, revision)
        if memory.pinned:
            raise Conflict(
                f"A person pinned {word(memory.name)}, so only a person can forget it. "
                "If it is wrong, say so with memory_feedback."
            )
        if plan.dialect(step).holds_many_facts:
            raise Conflict(
                f"{word(memory.name)} is a file of many facts, so only a person can forget it. "
                "To drop one of them, use memory_patch."
            )
        take_away(plan, [step])

    try:
        memory = perform_or_hold(workspace, caller.author, Operation.FORGET, build).memory
    except Held as held:
        return str(held)
    return f"Forgot {word(memory.name)}. A person can bring it back."


def changeable(
    plan: Plan, reach: Reach, name: str, revision: int, scope: str | None = None
) -> tuple[Step, Memory]:
    memory = _living(reach, name, scope)
    step = plan.subject(memory.id)
    if memory.revision != revision:
        raise Conflict(
            f"Conflict: {word(memory.name)} is at revision {memory.revision}, not {revision}. "
            "Nothing was changed. Read it again with memory_read, and work from that."
        )
    return step, memory


def rewrite(plan: Plan, reach: Reach, step: Step, fields: Fields) -> None:
    old = step.document
    description = old.description if fields.description is None else fields.description
    if step.after.pinned and old.body.strip() and not (fields.text or "").strip():
        raise Invalid("A person pinned this memory, so it cannot be emptied. Correct or report it.")
    refuse_forgotten(reach, description, fields.text or "", old)
    if old.front is None and old.edited(Fields(text=fields.text)).front is not None:
        raise Invalid("The text would become the file's frontmatter. Start it another way.")
    change_fields(plan, step, fields)


def says_the_same(step: Step) -> bool:
    if step.before is None:
        return False
    old, new = document_of(step.before).body, step.document.body
    return old == new or wording(claims_in(old)) == wording(claims_in(new))


def receipt(caller: Caller, verb: str, outcome: Outcome) -> str:
    memory = outcome.memory
    scope = word(caller.name_of(memory.scope_id))
    facts = f"id {memory.id}, scope {scope}, revision {memory.revision}"
    # The warnings themselves quote index files, and so pointers that the caller may not see.
    warning = " Its pointer in MEMORY.md needs a look from the user." if outcome.warnings else ""
    return f"{verb} {word(memory.name)} ({facts}).{warning}"


def _living(reach: Reach, name: str, scope: str | None = None) -> Memory:
    memory = reach.find(name, scope)
    if memory.status != Status.NORMAL:
        raise Conflict(f"Nothing was changed.\n{stub(reach, memory)}")
    return memory


def _patched(body: str, edits: Sequence[tuple[str, str]]) -> str:
    """Every `old` is looked for in the text as it was read."""
    spans: list[tuple[tuple[int, int], str]] = []
    for number, edit in enumerate(edits, 1):
        old, new = map(plain, edit)
        if old not in body and f"\n{QUOTE}" in f"\n{old}":  # copied with the marks of our answer
            old, new = unquoted(old), unquoted(new)
        start = body.find(old)
        if not old or start < 0:
            raise Invalid(
                f"Nothing was changed: the old text of edit {number} is not found in the body. "
                "Copy it exactly from memory_read."
            )
        if body.find(old, start + 1) >= 0:
            raise Invalid(
                f"Nothing was changed: the old text of edit {number} occurs more than once. "
                "Give more of the text around it."
            )
        if any(start < stop and begin < start + len(old) for (begin, stop), _ in spans):
            raise Invalid(f"Nothing was changed: edit {number} overlaps another. Make them one.")
        spans.append(((start, start + len(old)), new))
    return replace_spans(body, spans)
