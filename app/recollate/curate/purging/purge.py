"""Purging a memory's history: the one action that cannot be undone."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from recollate.curate.authors import Author
from recollate.curate.catching_up.catch_up import catch_up_sources
from recollate.curate.correct.scrub import scrub_corrections
from recollate.curate.guard import Guard, Sighting
from recollate.curate.indexes import as_written
from recollate.curate.known_secrets import Holders, find_holders, keep_known
from recollate.curate.purging.erasure import deleting, erasure
from recollate.curate.purging.held_scrub import scrub_held_saves
from recollate.curate.purging.index_scrub import IndexScrub, all_paths, dead_paths, index_scrubs
from recollate.curate.purging.note_scrub import (
    scrub_labels,
    scrub_line_checks,
    scrub_notes,
    scrub_reviews,
    scrub_suggestions,
)
from recollate.curate.purging.shortlist import Shortlist, make_shortlist
from recollate.curate.scratch import clear_scratch
from recollate.curate.secrecy import judge_again
from recollate.curate.workspace import Workspace
from recollate.curate.writing.catalogue import remove_from_catalogue
from recollate.curate.writing.commit import perform
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.record import Recorder
from recollate.curate.writing.step import Step
from recollate.errors import Invalid
from recollate.files.encoding import text_of
from recollate.files.walk import Found
from recollate.secrets.scan import is_distinctive, scan
from recollate.store import history, memories
from recollate.store.database import chunks
from recollate.store.history import Operation
from recollate.store.links import indexes_pointing_to
from recollate.store.origins import scrub_origins
from recollate.store.suggestion_tables import LineCheck
from recollate.store.tables import (
    Change,
    Memory,
    Rating,
    Status,
    Touch,
    Use,
    Version,
)
from recollate.store.versions import each_version, make_whole


@dataclass(frozen=True)
class Loss:
    memory: Memory
    versions: int  # deleted or, in an index file, rewritten


@dataclass(frozen=True)
class Copy:
    memory: Memory
    is_current: bool  # else only older versions hold the secret


@dataclass(frozen=True)
class PurgePreview:
    memory: Memory
    deleted_changes: int
    shared_changes: int  # which stay for the other memories in them
    losses: list[Loss]
    sightings: list[Sighting]
    copies: list[Copy]
    namesakes: Sequence[Memory]  # other memories that have lain at its path


def preview_purge(session: Session, guard: Guard, memory: Memory) -> PurgePreview:
    is_living = memory.status == Status.NORMAL
    scrubs = index_scrubs(session, memory)
    own = {touch.change_id for touch in history.touches_to(session, memory.key)}
    emptied = _emptied_changes(session, memory, own, scrubs)
    sightings: list[Sighting] = []
    values: set[str] = set()
    count = 0
    for _, _, data in each_version(session, Version.memory_key == memory.key):
        count += 1
        sightings += guard.sightings(data, ignoring=values)
        values |= guard.values(data)
    losses = [Loss(memory, count - is_living), *(Loss(s.index, len(s.rewritten)) for s in scrubs)]
    copies = _copies(session, memory, values, scrubs)
    same_path = select(Memory).where(Memory.path == memory.path, Memory.key != memory.key)
    namesakes = session.exec(same_path).all()
    return PurgePreview(
        memory, len(emptied), len(own - emptied), losses, sightings, copies, namesakes
    )


def purge(workspace: Workspace, author: Author, memory_id: str, typed_name: str) -> None:
    """A living memory keeps today's text. Of any other, nothing remains."""
    workspace.require_writable()
    with workspace.reading() as session:
        _require_name(memories.get_memory(session, memory_id), typed_name)
    with erasure(workspace):
        # What must read the whole history does so first, while saves go on.
        with workspace.whole.reading() as session:
            memory = memories.get_memory(session, memory_id)
            shortlist = make_shortlist(session, all_paths(session, memory))
            indexes = [scrub.index.key for scrub in index_scrubs(session, memory, shortlist)]
            holders = find_holders(session, [memory.key, *indexes])
        with workspace.locked():
            with workspace.reading() as session:
                _require_name(memory := memories.get_memory(session, memory_id), typed_name)
            catch_up_sources(workspace, [memory.source_id])
            dropping = _drop_dead_pointers(workspace, author, memory_id)
            with deleting(workspace) as session:
                memory = memories.get_memory(session, memory_id)
                _delete_history(workspace, session, author, memory, dropping, holders, shortlist)


def _require_name(memory: Memory, typed_name: str) -> None:
    if typed_name.strip() != confirmation_name(memory):
        raise Invalid("The name you typed is not this memory's. Nothing was purged.")


def confirmation_name(memory: Memory) -> str:
    """The name, unless part of it is masked or cannot be typed."""
    is_typable = memory.name.isprintable() and "••" not in memory.name
    return " ".join(memory.name.split()) if is_typable else os.path.basename(memory.path)


