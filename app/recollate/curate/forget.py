"""Forgetting: the file and its pointers leave the agent's folder, and history keeps both."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache

from recollate.agents.dialect import INDEX_NAME
from recollate.curate.authors import Author
from recollate.curate.fields import checked
from recollate.curate.indexes import remove_pointers
from recollate.curate.notes_folder import ask_to_forget
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan, require_memories
from recollate.curate.writing.step import Step
from recollate.errors import Invalid, Refusal
from recollate.files import git
from recollate.files.document import Document, Fields
from recollate.files.encoding import text_of
from recollate.files.lines import bare_lines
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
    is_grave: bool = False  # a script, too, has to say that it means it
    takes_passage: bool = False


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
    workspace: Workspace,
    author: Author,
    memory_ids: Sequence[str],
    *,
    confirmed: bool = False,
    passage: str = "",
) -> Outcome:
    """A store that an agent generates is sent a note instead, which may name just a `passage`."""

    def build(plan: Plan) -> None:
        steps = plan.subjects(memory_ids)
        require_memories(steps)
        generated = [s for s in steps if plan.dialect(s).notes_folder and s.after.present]
        if passage.strip() and len(generated) < len(steps):
            raise Invalid("Only a generated store can be asked to forget a passage. Edit the text.")
        cautions, copies = _cautions(plan, [step for step in steps if step.after.present])
        if cautions and not (confirmed or passage.strip()):
            raise NeedsConfirmation(cautions)
        plan.warnings += dict.fromkeys(copies)
        for step in generated:
            ask_to_forget(plan, step, checked(Fields(text=passage)).text or "")
        take_away(plan, [step for step in steps if step not in generated])

    return perform(workspace, author, Operation.FORGET, build)


def verb_for(outcome: Outcome) -> str:
    """What was done, before the memory's name."""
    is_waiting = all(memory.status == Status.NORMAL for memory in outcome.memories)
    return "Sent a note about" if is_waiting else "Forgot"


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
        reasons, dialect = [], plan.dialect(step)
        if dialect.notes_folder:
            reason = (
                f"{dialect.reader} generates it, so it is sent a note that asks it to forget all "
                "of this file at its next consolidation."
            )
            cautions.append(Caution(step.memory.name, [reason], True, takes_passage=True))
            continue
        if dialect.is_instructions:
            reasons.append("It is an instruction file: the agents that read it lose its orders.")
        if step.after.pinned:
            reasons.append("It is pinned.")
        if dialect.holds_many_facts or _has_many_facts(step):
            reasons.append("It holds many facts, and all of them go. To drop one, edit it.")
        folder = plan.source(step.after.source_id).path
        if (
            step.after.path
            in tracked_in(os.path.dirname(step.after.path) if dialect.is_instructions else folder)
            and not dialect.stub
        ):
            copies.append(git_copies(step.memory.real_path))
            reasons.append(copies[-1])
        if _stands_in_the_index(plan, step):
            copies.append(
                f"{INDEX_NAME} began with a copy of its text, which still loads. Edit that."
            )
        if os.path.islink(step.after.path):
            copies.append(f"Only the link was removed; {step.memory.real_path} stays.")
        if reasons:
            cautions.append(Caution(step.memory.name, reasons, dialect.is_instructions))
    return cautions, copies


def _stands_in_the_index(plan: Plan, step: Step) -> bool:
    """A first index takes over the text of the older file that it switches off."""
    if os.path.basename(step.after.path) != plan.dialect(step).legacy_index:
        return False
    index = plan.own_index(plan.source(step.after.source_id))
    lines = set(bare_lines(text_of(index.after.on_disk))) if index else set()
    return any(line in lines for line in bare_lines(text_of(step.after.data)) if line.strip())


def _has_many_facts(step: Step) -> bool:
    document = Document(text_of(step.after.data), "")
    body = prose_only(document.body)
    is_list = document.front is None and len(_ITEM.findall(body)) >= _MANY_ITEMS
    return is_list or len(_SECTION.findall(body)) >= _MANY_SECTIONS


def git_copies(path: str) -> str:
    sentence = "Git tracks it, so other branches and clones keep their copies."
    others = worktree_copies(path)
    return f"{sentence} So do other worktrees: {', '.join(others)}." if others else sentence


def worktree_copies(path: str) -> list[str]:
    checkout = git.checkout_of(os.path.dirname(path))
    if checkout is None or not is_within(path, checkout.root):
        return []
    relative = os.path.relpath(path, checkout.root)
    others = [os.path.join(root, relative) for root in checkout.working_trees()]
    return [other for other in others if other != path and os.path.exists(other)]
