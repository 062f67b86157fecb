"""From a plan's steps to the writes on disk. Modes and symlinks are kept."""

import os
import stat

from recollate import limits
from recollate.agents.registry import DIALECTS, SHARED
from recollate.curate.catching_up.listing import is_stub
from recollate.curate.catching_up.survey import FOLDER_MISSING
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Invalid, TooLarge, Unavailable
from recollate.files.atomic import Write
from recollate.files.disk import read_file
from recollate.files.paths import is_within
from recollate.store.memories import paths_of


def writes_for(plan: Plan, steps: list[Step]) -> list[Write]:
    """New files first and removals last, so that no pointer dangles even for an instant."""
    arriving: list[tuple[Step, bytes]] = []
    replacements: list[Write] = []
    removals: dict[str, Write] = {}
    for step in steps:
        old, new = step.before.on_disk if step.before else None, step.after.on_disk
        if new is not None and len(new) > limits.FILE_BYTES:
            raise TooLarge(f"The file would have {len(new):,} bytes; the limit is 4 MiB.")
        if step.memory and old is not None:
            if new != old and os.stat(step.memory.real_path).st_nlink > 1:
                plan.warnings.append(
                    f"{step.memory.path} has a hard link elsewhere, which keeps the old text."
                )
            if new is not None and step.after.path == step.memory.path:
                if new != old:
                    replacements.append(Write(step.memory.real_path, old, new))
                continue
            removals |= {write.path: write for write in _removal(plan, step, old)}
        if new is not None:
            arriving.append((step, new))
    arrivals: list[Write] = []
    for step, data in arriving:
        # A restore may put one memory back where it takes another away.
        vacated = removals.get(_in_real_folder(step.after.path)) if removals else None
        if vacated and not vacated.is_link:
            del removals[vacated.path]
            replacements.append(Write(vacated.path, vacated.before, data))
        else:
            arrivals += _arrival(plan, step, data)
    return [*arrivals, *replacements, *removals.values()]


def is_linked(plan: Plan, step: Step) -> bool:
    """Whether a symlink leads to the file, which moving it would break."""
    assert step.memory is not None
    return any(map(os.path.islink, paths_of(plan.session, step.memory)))


def _removal(plan: Plan, step: Step, data: bytes) -> list[Write]:
    assert step.memory is not None
    if step.after.present and is_linked(plan, step):
        raise Invalid(f"{step.memory.path} is reached through a symlink, so it cannot be moved.")
    paths, real_path = paths_of(plan.session, step.memory), step.memory.real_path
    links = {_in_real_folder(path): os.readlink(path) for path in paths if os.path.islink(path)}
    mode = stat.S_IMODE(os.stat(real_path).st_mode)
    step.remains = {"mode": mode, "links": links, "path": step.memory.path, "real_path": real_path}
    writes = [Write(path, os.fsencode(to), None, is_link=True) for path, to in links.items()]
    # A file that only links lead to lies outside every source: it is not ours to delete.
    if not all(map(os.path.islink, paths)):
        stub = DIALECTS[plan.source(step.memory.source_id).dialect].stub
        writes.append(Write(real_path, data, stub, mode))
    return writes


def _arrival(plan: Plan, step: Step, data: bytes) -> list[Write]:
    path, source = step.after.path, plan.source(step.after.source_id)
    if is_stub(plan.dialect(step), path):
        step.remains = None
        return [Write(os.path.realpath(path), read_file(path), data)]
    if os.path.lexists(path):
        plan.need_whole(source)
        raise Conflict(f"Another file now lies at {path}. Rename or forget that one first.")
    # Made anew, it would stand in the way of the real one, and hide the loss of all the rest.
    is_away = source.problem == FOLDER_MISSING and not os.path.isdir(source.path)
    if is_away and source.dialect != SHARED.key:
        raise Unavailable(
            f"The folder {source.path} is missing. Bring it back, or say in Settings that it is "
            "gone for good."
        )
    if source.boundary and not os.path.isdir(source.boundary):
        raise Unavailable(f"The project's folder {source.boundary} is missing.")
    if source.boundary and not is_within(os.path.realpath(path), source.boundary):
        raise Invalid(f"A link leads {path} out of its repository, so it is not written.")
    remains = step.remains or (step.memory and step.memory.remains) or {}
    step.remains = None
    if not remains.get("links") or remains["path"] != path:
        return [Write(_in_real_folder(path), None, data, remains.get("mode"))]
    writes = [
        Write(link, None, os.fsencode(target), is_link=True)
        for link, target in remains["links"].items()
        if not os.path.lexists(link)
    ]
    if not os.path.lexists(remains["real_path"]):
        writes.insert(0, Write(remains["real_path"], None, data, remains["mode"]))
    return writes


def _in_real_folder(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)
