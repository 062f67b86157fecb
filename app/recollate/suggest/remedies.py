"""Carrying out a suggestion's fix, as part of a plan."""

from recollate.curate.authors import Author
from recollate.curate.edit import change_fields
from recollate.curate.forget import take_away
from recollate.curate.notes import checked_note
from recollate.curate.plan import Plan, require_present
from recollate.curate.quiet import set_quiet
from recollate.curate.rate import add_rating
from recollate.curate.rename import redirect_links
from recollate.curate.status import add_reason, retire
from recollate.curate.step import Step
from recollate.errors import Conflict, Invalid
from recollate.files.document import Fields
from recollate.files.lines import plain, rewrite
from recollate.standing import Verdict
from recollate.store.memories import get_memory
from recollate.store.reasons import Doubt
from recollate.store.tables import Status
from recollate.suggest.fixes import Fix, Remedy


def carry_out(plan: Plan, author: Author, fix: Fix) -> None:
    """Any remedy but a rule's own."""
    text = fix.text or ""
    if fix.remedy == Remedy.MERGE:
        _merge(plan, fix)
        return
    step = _living(plan, fix.arguments["memory"])
    memory = step.memory
    assert memory is not None
    match fix.remedy:
        case Remedy.SUMMARY:
            _summarise(plan, step, text)
        case Remedy.PATCH:
            _patch(step, fix.arguments["old"], text, everywhere=fix.arguments["everywhere"])
        case Remedy.REWRITE:
            description = fix.arguments["description"]
            change_fields(
                plan, step, Fields(description=description, text=_body(text)), description
            )
        case Remedy.SUPERSEDE:
            _supersede(plan, [step], _living(plan, fix.arguments["survivor"]))
        case Remedy.FORGET:
            if fix.arguments["survivor"]:
                _living(plan, fix.arguments["survivor"])
            take_away(plan, _retirable(plan, [step]))
        case Remedy.ARCHIVE:
            reason = checked_note(plan.guard, text, "reason")
            retire(plan, _retirable(plan, [step]), Status.ARCHIVED, reason, None)
        case Remedy.SUSPECT:
            if not (reason := checked_note(plan.guard, text, "reason")):
                raise Invalid("Give the reason: agents see it wherever the memory appears.")
            add_reason(step, author, Doubt.PERSON, reason)
        case Remedy.QUIET:
            set_quiet(plan, [step], True)
        case Remedy.CONFIRM:
            plan.on_commit.append(
                lambda _: add_rating(plan.session, author, memory, Verdict.CONFIRMED)
            )


def _living(plan: Plan, memory_id: str) -> Step:
    step = plan.step(get_memory(plan.session, memory_id))
    require_present([step])
    return step


def _retirable(plan: Plan, steps: list[Step]) -> list[Step]:
    for step in steps:
        assert step.memory is not None
        if step.after.pinned:
            raise Conflict(f"“{step.memory.name}” is pinned, so no suggestion retires it.")
        if plan.dialect(step).holds_many_facts:
            raise Invalid(f"“{step.memory.name}” holds other facts too, so it stays. Edit it.")
    return steps


def _summarise(plan: Plan, step: Step, text: str) -> None:
    """A file with no description is given none: its pointer is its summary."""
    if not text.strip():
        raise Invalid("Give a summary.")
    description = text if step.document.description else None
    change_fields(plan, step, Fields(description=description), None if step.after.quiet else text)


def _patch(step: Step, old: str, new: str, *, everywhere: bool) -> None:
    document = step.document
    text = plain(document.text)
    if old not in text or (text.count(old) > 1 and not everywhere):
        raise Conflict("The passage to change no longer stands in the file exactly once.")
    step.document = document.with_text(rewrite(document.text, text.replace(old, plain(new))))
    step.is_authored = True
    step.answer_feedback()


def _body(text: str) -> str:
    if not text.strip():
        raise Invalid("The text is empty.")
    return text if text.endswith("\n") else text + "\n"


def _merge(plan: Plan, fix: Fix) -> None:
    survivor = _living(plan, fix.arguments["survivor"])
    if fix.text is not None:
        change_fields(plan, survivor, Fields(text=_body(fix.text)))
    _supersede(plan, [_living(plan, each) for each in fix.arguments["others"]], survivor)


def _supersede(plan: Plan, steps: list[Step], survivor: Step) -> None:
    assert survivor.memory is not None
    retire(plan, _retirable(plan, steps), Status.SUPERSEDED, "", survivor.memory.id)
    redirect_links(plan, steps, survivor)
