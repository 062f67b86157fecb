"""What an agent never sees, because it stops reading above it."""

import os
from collections.abc import Iterator, Mapping

from sqlmodel import col, select

from recollate.agents.agent import Machine
from recollate.agents.dialect import INDEX_NAME, Cut, Dialect
from recollate.agents.loading import codex
from recollate.agents.loading.context import Context, Fate
from recollate.agents.lost_pointers import newly_lost
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step, index_of
from recollate.errors import Conflict
from recollate.files.lines import plain
from recollate.files.paths import is_within
from recollate.files.pointers import Index
from recollate.store.memories import PRESENT
from recollate.store.tables import Memory

_MOST_FOLDERS = 200  # in which a session is tried


class PastTheCut(Conflict):
    """Only for a plan that `asks_before_cut`."""

    code = "past_the_cut"

    def __init__(self, warnings: list[str]) -> None:
        super().__init__(" ".join(warnings))
        self.warnings = warnings


def cut_warnings(plan: Plan, machine: Machine) -> list[str]:
    warnings = [*_index_warnings(plan), *_chain_warnings(plan, machine)]
    return [plan.guard.masked(plain(warning)) for warning in warnings]


def _index_warnings(plan: Plan) -> Iterator[str]:
    for step in plan.steps:
        folder = plan.source(step.after.source_id).path
        if (
            step.changes
            and step.after.present
            and step.after.path == os.path.join(folder, INDEX_NAME)
        ):
            earlier = index_of(step.before) if step.before and step.before.present else None
            if warning := _warning(plan.dialect(step), earlier, step.index):
                yield warning


def _warning(dialect: Dialect, earlier: Index | None, index: Index) -> str | None:
    cut = dialect.cut(index.text)
    if cut is None:
        return None
    earlier_cut = dialect.cut(earlier.text) if earlier else None
    if lost := newly_lost(index, cut, earlier, earlier_cut):
        on_lines = index.outline.by_line.values()
        paths = (t.path for on_line in on_lines for t in on_line) if len(lost) > 1 else lost
        first = next(path for path in paths if path in lost)
        others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
        what = f"The pointer to {os.path.basename(first)}{others}"
    elif _other_lines(index, cut) - _other_lines(earlier, earlier_cut):
        what = f"The text from line {cut.line + 1} on"
    else:
        return None
    return (
        f"{what} will not load: it lies past the first {cut.cause} of {INDEX_NAME}. "
        f"{dialect.reader} reads no further."
    )


def _other_lines(index: Index | None, cut: Cut | None) -> set[str]:
    """Those past the cut that belong to no pointer."""
    if index is None or cut is None:
        return set()
    return {line.strip() for line in index.other_lines(cut.line)} - {""}


def _chain_warnings(plan: Plan, machine: Machine) -> Iterator[str]:
    """Codex shares one budget among the files from the project's root to the working folder."""
    steps = [step for step in plan.steps if step.changes and plan.dialect(step).is_instructions]
    planned = {os.path.realpath(step.after.path): step.after.on_disk for step in steps}
    warned: set[str] = set()
    for folder in _folders_reached(plan, steps):
        before, after = (_lost_to_codex(machine, folder, each) for each in ({}, planned))
        for path, (size, cut) in after.items():
            if path not in warned and size > before.get(path, (0, ""))[0]:
                warned.add(path)
                yield (
                    f"Codex will not load the last {size:,} bytes of {machine.shortened(path)}: "
                    f"they lie past {cut}."
                )


def _folders_reached(plan: Plan, steps: list[Step]) -> list[str]:
    """Those of the changed files, and the deeper ones that have instructions of their own."""
    if not steps:
        return []
    tops = {os.path.dirname(step.after.path) for step in steps}
    in_sources = col(Memory.source_id).in_({step.after.source_id for step in steps})
    paths = plan.session.exec(select(Memory.path).where(in_sources, PRESENT))
    folders = {f for f in map(os.path.dirname, paths) if any(is_within(f, top) for top in tops)}
    return sorted(tops | folders, key=lambda folder: (len(folder), folder))[:_MOST_FOLDERS]


def _lost_to_codex(
    machine: Machine, folder: str, planned: Mapping[str, bytes | None]
) -> dict[str, tuple[int, str]]:
    """By path, the bytes that are cut off and the limit that cuts them."""
    context = Context(machine, os.path.realpath(folder), planned=planned)
    codex.load(context)
    lost = {each.path: (len(each.lost.encode()), each.cut) for each in context.loaded}
    for each in context.skipped.values():
        if each.fate == Fate.CUT_OFF:
            size = len((context.read(each.path) or "").encode())
            lost[each.path] = size, codex.chain_limit(context.meters[-1].limit)
    return lost
