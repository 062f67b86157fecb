"""An agent saved a memory that, it says, replaces an older one. A person settles that."""

from collections.abc import Iterator

from sqlmodel import select

from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.store.memories import PRESENT
from recollate.store.reasons import Doubt
from recollate.store.tables import Json, Memory
from recollate.suggest.fixes import own
from recollate.suggest.remedies import supersede
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView


def find(scope: ScopeView) -> Iterator[Fault]:
    for memory, reasons in scope.sifted(scope.all_files, _reasons):
        for reason in reasons:
            if reason["doubt"] != Doubt.SUPERSEDES or memory.withheld:
                continue
            query = select(Memory).where(Memory.id == reason["newer"], PRESENT)
            newer = scope.session.exec(query).first()
            evidence = {"reason": reason["id"], "newer": reason["newer"]}
            if newer is None or newer.withheld:  # agents still see the doubt, so it needs settling
                said = f"{reason['author']} says that “{memory.name}” is replaced"
                message = f"{said}, by a memory that agents no longer get. Reject this to keep it."
                yield Fault(memory, [memory.path], message, [], evidence)
                continue
            # One project's memory is no successor for the agents of all the others.
            reaches_all = newer.scope_id in (memory.scope_id, scope.widest_scope_id)
            is_safe = reaches_all and not memory.pinned
            yield Fault(
                memory,
                [memory.path, newer.path],
                f"{reason['author']} says that “{newer.name}” replaces “{memory.name}”"
                + (", which is pinned." if memory.pinned else "."),
                [own("Supersede it")] if is_safe else [],
                evidence,
                [_quote(scope, memory, "Older"), _quote(scope, newer, "Newer")],
            )


def _reasons(_scope: ScopeView, memory: Memory) -> list[Json]:
    return memory.reasons


def _quote(scope: ScopeView, memory: Memory, label: str) -> Quote:
    document = scope.document(memory)
    return Quote(memory, document.body.strip() or document.description, label=label)


def mend(plan: Plan, step: Step, evidence: Json) -> None:
    supersede(plan, [step], evidence["newer"])


def reject(_plan: Plan, step: Step, evidence: Json) -> None:
    step.set(reasons=[each for each in step.after.reasons if each["id"] != evidence["reason"]])


RULE = Rule("possibly-superseded", "Possibly out of date", 4, find, mend, reject)
