"""A later write has brought a corrected claim back, or has taken its correction away."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlmodel import Session, col, select

from recollate.agents.tool_index import day
from recollate.curate.correct.additions import addition
from recollate.curate.correct.copies import DENIED, copies_in, may_concern, states
from recollate.curate.correct.correct import carry_out
from recollate.curate.correct.edits import Edit, Part
from recollate.curate.correct.finding import File, find_copies, recorded_files
from recollate.curate.correct.record import Made, standing_in
from recollate.curate.correct.rewording import with_right_fact
from recollate.curate.unforget import bring_back_pointers
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, TooLarge
from recollate.files.encoding import text_of
from recollate.files.lines import bare_lines, plain, split_lines
from recollate.store.database import chunks
from recollate.store.history import data_before
from recollate.store.memories import get_memory
from recollate.store.tables import Json, Memory, Status
from recollate.suggest.fixes import open_correct, own
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView

_AGAIN = "Apply again"


def find(scope: ScopeView) -> Iterator[Fault]:
    if not (corrections := _watched_in(scope.session, scope.scope.id)):
        return
    files = list(recorded_files(scope.session, scope.guard, Memory.scope_id == scope.scope.id))
    for made in corrections:
        edits = _needed(scope.session, made, files)
        for is_sure in (True, False):
            if some := [edit for edit in edits if edit.is_ticked == is_sure]:
                yield _fault(scope, made, some, is_sure=is_sure)
        yield from _deleted(scope, made, files)


def mend(plan: Plan, step: Step, evidence: Json) -> None:
    assert step.memory is not None
    if "deleted" in evidence:
        gone = plan.step(get_memory(plan.session, evidence["deleted"]))
        if gone.after.status == Status.MISSING:
            gone.set(status=Status.NORMAL)
            bring_back_pointers(plan, [gone])
        return
    scope_id = step.memory.scope_id
    watched = _watched_in(plan.session, scope_id)
    made = next((each for each in watched if each.change_id == evidence["change"]), None)
    if made is None:
        raise Conflict("That correction has been reverted or renewed since.")
    files = list(recorded_files(plan.session, plan.guard, Memory.scope_id == scope_id))
    edits = [e for e in _needed(plan.session, made, files) if e.mark in evidence["marks"]]
    carry_out(plan, made, [replace(edit, is_ticked=True) for edit in edits], made.who)


def _watched_in(session: Session, scope_id: str) -> list[Made]:
    """Where two projects corrected the same claim, a scope goes by the one that covers it."""
    known = standing_in(session, scope_id)
    ordered = sorted(known, key=lambda made: made.coverage.covers_scope(scope_id))
    return list({made.fact.claim.text.casefold(): made for made in ordered}.values())


def _needed(session: Session, made: Made, files: Sequence[File]) -> list[Edit]:
    concerned = [file for file in files if may_concern(made.fact, file.lower)]
    try:
        found = find_copies(made, concerned).edits
    except TooLarge:
        found = []  # no single change could mend them
    edits = []
    for edit in found:
        assert edit.memory is not None
        if edit.doubt != DENIED and not (edit.mark in made.settled or _is_untouched(made, edit)):
            # Other words are doubtful, but not where they have taken the correction's place.
            is_undone = edit.memory.id in made.corrected and edit.part == Part.BLOCK
            edits.append(replace(edit, is_ticked=edit.is_ticked or is_undone))
    mended = {edit.path for edit in edits if edit.is_ticked}
    for file in files:
        memory = file.memory
        may_lack_it = memory.id in made.corrected and memory.path not in mended
        is_lost = may_lack_it and not (memory.withheld or states(made.fact, file.text))
        if is_lost and not _has_moved(made, memory, files):
            edits.append(replace(addition(session, made, memory.path, ""), memory=memory))
        elif may_lack_it and not memory.withheld and memory.changed > made.time:
            edits += _said_anew(session, made, file)
    return edits


def _said_anew(session: Session, made: Made, file: File) -> Iterator[Edit]:
    """Below its correction the claim is history, but not in a line that was written since."""
    fact, memory, text = made.fact, file.memory, file.text
    then = text_of(data_before(session, memory.key, made.change_id + 1))
    if len(fact.claim.spans(text)) <= len(fact.claim.spans(then)):
        return
    old, start = Counter(bare_lines(then)), 0
    for number, line in enumerate(split_lines(text)):
        bare = line.rstrip("\r\n")
        old[bare] -= 1
        copies = copies_in(fact, bare) if old[bare] < 0 else []
        if spans := [copy.span for copy in copies if not copy.doubt]:
            after, span = with_right_fact(bare, spans, fact.right), (start, start + len(bare))
            yield Edit(Part.LINE, memory.path, memory, plain(bare), after, span, number + 1)
        start += len(line)


def _is_untouched(made: Made, edit: Edit) -> bool:
    """A preview lists only so many doubtful copies. Those that it passed over have not returned."""
    return bool(edit.doubt and edit.memory and edit.memory.changed <= made.time)


def _has_moved(made: Made, memory: Memory, files: Sequence[File]) -> bool:
    """A consolidator may have merged it into a neighbour."""
    return any(
        file.memory.source_id == memory.source_id
        and not (file.memory.is_index or file.dialect.is_instructions)
        and file.memory.id not in made.touched
        and states(made.fact, file.text)
        for file in files
    )


def _fault(scope: ScopeView, made: Made, edits: list[Edit], *, is_sure: bool) -> Fault:
    edits = sorted(edits, key=lambda edit: bool(edit.memory and edit.memory.is_index))
    first, fact = edits[0].memory, made.fact
    assert first is not None
    wrong, right = scope.guard.masked(fact.wrong), scope.guard.masked(fact.right)
    if edits[0].part == Part.ADDITION:
        message = f"“{first.name}” has lost the correction of {day(made.time)}: {right}"
    else:
        verb = "says again" if is_sure else "may say"
        message = f"“{first.name}” {verb} what was corrected on {day(made.time)}: {wrong}"
    quotes = [
        Quote(edit.memory, edit.before or right, edit.line, "Now" if edit.before else "Gone")
        for edit in edits
        if edit.memory
    ]
    return Fault(
        first,
        list(dict.fromkeys(edit.path for edit in edits)),
        message,
        [own(_AGAIN, change=made.change_id), open_correct(first, wrong, right)],
        {"marks": sorted({edit.mark for edit in edits})},
        quotes,
        is_doubtful=not is_sure,
    )


def _deleted(scope: ScopeView, made: Made, files: Sequence[File]) -> Iterator[Fault]:
    query = select(Memory).where(Memory.scope_id == scope.scope.id, Memory.status == Status.MISSING)
    for ids in chunks(made.corrected):
        for memory in scope.session.exec(query.where(col(Memory.id).in_(ids))):
            if memory.is_index or memory.withheld or _has_moved(made, memory, files):
                continue
            # A fix starts from a file that is there.
            near = sorted(
                files, key=lambda f: (f.memory.source_id != memory.source_id, not f.memory.is_index)
            )
            yield Fault(
                near[0].memory if near else memory,
                [memory.path],
                f"“{memory.name}” was deleted, and with it the correction of {day(made.time)}.",
                [own(_AGAIN)] if near else [],
                {"deleted": memory.id},
            )


RULE = Rule("correction-undone", "A correction was undone", 5, find, mend)