def _drop_dead_pointers(workspace: Workspace, author: Author, memory_id: str) -> int | None:
    """Or the memory's words would stay in today's index. Returns the change that this made."""

    def build(plan: Plan) -> None:
        memory = memories.get_memory(plan.session, memory_id)
        paths = set() if memory.is_index else dead_paths(plan.session, memory)
        for step in map(plan.step, indexes_pointing_to(plan.session, paths)):
            index = step.index
            step.index = index.without(as_written(index, paths))

    return perform(workspace, author, Operation.FIX, build).change_id


def _delete_history(
    workspace: Workspace,
    session: Session,
    author: Author,
    memory: Memory,
    dropping: int | None,
    holders: Holders,
    shortlist: Shortlist,
) -> None:
    scrubs = index_scrubs(session, memory, shortlist)
    own = {touch.change_id for touch in history.touches_to(session, memory.key)}
    emptied = _emptied_changes(session, memory, own, scrubs)
    execute = session.connection().execute
    execute(delete(Touch).where(col(Touch.memory_key) == memory.key))
    guard = workspace.guard(session)
    texts = each_version(session, Version.memory_key == memory.key)
    values = {value for _, _, data in texts for value in guard.values(data)}
    secrets = list(filter(is_distinctive, values))
    scrub_notes(session, secrets, shortlist)
    for scrub in scrubs:
        scrub.apply(session, guard)
    for ids in chunks(emptied):
        execute(delete(Change).where(col(Change.id).in_(ids)))
    history.promote_followers(session, own - emptied)
    scrub_suggestions(session, memory)
    scrub_origins(session, memory)
    clear_scratch(workspace)
    scrub_reviews(session, memory)
    scrub_corrections(session, memory, secrets)
    scrub_held_saves(session, memory, secrets)
    recorder = Recorder(session, guard)
    reason = f"{len(emptied - {dropping})} of the history's changes were deleted."
    change = recorder.open(Operation.PURGE, author, time.time(), reason)
    if memory.status == Status.NORMAL:
        recorder.add(change, _keep_only_today(session, guard, memory))
        recorder.flush()
    else:
        _delete_memory(session, memory)
    keep_known(session, guard.known, holders)
    judge_again(workspace, session, masked=guard.known)


def _keep_only_today(session: Session, guard: Guard, memory: Memory) -> Step:
    """Returns the step with which its history begins again."""
    execute = session.connection().execute
    if memory.version_id:
        make_whole(session, memory.version_id)
    versions = delete(Version).where(col(Version.memory_key) == memory.key)
    execute(versions.where(col(Version.id).is_distinct_from(memory.version_id)))
    # Notes may quote its past. What they say of its standing stays.
    execute(update(Rating).where(col(Rating.memory_key) == memory.key).values(note=""))
    memory.reasons = [{**reason, "note": ""} for reason in memory.reasons]
    scrub_line_checks(session, guard, memory)
    now = history.snapshot_of(session, memory)
    if memory.version_id:
        kept = session.get_one(Version, memory.version_id)
        kept.secret, kept.marks = bool(scan(text_of(now.data))), None
    found = Found(memory.path, memory.real_path, memory.signature, 0)
    return Step(
        memory, now, now, memory.is_index, is_subject=True, found=found, problem=memory.problem
    )


def _delete_memory(session: Session, memory: Memory) -> None:
    scrub_labels(session, memory.name)
    for table in (Version, Rating, Use, LineCheck):
        session.connection().execute(delete(table).where(col(table.memory_key) == memory.key))
    remove_from_catalogue(session, [memory.key])
    session.delete(memory)


def _emptied_changes(
    session: Session, memory: Memory, own: set[int], scrubs: list[IndexScrub]
) -> set[int]:
    """The changes of which no touch will be left."""
    going = {(change_id, scrub.index.key) for scrub in scrubs for change_id in scrub.idle_changes}
    candidates = own | {change_id for change_id, _ in going}
    query = select(Touch.change_id, Touch.memory_key).where(Touch.memory_key != memory.key)
    staying = {
        change_id
        for ids in chunks(candidates)
        for change_id, key in session.exec(query.where(col(Touch.change_id).in_(ids)))
        if (change_id, key) not in going
    }
    return candidates - staying


def _copies(
    session: Session, memory: Memory, values: set[str], scrubs: list[IndexScrub]
) -> list[Copy]:
    """The other files that will still hold one of `values`. This reads every stored version."""
    if not values:
        return []
    rewritten = {id_: data for scrub in scrubs for id_, data in scrub.rewritten.items()}
    holders: dict[int, set[int]] = {}
    for version_id, key, data in each_version(session, Version.memory_key != memory.key):
        text = text_of(rewritten.get(version_id, data))
        if any(value in text for value in values):
            holders.setdefault(key, set()).add(version_id)
    return [
        Copy(other, other.status == Status.NORMAL and other.version_id in holders[key])
        for key, other in memories.by_keys(session, holders).items()
    ]
