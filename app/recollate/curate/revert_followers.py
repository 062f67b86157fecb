"""The pointers and links that follow when a change to their memories is reverted."""

import os
from dataclasses import replace

from recollate.curate.edit import change_hooks
from recollate.curate.indexes import as_written, indexes_for, pointers_by_step, restore_pointers
from recollate.curate.pin import lift_pointers, lower_pointers
from recollate.curate.rename import follow_links
from recollate.curate.touched import Touched, merged_back, reasons_back
from recollate.curate.unforget import bring_back_pointers
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.paths import stem_of
from recollate.files.pointers import Index
from recollate.store import history
from recollate.store.history import Operation, Snapshot
from recollate.store.tables import Change, Status


def revert_followers(
    plan: Plan,
    change: Change,
    subjects: list[Touched],
    followers: list[Touched],
    *,
    is_restore: bool,
) -> None:
    """Call once the subjects' steps are set."""
    if _undoes_a_restore_whole(plan, change, subjects, followers):
        for follower in followers:
            follower.step.after = follower.earlier
        return
    # A pointer that was reworded or moved since its pin cannot go back as it was.
    is_late_pin = all(map(_is_pin, subjects)) and any(each.has_moved_on for each in subjects)
    if not is_late_pin:
        for follower in followers:
            _revert_follower(plan, follower, subjects)
    handled = {each.after.source_id for each in followers if each.step.is_index}
    changed = [each for each in subjects if each.step.changes and not each.step.is_index]
    leaving = [each.step for each in changed if each.now.present and not each.step.after.present]
    _drop_pointers_made_since(plan, leaving, change)
    staying = [each for each in changed if each.step.after.present]
    returning = [e.step for e in staying if not e.now.present and e.now.source_id not in handled]
    bring_back_pointers(plan, returning)
    for each in staying:
        if each.now.present:
            _follow(plan, each, change)
        if is_restore and each.has_moved_on:
            _restore_pointers_as_before(plan, each, change)
        elif each.has_moved_on and each.now.present:
            old, new = _document(each.now).description, _document(each.step.after).description
            if old != new:
                change_hooks(plan, each.step, old, new, None)
    if is_late_pin:
        steps = [each.step for each in staying if not (is_restore and each.has_moved_on)]
        lower_pointers(plan, [step for step in steps if not step.after.pinned])
        lift_pointers(plan, [step for step in steps if step.after.pinned])


def _undoes_a_restore_whole(
    plan: Plan, change: Change, subjects: list[Touched], followers: list[Touched]
) -> bool:
    """A restore or a checkout sets files whole, dead pointers and all: nothing follows along."""
    origin: Change | None = change
    while origin and origin.reverts:
        origin = plan.session.get(Change, origin.reverts)
    touched = [*subjects, *followers]
    is_whole = origin and origin.operation in (Operation.RESTORE, Operation.BATCH)
    if not is_whole or any(t.has_moved_on for t in touched):
        return False
    steps = {each.step for each in touched}
    return all(
        index.after.data == history.data_before(plan.session, index.memory.key, change.id)
        for index in indexes_for(plan, [each.step for each in subjects])
        if index.memory and index not in steps
    )


def _is_pin(touched: Touched) -> bool:
    return touched.before == replace(touched.after, pinned=not touched.after.pinned)


def _document(snapshot: Snapshot) -> Document:
    return Document(text_of(snapshot.data), stem_of(snapshot.path))


def _revert_follower(plan: Plan, follower: Touched, subjects: list[Touched]) -> None:
    """An index, or a memory whose links followed a rename. Its later work is always kept."""
    step, before = follower.step, follower.before
    changed = [each for each in subjects if each.step.changes]
    if not follower.has_moved_on and len(changed) == len(subjects):
        step.after = follower.earlier
    elif before and before.on_disk is not None and step.after.present:
        step.set(reasons=reasons_back(before, follower.after, step.after))
        # A merge cannot leave out the pointers of those that are undone already, or moved away.
        in_place = [each for each in changed if each.now.path == each.after.path]
        may_merge = not step.is_index or len(in_place) == len(subjects)
        if may_merge and (data := merged_back(before, follower.after, step.after)) is not None:
            step.set(data=data)
        elif step.is_index and in_place:
            states = [state for each in in_place for state in (each.earlier, each.after)]
            restore_pointers(plan, step, before.on_disk, {state.path for state in states})


def _follow(plan: Plan, touched: Touched, change: Change) -> None:
    """For the pointers and links that the change itself did not touch."""
    step, was = touched.step, touched.now
    is_same_source = step.after.source_id == was.source_id
    is_renamed = step.after.path != was.path and is_same_source
    if is_renamed:
        for index_step in indexes_for(plan, [step]):
            index = index_step.index
            paths = as_written(index, {was.path})
            index_step.index = index.retargeted(paths - {step.after.path}, step.after.path)
    is_text = bool(text_of(step.after.data))
    if is_text and (is_renamed or _document(was).name != _document(step.after).name):
        follow_links(plan, step, since=change.id)


def _restore_pointers_as_before(plan: Plan, touched: Touched, change: Change) -> None:
    """Later changes may have reworded its pointer, moved it, or taken it to another index."""
    step, was = touched.step, touched.now
    paths = {step.after.path}
    if was.present or not os.path.lexists(was.path):
        paths.add(was.path)
    home = plan.own_index(plan.source(step.after.source_id))
    for index_step in dict.fromkeys([*indexes_for(plan, [step]), home]):
        if not (index_step and index_step.memory and index_step.after.present):
            continue
        index = index_step.index
        then = history.data_before(plan.session, index_step.memory.key, change.id) or b""
        earlier = Index(text_of(then), index.folder)
        left_behind = as_written(index, paths) - as_written(index, {step.after.path})
        index_step.index = index.without(left_behind)
        if earlier.find(as_written(earlier, {step.after.path})):
            restore_pointers(plan, index_step, then, {step.after.path})


def _drop_pointers_made_since(plan: Plan, steps: list[Step], change: Change) -> None:
    """An agent writes a file and its pointer as two changes, and would still load the pointer."""
    is_agents = change.person_id is None
    for index_step in indexes_for(plan, steps):
        assert index_step.memory is not None
        index = index_step.index
        then = history.data_before(plan.session, index_step.memory.key, change.id)
        older = pointers_by_step(plan, Index(text_of(then), index.folder), steps)
        index_step.index = index.without(
            {
                pointer.path
                for step, pointers in pointers_by_step(plan, index, steps).items()
                if step not in older or (is_agents and step.after.status == Status.FORGOTTEN)
                for pointer in pointers
            }
        )
