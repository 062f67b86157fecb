"""Putting chosen fixes into one plan, such that none of them undoes what another rests on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from recollate.curate.authors import Author
from recollate.curate.writing.plan import Plan, require_present
from recollate.errors import Conflict, Invalid
from recollate.store.memories import by_ids
from recollate.store.suggestion_tables import Suggestion
from recollate.store.tables import Memory
from recollate.suggest.fixes import Fix, Remedy
from recollate.suggest.listing import fixes_of, mark_of
from recollate.suggest.registry import RULES
from recollate.suggest.remedies import carry_out


@dataclass(frozen=True)
class Choice:
    suggestion_id: str
    fix: int | None = None  # its place among the fixes, from 0; else the first
    text: str | None = None  # in place of the fix's own
    seen: str | None = None  # the suggestion's mark when it was shown


class MovedOn(Conflict):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} has changed since this was suggested. Look at it again.")


def apply_fixes(
    plan: Plan, author: Author, suggestions: Sequence[Suggestion], choices: Sequence[Choice]
) -> list[tuple[Suggestion, Fix]]:
    """Returns those that did not have to wait for another."""
    by_id = {choice.suggestion_id: choice for choice in choices}
    # Gravest first: a dead pointer that is led to a file spares that file a second one.
    order = list(RULES)
    applied: list[tuple[Suggestion, Fix]] = []
    survivors: set[str] = set()  # which stand in for others now, and so must stay
    for suggestion in sorted(suggestions, key=lambda each: (order.index(each.rule), each.id)):
        fix = chosen_fix(suggestion, by_id[suggestion.id])
        subject = plan.session.get_one(Memory, suggestion.memory_key)
        steps = [plan.step(memory) for memory in _cited(plan.session, suggestion)]
        step = plan.step(subject)
        at_risk = [subject.id] if fix.remedy == Remedy.OWN else fix.retired_ids
        is_overtaken = any(each.changes for each in steps) or (
            step.changes and not step.after.present
        )
        if is_overtaken or survivors.intersection(at_risk):
            continue
        if fix.remedy == Remedy.OWN:
            mend = RULES[suggestion.rule].mend
            assert mend is not None
            require_present([step])
            mend(plan, step, {**suggestion.evidence, **fix.arguments, "text": fix.text})
        else:
            carry_out(plan, author, fix)
        successor = (step.after.retirement or {}).get("successor")
        survivors.update(filter(None, [fix.arguments.get("survivor"), successor]))
        applied.append((suggestion, fix))
    if left := len(suggestions) - len(applied):
        plan.warnings.append(f"{left:,} had to wait: another fix involved the same memory.")
    at_fault = {suggestion.memory_key for suggestion, _ in applied}
    for step in plan.steps:
        # An index that only followed along must never be restored whole.
        follows = step.is_index and not (step.memory and step.memory.key in at_fault)
        step.is_subject = step.changes and not follows
    return applied


def chosen_fix(suggestion: Suggestion, choice: Choice) -> Fix:
    if choice.seen is not None and choice.seen != mark_of(suggestion):
        raise MovedOn("A memory")
    fixes, place = fixes_of(suggestion), choice.fix or 0
    if place and not 0 < place < len(fixes):
        raise Invalid(f"This suggestion has no such fix. It has {len(fixes)}.")
    if not (fixes and fixes[place].is_approvable):
        advice = (
            "Choose another" if any(f.is_approvable for f in fixes) else "Edit the file by hand"
        )
        raise Invalid(f"This suggestion has no safe fix of that kind. {advice}.")
    if choice.text is not None and fixes[place].text is None:
        raise Invalid("That fix has no text to edit.")
    return fixes[place] if choice.text is None else replace(fixes[place], text=choice.text)


def _cited(session: Session, suggestion: Suggestion) -> list[Memory]:
    """Refuses if one is no longer as it was quoted."""
    cited = by_ids(session, suggestion.revisions)
    for memory_id, revision in suggestion.revisions.items():
        if memory_id not in cited:
            raise MovedOn("A memory")
        if cited[memory_id].revision != revision:
            raise MovedOn(f"“{cited[memory_id].name}”")
    return list(cited.values())
