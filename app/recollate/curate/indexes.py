"""Keeping a memory's pointers in step with it, as part of a plan."""

import os
from collections.abc import Collection, Iterable, Mapping

from sqlmodel import col, select

from recollate.agents.dialect import INDEX_NAME
from recollate.agents.registry import DIALECTS
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step, index_of
from recollate.files.encoding import text_of
from recollate.files.paths import fold, stem_of
from recollate.files.pointer_order import is_at_top, lifted, put_back
from recollate.files.pointers import Index, Pointer, pointer_line
from recollate.store import history, links, memories
from recollate.store.database import chunks
from recollate.store.reasons import is_name_only
from recollate.store.tables import Memory, Source, Status

_VERSIONS_FOR_ORDER = 40


def paths_of(plan: Plan, steps: Iterable[Step]) -> set[str]:
    """Every path by which these files were known when the plan began."""
    return {
        path
        for step in steps
        for path in (memories.paths_of(plan.session, step.memory) if step.memory else ())
    }


def as_written(index: Index, paths: Collection[str]) -> set[str]:
    """`paths`, and how the index spells them: another letter case still means the same file."""
    folded = {fold(path): path for path in paths}
    variants = index.outline.spellings_of(folded).difference(paths)
    return {*paths, *(path for path in variants if not _is_another_file(path, folded[fold(path)]))}


def pointers_by_step(plan: Plan, index: Index, steps: Iterable[Step]) -> dict[Step, list[Pointer]]:
    """For those that have any, from one reading of the index."""
    owners = {path: step for step in steps for path in (step.after.path, *paths_of(plan, [step]))}
    loosely = {fold(path): step for path, step in owners.items()}
    found: dict[Step, list[Pointer]] = {}
    for pointer in index.find(as_written(index, owners)):
        owner = owners.get(pointer.path) or loosely[fold(pointer.path)]
        found.setdefault(owner, []).append(pointer)
    return found


def by_source(steps: Iterable[Step]) -> dict[int, list[Step]]:
    groups: dict[int, list[Step]] = {}
    for step in steps:
        groups.setdefault(step.after.source_id, []).append(step)
    return groups


def indexes_for(plan: Plan, steps: Collection[Step]) -> list[Step]:
    """The index files on disk that may point to these memories."""
    sources = {step.before.source_id for step in steps if step.before}
    found = [plan.own_index(plan.source(source_id)) for source_id in sorted(sources)]
    for paths in chunks(paths_of(plan, steps)):
        found += map(plan.step, links.indexes_pointing_to(plan.session, paths))
    return [step for step in dict.fromkeys(found) if step and step.after.present]


def remove_pointers(plan: Plan, steps: Collection[Step]) -> None:
    plan.need_whole(*(plan.source(step.after.source_id) for step in steps))
    paths = paths_of(plan, steps)
    for index_step in indexes_for(plan, steps):
        index = index_step.index
        index_step.index = index.without(as_written(index, paths))


def index_to_write(plan: Plan, source: Source) -> Step | None:
    """The source's index, made if there is none. None if it needs none."""
    dialect = DIALECTS[source.dialect]
    step = plan.own_index(source) if dialect.has_index else None
    if step and step.after.present:
        return step
    path = os.path.join(source.path, INDEX_NAME)
    if dialect.has_index and (unread := memories.index_at(plan.session, path)) and unread.problem:
        plan.warn_once(f"{path} was left as it is, with no new pointer. {unread.problem}")
    if not dialect.needs_index or os.path.lexists(path):
        return None
    plan.need_whole(source)
    data = _first_index(plan, source)
    if step is None:
        return plan.create(source, path, data, is_index=True)
    step.set(data=data, status=Status.NORMAL)
    return step


def _first_index(plan: Plan, source: Source) -> bytes:
    """It stands in for a generated index or an older file, so it starts with what they held."""
    if legacy_name := DIALECTS[source.dialect].legacy_index:
        legacy = memories.present_at(plan.session, os.path.join(source.path, legacy_name))
        return (plan.step(legacy).after.on_disk or b"") if legacy else b""
    listed = sorted(memories.present_in(plan.session, source.id), key=lambda m: not m.pinned)
    return "".join(f"{line_for(source, memory)}\n" for memory in listed).encode()


def line_for(source: Source, memory: Memory, path: str | None = None) -> str:
    """A withheld memory's name and description are masked, and masked text is never written."""
    path = path or memory.path
    if memory.withheld:
        return pointer_line(source.path, path, stem_of(path), "")
    hook = "" if is_name_only(memory) else memory.description
    return pointer_line(source.path, path, memory.name, hook)


def restore_pointers(plan: Plan, step: Step, earlier_data: bytes, paths: Collection[str]) -> None:
    """Put the pointers to `paths` in the index of `step` as and where `earlier_data` had them."""
    index = step.index
    was_ascii = (step.after.data or b"").isascii()  # which fits any encoding, and so tells of none
    put_back_from(plan, step, earlier := Index(text_of(earlier_data), index.folder), paths)
    if was_ascii and step.index.text == earlier.text:
        step.set(data=earlier_data)


def put_back_from(
    plan: Plan,
    step: Step,
    earlier: Index,
    paths: Collection[str],
    renamed: Mapping[str, str] | None = None,
) -> None:
    """`renamed` has today's path for each by which older versions of the index knew a memory."""

    def older() -> list[Index]:
        versions = _older_versions(plan, step)
        for old, new in (renamed or {}).items():
            versions = [version.retargeted({old}, new) for version in versions]
        return versions

    index = step.index
    spelled = as_written(earlier, paths) | as_written(index, paths)
    pinned = pinned_paths(plan, step.after.source_id)
    index = put_back(index, earlier, spelled, older, pinned - spelled)
    if index.text != earlier.text:  # its neighbours may have led it to its place before the pin
        for path in sorted(pinned & spelled):
            index = index if is_at_top(index, {path}, pinned) else lifted(index, {path})
    step.index = index


def pinned_paths(plan: Plan, source_id: int) -> set[str]:
    """As they will be once the plan is carried out."""
    query = select(Memory.path).where(Memory.source_id == source_id, col(Memory.pinned))
    pinned = set(plan.session.exec(query.where(memories.PRESENT)))
    here = (step.after for step in plan.steps if step.after.source_id == source_id)
    pinned |= {after.path for after in here if after.pinned and after.present}
    return pinned - {step.after.path for step in plan.steps if not step.after.pinned}


def _older_versions(plan: Plan, step: Step) -> list[Index]:
    if step.memory is None:
        return []
    recent = history.recent_touches(plan.session, step.memory.key, _VERSIONS_FOR_ORDER)
    befores = (history.snapshots_of(plan.session, touch)[0] for touch, _ in reversed(recent))
    return [index_of(before) for before in befores if before and text_of(before.data)]


def _is_another_file(path: str, other: str) -> bool:
    return os.path.exists(path) and not (os.path.exists(other) and os.path.samefile(path, other))
