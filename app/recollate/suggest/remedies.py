"""Carrying out a suggestion's fix, as part of a plan."""

import re
from collections.abc import Callable, Iterable, Mapping

from recollate.curate.authors import Author
from recollate.curate.edit import change_fields
from recollate.curate.forget import take_away
from recollate.curate.indexes import as_written, indexes_for, line_for, paths_of
from recollate.curate.notes import checked_note
from recollate.curate.quiet import set_quiet
from recollate.curate.rate import add_rating
from recollate.curate.rename import redirect_links
from recollate.curate.status import add_reason, retire
from recollate.curate.writing.plan import Plan, require_present
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Invalid
from recollate.files.document import Fields
from recollate.files.lines import plain, rewrite, with_newlines
from recollate.files.links import replace_spans, wiki_links
from recollate.secrets.mask import MASK
from recollate.standing import Verdict
from recollate.store.links import Resolver, reachable
from recollate.store.memories import get_memory
from recollate.store.reasons import Doubt
from recollate.store.tables import Status
from recollate.suggest.fixes import Fix, Remedy
from recollate.suggest.phrases import Phrase


def carry_out(plan: Plan, author: Author, fix: Fix) -> None:
    """Any remedy but a rule's own."""
    text = fix.text or ""
    step = _living(plan, fix.arguments["survivor" if fix.remedy == Remedy.MERGE else "memory"])
    if MASK in text and MASK not in step.document.text:
        raise Invalid("The text holds a masked secret, which is never written back. Edit it.")
    memory = step.memory
    assert memory is not None
    match fix.remedy:
        case Remedy.SUMMARY:
            _summarise(plan, step, text)
        case Remedy.PATCH:
            _patch(step, fix.arguments["old"], text, everywhere=fix.arguments["everywhere"])
        case Remedy.SUPERSEDE:
            supersede(plan, [step], fix.arguments["survivor"])
        case Remedy.MERGE:
            _merge(plan, step, fix)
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
    if not old or old not in text or (text.count(old) > 1 and not everywhere):
        raise Conflict("The passage to change no longer stands in the file exactly once.")
    edits = [(match.span(), plain(new)) for match in re.finditer(re.escape(old), text)]
    patched = replace_spans(with_newlines(document.text), edits)
    step.document = document.with_text(rewrite(document.text, patched))
    step.is_authored = True
    step.answer_feedback()


def replace_mentions(
    plan: Plan, step: Step, find: Callable[[str], Iterable[Phrase]], new: Mapping[str, str]
) -> None:
    """In a memory's description, body and hook. `new` goes by the words that `find` yields."""

    def replaced(text: str) -> str:
        edits = [((p.start, p.end), new[p.words]) for p in find(plain(text)) if p.words in new]
        return replace_spans(text, edits)

    old = step.document
    step.document = old.edited(
        Fields(description=replaced(old.description), text=replaced(old.exact_body))
    )
    step.answer_feedback()
    for index_step in indexes_for(plan, [step]):
        index = index_step.index
        for pointer in index.find(as_written(index, paths_of(plan, [step])))[:1]:
            if (hook := replaced(pointer.hook)) != pointer.hook:
                index_step.index = index.with_hook(pointer, hook)


def _body(text: str) -> str:
    if not text.strip():
        raise Invalid("The text is empty.")
    return text if text.endswith("\n") else text + "\n"


def _merge(plan: Plan, survivor: Step, fix: Fix) -> None:
    if fix.text is not None:
        change_fields(plan, survivor, Fields(text=_body(fix.text)))
    others = [_living(plan, each) for each in fix.arguments["others"]]
    supersede(plan, others, fix.arguments["survivor"])


def supersede(plan: Plan, steps: list[Step], survivor_id: str) -> None:
    """What led to those that leave, a link or a pointer, leads to the survivor."""
    survivor = _living(plan, survivor_id)
    was_listed = _has_pointer(plan, survivor, steps)
    retire(plan, _retirable(plan, steps), Status.SUPERSEDED, "", survivor_id)
    redirect_links(plan, steps, survivor)
    if plan.dialect(survivor).read_only:
        return
    _unlink(plan, survivor, steps)
    source = plan.source(survivor.after.source_id)
    if was_listed and not _has_pointer(plan, survivor, [survivor]):
        assert survivor.memory is not None
        if index_step := plan.own_index(source):
            index_step.index = index_step.index.appended(line_for(source, survivor.memory))


def _has_pointer(plan: Plan, beside: Step, steps: list[Step]) -> bool:
    """Whether the index of the source of `beside` points to one of them."""
    index_step = plan.own_index(plan.source(beside.after.source_id))
    if index_step is None or not index_step.after.present:
        return False
    index = index_step.index
    return bool(index.find(as_written(index, paths_of(plan, steps))))


def _unlink(plan: Plan, survivor: Step, leaving: list[Step]) -> None:
    """Its own links to them would lead nowhere, or to itself. Their words stay."""
    assert survivor.memory is not None
    document, keys = survivor.document, {step.memory.key for step in leaving if step.memory}
    text, links = document.text, wiki_links(document.text)
    targets = [link.target for link in links]
    resolver = Resolver(reachable(plan.session, survivor.memory.scope_id, targets))
    edits = [
        ((link.start, link.end), text[slice(*link.title_span)] or link.target)
        for link in links
        if (leads_to := resolver.resolve(survivor.memory, link.target)) and leads_to.key in keys
    ]
    if edits:
        survivor.document = document.with_text(replace_spans(text, edits))
