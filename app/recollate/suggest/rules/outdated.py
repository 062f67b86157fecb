"""A memory that another says is superseded, renamed, fixed or done."""

import re
from collections.abc import Iterator

from recollate.curate.writing.plan import Plan, require_present
from recollate.curate.writing.step import Step
from recollate.errors import Invalid
from recollate.files.document import one_line
from recollate.store.memories import get_memory
from recollate.store.tables import Json
from recollate.suggest import fixes
from recollate.suggest.hindsight.banner import banner, put_on_top
from recollate.suggest.hindsight.changes import How
from recollate.suggest.hindsight.leftovers import Leftover, leftovers
from recollate.suggest.hindsight.names import whole
from recollate.suggest.hindsight.overtaken import Overtaken, overtaken
from recollate.suggest.hindsight.prose import last_written
from recollate.suggest.hindsight.quoting import quote
from recollate.suggest.hindsight.verdicts import Verdict
from recollate.suggest.note import Note
from recollate.suggest.phrases import Phrase
from recollate.suggest.remedies import replace_mentions
from recollate.suggest.rule import Fault, Rule
from recollate.suggest.scope_view import ScopeView

_SAYS = {
    Verdict.REPLACED: "“{newer}” says that it replaces “{older}”, which still reads as current.",
    Verdict.CORRECTED: "“{newer}” corrects “{older}”, whose text does not say so.",
    Verdict.REVERSED: "“{newer}” reports a change to something that “{older}” still states.",
    Verdict.SETTLED: "“{older}” treats {subject} as open, but “{newer}” says that it is settled.",
    Verdict.PASSED: "“{older}” tells what was still to do, but “{newer}” reports much later work.",
}
_BECAME = {
    How.RENAMED: "was renamed {new}",
    How.MOVED: "gave way to {new}",
    How.REMOVED: "is gone",
}


def find(scope: ScopeView) -> Iterator[Fault]:
    best: dict[tuple[Note, Note | str], Overtaken] = {}
    pairs = set()
    for each in sorted(overtaken(scope), key=lambda each: not each.is_clear):
        if (each.older, each.newer) not in pairs:
            pairs.add((each.older, each.newer))
            best.setdefault((each.older, each.subject or each.newer), each)
    yield from map(_pair, best.values())
    yield from (_left_over(each) for each in scope.once(leftovers) if not each.witness.is_log)


def _pair(found: Overtaken) -> Fault:
    older, newer = found.older, found.newer
    # The words are to stand in the older memory, where a link to itself would be noise.
    words = re.sub(r"\[\[([^\[\]]++)\]\]", r"“\1”", found.news.bare)
    text = banner(last_written(newer) or newer.when, newer.memory.name, words)
    choices = [fixes.own("Put the correction on top", text)]
    if older.can_retire:
        supersede = fixes.supersede(older.memory, newer.memory, "Supersede it")
        # Another folder's memory is no successor: this one's agent would never load it.
        is_whole = found.verdict == Verdict.REPLACED
        is_beside = older.memory.source_id == newer.memory.source_id
        choices.insert(0 if is_whole and is_beside else 1, supersede)
    claim = quote(older, found.claim, "Earlier")
    editor = fixes.open_editor(older.memory, claim.line)
    names = {"older": older.memory.name, "newer": newer.memory.name}
    return Fault(
        older.memory,
        [older.memory.path, newer.memory.path],
        _SAYS[found.verdict].format(**names, subject=found.subject or "a matter"),
        # Later work shows that a status is old, but not what it should say.
        [editor] if found.verdict == Verdict.PASSED else [*choices, editor],
        _evidence(found),
        [claim, quote(newer, found.news, "Later")],
        is_doubtful=not found.is_clear,
    )


def _evidence(found: Overtaken) -> Json:
    if found.verdict == Verdict.PASSED:  # yet more work must not bring a rejected one back
        return {"open": found.claim.bare}
    return {"newer": found.newer.memory.id, "says": found.news.bare}


def _left_over(found: Leftover) -> Fault:
    """One suggestion for a name, however many memories use it."""
    old, new, witness = found.change.old, found.change.new, found.witness
    users = [note.memory for note, _ in found.uses]
    who = f"“{users[0].name}” still uses" if len(users) == 1 else f"{len(users)} files still use"
    became = _BECAME[found.change.how].format(new=new)
    uses = [quote(note, use, "Earlier") for note, use in found.uses]
    choices = [fixes.open_correct(users[0], old, new), fixes.open_editor(users[0], uses[0].line)]
    if found.change.how == How.RENAMED:
        # Among many uses, some tell of the past, so a person had better pick them in Correct.
        replace = fixes.own("Use the new name", new, users=[each.id for each in users])
        choices.insert(0 if len(users) == 1 else 1, replace)
    return Fault(
        users[0],
        [*(each.path for each in users), witness.memory.path],
        f"“{witness.memory.name}” says that {old} {became}, but {who} it.",
        choices,
        {"old": old, "new": new},
        [uses[0], quote(witness, found.change.sentence, "Later"), *uses[1:]],
        is_doubtful=not found.is_clear,
    )


def mend(plan: Plan, step: Step, evidence: Json) -> None:
    if "users" not in evidence:
        put_on_top(plan, step, evidence["text"], step.document.body)
        return
    if not (new := one_line(evidence["text"])):
        raise Invalid("Give the new name.")
    steps = [plan.step(get_memory(plan.session, each)) for each in evidence["users"]]
    require_present(steps)
    old = whole(evidence["old"])

    def uses(text: str) -> Iterator[Phrase]:
        found = (Phrase(text, *match.span()) for match in old.finditer(text))
        return (each for each in found if not each.is_struck)

    for each in steps:
        replace_mentions(plan, each, uses, {evidence["old"]: new})


RULE = Rule("outdated", "Outdated by another memory", 5, find, mend)
