"""Which pointers an agent never sees, because it stops reading the index above them."""

import os

from recollate.agents.dialect import INDEX_NAME, Cut, Dialect
from recollate.curate.plan import Plan
from recollate.curate.step import index_of
from recollate.files.pointers import Index, Pointer


def past_cut(index: Index, cut: Cut | None) -> dict[str, Pointer]:
    """By path, the pointers to files that have none above the cut."""
    if cut is None:
        return {}
    loaded = {pointer.path for pointer in index.pointers if pointer.first < cut.line}
    return {pointer.path: pointer for pointer in index.pointers if pointer.path not in loaded}


def cut_warnings(plan: Plan) -> list[str]:
    warnings = []
    for step in plan.steps:
        folder = plan.source(step.after.source_id).path
        if (
            step.changes
            and step.after.present
            and step.after.path == os.path.join(folder, INDEX_NAME)
        ):
            earlier = index_of(step.before) if step.before and step.before.present else None
            if warning := _warning(plan.dialect(step), earlier, step.index):
                warnings.append(plan.guard.masked(warning))
    return warnings


def _warning(dialect: Dialect, earlier: Index | None, index: Index) -> str | None:
    cut = dialect.cut(index.text)
    if cut is None:
        return None
    lost_before = past_cut(earlier, dialect.cut(earlier.text)) if earlier else {}
    lost = [pointer for path, pointer in past_cut(index, cut).items() if path not in lost_before]
    if not lost:
        return None
    others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
    return (
        f"The pointer to {os.path.basename(lost[0].path)}{others} will not load: it lies past "
        f"the first {cut.cause} of {INDEX_NAME}. {dialect.reader} reads no further."
    )
