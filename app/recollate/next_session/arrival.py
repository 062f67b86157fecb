"""Whether a correction has arrived: what each agent's next session gets of it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlmodel import col, select

from recollate.agents.loading.context import Fate, Skipped
from recollate.agents.loading.registry import LOADERS, load_context
from recollate.curate.correct.additions import ON_GITHUB, instruction_file_for
from recollate.curate.correct.copies import says_wrong, states
from recollate.curate.correct.fact import Fact
from recollate.curate.correct.finding import (
    ELSEWHERE,
    WITHHELD,
    File,
    is_a_request_to_forget,
    recorded_files,
)
from recollate.curate.correct.record import Made, made_by, reverted_among, standing
from recollate.curate.forget import worktree_copies
from recollate.curate.workspace import Workspace
from recollate.files import git
from recollate.next_session.foresee import THROUGH_TOOLS, Foresight, foresee
from recollate.recall.reach import Reach
from recollate.store.database import chunks
from recollate.store.tables import Memory

_ELSEWHERE = "Other machines keep their own copies. A session that is running needs a restart."


@dataclass(frozen=True)
class Sighting:
    fate: Fate
    path: str | None
    cause: str


@dataclass(frozen=True)
class Arrival:
    agent: str
    title: str
    right: Sighting
    wrong: list[Sighting]  # with no correction above it
    add_to: str | None  # the instruction file that could give it the right fact
    note: str

    @property
    def has_arrived(self) -> bool:
        return self.right.fate == Fate.LOADS and not self.wrong


@dataclass(frozen=True)
class Leftover:
    memory_id: str
    path: str
    cause: str


@dataclass(frozen=True)
class Check:
    made: Made
    folder: str
    is_reverted: bool
    arrivals: list[Arrival]
    leftovers: list[Leftover]
    notes: list[str]


def check_correction(workspace: Workspace, change_id: int, folder: str | None = None) -> Check:
    """From the files as they are now."""
    with workspace.reading() as session:
        guard = workspace.guard(session)
        made = made_by(session, change_id)
        is_reverted = bool(reverted_among(session, [change_id]))
        for latest in standing(session):  # with the words that later changes gave it
            if (latest.fact.wrong, latest.fact.right) == (made.fact.wrong, made.fact.right):
                made = replace(made, fact=latest.fact, touched=made.touched | latest.touched)
        fact, holders, leftovers = made.fact, set[str](), dict[str, Leftover]()
        for file in recorded_files(session, guard):
            memory = file.memory
            if any(truth.may_be_in(file.lower) for truth in fact.truths) and states(
                fact, file.text
            ):
                holders.add(memory.real_path)
            is_wrong = fact.claim.may_be_in(file.lower) and says_wrong(fact, file.text)
            if is_wrong and not is_a_request_to_forget(file):
                leftovers[memory.real_path] = Leftover(memory.id, memory.path, _cause(made, file))
        paths = select(Memory.real_path)
        touched = [
            path
            for ids in chunks(made.touched)
            for path in session.exec(paths.where(col(Memory.id).in_(ids)))
        ]
        masked = Fact(guard.masked(fact.wrong), guard.masked(fact.right), guard.masked(fact.source))
    if folder is None:
        is_there = os.path.isdir(made.coverage.folder)
        folder = made.coverage.folder if is_there else workspace.machine.home
    arrivals = [_arrival(workspace, made, kind, folder, holders, leftovers) for kind in LOADERS]
    notes = [*_git_notes(sorted(touched)), _ELSEWHERE]
    shown = replace(made, fact=masked)
    return Check(shown, folder, is_reverted, arrivals, list(leftovers.values()), notes)


def _cause(made: Made, file: File) -> str:
    memory, dialect = file.memory, file.dialect
    if memory.withheld:
        return WITHHELD
    if dialect.notes_folder:
        return (
            f"{dialect.reader} generates this file. It keeps the old text until a consolidation "
            "has taken in a note with the correction."
        )
    if dialect.read_only or not made.coverage.covers(memory):
        return dialect.read_only or ELSEWHERE
    is_newer = memory.changed > made.time
    return "It has been written since the correction." if is_newer else "It was left out."


def _arrival(
    workspace: Workspace,
    made: Made,
    kind: str,
    folder: str,
    holders: set[str],
    leftovers: dict[str, Leftover],
) -> Arrival:
    foresight = foresee(workspace, kind, folder)
    beyond = [(os.path.realpath(each.path), each) for each in foresight.skipped]
    beyond += _through_tools(workspace, foresight, [*holders, *leftovers])
    rights, wrongs = list[Sighting](), list[Sighting]()
    for each in foresight.loaded:
        loaded = f"{each.text}\n\n{each.tail}"
        if states(made.fact, loaded):
            rights.append(Sighting(Fate.LOADS, each.path, "It loads at the start."))
        elif each.lost and states(made.fact, each.text + each.lost + each.tail):
            rights.append(Sighting(Fate.CUT_OFF, each.path, f"It lies past {each.cut}."))
        if says_wrong(made.fact, loaded):
            left = leftovers.get(os.path.realpath(each.path))
            cause = left.cause if left else "It comes from a file that this one takes in."
            wrongs.append(Sighting(Fate.LOADS, each.path, cause))
    for path, skipped in dict(reversed(beyond)).items():
        if path in holders:
            rights.append(Sighting(skipped.fate, skipped.path, skipped.cause))
        if path in leftovers and skipped.fate == Fate.ON_DEMAND:
            wrongs.append(Sighting(skipped.fate, skipped.path, leftovers[path].cause))
    nowhere = Sighting(Fate.NEVER, None, "It is in no file that this agent reads.")
    right = min(rights, key=lambda each: list(Fate).index(each.fate), default=nowhere)
    add_to = None
    if right.fate != Fate.LOADS:
        context = load_context(kind, workspace.machine, folder)
        path = instruction_file_for(kind, context, made)
        add_to = path if context.machine.allows(path) else None
    note = ON_GITHUB if kind == "copilot" else ""
    return Arrival(kind, foresight.loader.title, right, wrongs, add_to, note)


def _through_tools(
    workspace: Workspace, foresight: Foresight, real_paths: list[str]
) -> list[tuple[str, Skipped]]:
    if foresight.caller is None:
        return []
    with workspace.reading() as session:
        reach = Reach(session, workspace.guard(session), foresight.caller)
        query = select(Memory).where(*reach.conditions)
        return [
            (memory.real_path, Skipped(memory.path, THROUGH_TOOLS, Fate.ON_DEMAND))
            for some in chunks(real_paths)
            for memory in session.exec(query.where(col(Memory.real_path).in_(some)))
        ]


def _git_notes(paths: list[str]) -> Iterator[str]:
    """One for each checkout."""
    tracked: dict[str, set[str]] = {}
    by_checkout: dict[str, list[str]] = {}
    for path in paths:
        if (folder := os.path.dirname(path)) not in tracked:
            tracked[folder] = git.tracked_files(folder)
        if path in tracked[folder] and (checkout := git.checkout_of(folder)):
            by_checkout.setdefault(checkout.root, []).append(path)
    corrected = set(paths)
    for root, files in by_checkout.items():
        names = ", ".join(os.path.relpath(path, root) for path in files)
        others = [c for path in files for c in worktree_copies(path) if c not in corrected]
        yield f"Git tracks {names} in {root}, so other branches and clones keep their copies." + (
            f" So do other worktrees, until you correct it there: {', '.join(others)}."
            if others
            else ""
        )
