"""From a correction's edits to the steps of a plan."""

import os
from collections.abc import Sequence
from itertools import count

from recollate.agents import qwen
from recollate.curate.correct.blocks import as_paragraph, top_of
from recollate.curate.correct.copies import states
from recollate.curate.correct.edits import Edit, Part
from recollate.curate.correct.fact import Fact
from recollate.curate.correct.pointers import mend_descriptions, raise_above_the_cut
from recollate.curate.correct.rewording import inert
from recollate.curate.edit import change_fields
from recollate.curate.fields import NameTaken, require_free_name
from recollate.curate.forget import take_away
from recollate.curate.indexes import as_written, indexes_for, paths_of
from recollate.curate.instructions import instruction_file
from recollate.curate.new import add_memory
from recollate.curate.notes_folder import send_note
from recollate.curate.pin_marks import mark_pins
from recollate.curate.rename import follow_links, redirect_links
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.curate.writing.writes import is_linked
from recollate.files.document import Document, Fields, one_line
from recollate.files.lines import line_end, rewrite
from recollate.files.links import replace_spans
from recollate.files.paths import stem_for
from recollate.files.pointers import as_hook, escape_title
from recollate.store.reasons import is_log
from recollate.store.tables import Source, Status

_IN_THE_TEXT = (Part.BLOCK, Part.LINE, Part.TITLE, Part.VALUE, Part.POINTER_TITLE, Part.HOOK)
_OF_POINTERS = (Part.POINTER_TITLE, Part.HOOK)


def apply_edits(plan: Plan, fact: Fact, offered: Sequence[Edit]) -> list[Step]:
    """The ticked ones. Returns the steps of the files whose own text now gives the right fact."""
    edits = [edit for edit in offered if edit.is_ticked]
    left_out = {edit.path for edit in offered if not edit.is_ticked}
    operation = plan.operation
    plan.need_whole(
        *{e.memory.source_id: plan.source(e.memory.source_id) for e in edits if e.memory}.values()
    )
    own = [(plan.step(e.memory), e) for e in edits if e.memory and e.part != Part.ADDITION]
    by_step: dict[Step, list[Edit]] = {}
    for step, edit in own:
        if edit.part in _IN_THE_TEXT:
            by_step.setdefault(step, []).append(edit)
    # Spans are of the recorded texts, so these go in before anything else moves.
    for step, some in by_step.items():
        _edit_text(step, some)
    pointed = mend_descriptions(plan, fact, [e for e in edits if e.part in _OF_POINTERS], left_out)
    for step, edit in own:
        if edit.part == Part.NAME:
            source = plan.source(step.after.source_id)
            change_fields(plan, step, Fields(name=_free_name(plan, source, edit.after, step)))
    for step, edit in own:
        if edit.part == Part.FILE_NAME:
            _rename_file(plan, step, edit.after)
    holders = [step for step, e in own if e.part not in (*_OF_POINTERS, Part.NOTE, Part.SUCCESSOR)]
    holders += _supersede(plan, fact, [pair for pair in own if pair[1].part == Part.SUCCESSOR])
    raise_above_the_cut(plan, [*holders, *pointed])
    notes = {(step.after.source_id, e.after): None for step, e in own if e.part == Part.NOTE}
    for source_id, text in notes:
        send_note(plan, plan.source(source_id), "correction", text)
    holders += (_add(plan, fact, edit) for edit in edits if edit.part == Part.ADDITION)
    plan.operation = operation  # a new name alone would make it a rename
    for step in [*holders, *(step for step, e in own if e.part != Part.NOTE)]:
        step.is_subject = step.changes
    return [step for step in dict.fromkeys(holders) if step.after.present]


def _edit_text(step: Step, edits: Sequence[Edit]) -> None:
    document = step.document
    spans = [(edit.span, _as_written(document, edit)) for edit in edits]
    step.document = document.with_text(replace_spans(document.text, spans))
    step.is_authored = True
    step.answer_feedback()


def _as_written(document: Document, edit: Edit) -> str:
    text, (start, stop) = document.text, edit.span
    match edit.part:
        case Part.LINE:
            return rewrite(text[start:stop], edit.after, line_end(text))
        case Part.BLOCK if start == stop:
            return as_paragraph(text, start, one_line(edit.after), marks_history=True)
        case Part.VALUE:
            assert document.front is not None
            first = len(document.front.opening)
            for entry in document.front.entries:
                offset = first + sum(map(len, document.front.lines[: entry.first]))
                if entry.key == edit.key and offset == start:
                    return document.front.line_with(entry, one_line(edit.after))
        case Part.POINTER_TITLE:
            return escape_title(edit.after)
        case Part.HOOK:
            is_in_a_table = text[max(start - 2, 0) : start].strip() == "|"
            return as_hook(edit.after).replace("|", "\\|" if is_in_a_table else "|")
    return one_line(edit.after)


def _free_name(plan: Plan, source: Source, name: str, own: Step | None = None) -> str:
    """Two memories of one folder may be corrected to the same words."""
    others = (s for s in plan.steps if s is not own and s.after.source_id == source.id)
    taken = {step.document.name for step in others if step.changes and step.after.present}
    name = one_line(name)
    for number in count(1):
        wanted = name if number == 1 else f"{name}{' ' if ' ' in name else '-'}{number}"
        try:
            if not (own and own.document.name == wanted):
                require_free_name(plan, source, wanted)
        except NameTaken:
            continue
        if wanted not in taken:
            break
    return wanted


def _rename_file(plan: Plan, step: Step, stem: str) -> None:
    assert step.before is not None
    old = step.before.path
    if step.after.path != old or is_linked(plan, step):
        return
    step.set(path=plan.free_path(os.path.dirname(old), stem_for(stem), own=old))
    for index_step in indexes_for(plan, [step]):
        index = index_step.index
        paths = as_written(index, paths_of(plan, [step]))
        index_step.index = index.retargeted(paths, step.after.path)
    follow_links(plan, step)


def _supersede(plan: Plan, fact: Fact, retiring: Sequence[tuple[Step, Edit]]) -> list[Step]:
    """Each folder gets a successor of its own, since each agent reads only its own."""
    groups: dict[tuple[int, str], list[Step]] = {}
    for step, edit in retiring:
        groups.setdefault((step.after.source_id, edit.after), []).append(step)
    successors = []
    for (source_id, text), steps in groups.items():
        source, kind = plan.source(source_id), steps[0].document.type
        if plan.dialect(steps[0]) is qwen.DIALECT and kind not in qwen.TYPES:
            kind = ""
        name = _free_name(plan, source, stem_for(fact.short))
        successor = add_memory(plan, source, Fields(name, inert(fact.short), kind, text))
        for step in steps:
            reason = f"Corrected. Source: {fact.source}"
            step.set(retirement={"reason": reason, "successor": successor.new_id}, reasons=[])
        take_away(plan, steps, Status.SUPERSEDED)
        redirect_links(plan, steps, successor)
        if any(step.after.pinned for step in steps):
            successor.set(pinned=True)
            if not plan.dialect(successor).pin_folder:
                mark_pins(plan, [successor])
        successors.append(successor)
    return successors


def _add(plan: Plan, fact: Fact, edit: Edit) -> Step:
    step = plan.step(edit.memory) if edit.memory else instruction_file(plan, edit.path)
    document = step.document
    if not (step.changes and states(fact, document.text)):
        at = top_of(document, is_log=bool(edit.memory and is_log(edit.memory)))
        paragraph = as_paragraph(document.text, at, one_line(edit.after), marks_history=False)
        step.document = document.with_text(replace_spans(document.text, [((at, at), paragraph)]))
    return step
