"""Forgetting: the file and its pointers leave the agent's folder, and history keeps both."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache

from recollate.curate.authors import Author
from recollate.curate.commit import Outcome, perform
from recollate.curate.indexes import remove_pointers
from recollate.curate.plan import Plan, require_memories
from recollate.curate.step import Step
from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.files import git
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.paths import is_within
from recollate.files.prose import prose_only
from recollate.store.history import Operation
from recollate.store.tables import Status

_SECTION = re.compile(r"^#{2,3} ", re.MULTILINE)
_ITEM = re.compile(r"^[-*+] ", re.MULTILINE)
_MANY_SECTIONS = 5
_MANY_ITEMS = 8


@dataclass(frozen=True)
class Caution:
    name: str
    reasons: list[str]


class NeedsConfirmation(Refusal):
    code = "confirm"

    def __init__(self, cautions: Sequence[Caution]) -> None:
        more = f" {len(cautions) - 1} more need a look too." if len(cautions) > 1 else ""
        first = cautions[0]
        super().__init__(f"Confirm to forget “{first.name}”. {' '.join(first.reasons)}{more}")
        self.cautions = cautions

    def details(self) -> Mapping[str, object]:
        return {"cautions": [asdict(caution) for caution in self.cautions]}


def forget(
    workspace: Workspace, author: Author, memory_ids: Sequence[str], *, confirmed: bool = False
) -> Outcome:
    def build(plan: Plan) -> None:
        steps = plan.subjects(memory_ids)
        require_memories(steps)
        cautions, copies = _cautions(plan, [step for step in steps if step.after.present])
        if cautions and not confirmed:
            raise NeedsConfirmation(cautions)
        plan.warnings += dict.fromkeys(copies)
        take_away(plan, steps)

    return perform(workspace, author, Operation.FORGET, build)


def take_away(plan: Plan, steps: Sequence[Step], status: Status = Status.FORGOTTEN) -> None:
    for step in steps:
        step.set(status=status)
    # Another memory may have taken the path of one that is gone, and its pointer with it.
    owners = [
        s for s in steps if (s.before and s.before.present) or not os.path.lexists(s.after.path)
    ]
    remove_pointers(plan, owners)


def _cautions(plan: Plan, steps: Sequence[Step]) -> tuple[list[Caution], list[str]]:
    """What to ask about first, and the copies that forgetting cannot reach."""
    tracked_in = cache(git.tracked_files)
    cautions, copies = [], []
    for step in steps:
        assert step.memory is not None
        reasons = []
        if step.after.pinned:
            reasons.append("It is pinned.")
        if plan.dialect(step).holds_many_facts or _has_many_facts(step):
            reasons.append("It holds many facts, and all of them go. To drop one, edit it.")
        if step.after.path in tracked_in(plan.source(step.after.source_id).path):
            copies.append(_git_copies(step.memory.real_path))
            reasons.append(copies[-1])
        if os.path.islink(step.after.path):
            copies.append(f"Only the link was removed; {step.memory.real_path} stays.")
        if reasons:
            cautions.append(Caution(step.memory.name, reasons))
    return cautions, copies


def _has_many_facts(step: Step) -> bool:
    document = Document(text_of(step.after.data), "")
    body = prose_only(document.body)
    is_list = document.front is None and len(_ITEM.findall(body)) >= _MANY_ITEMS
    return is_list or len(_SECTION.findall(body)) >= _MANY_SECTIONS


def _git_copies(path: str) -> str:
    sentence = "Git tracks it, so other branches and clones keep their copies."
    checkout = git.checkout_of(os.path.dirname(path))
    if checkout is None or not is_within(path, checkout.root):
        return sentence
    relative = os.path.relpath(path, checkout.root)
    others = [os.path.join(root, relative) for root in checkout.working_trees()]
    others = [other for other in others if other != path and os.path.exists(other)]
    return f"{sentence} So do other worktrees: {', '.join(others)}." if others else sentence
