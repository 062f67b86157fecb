"""Who can read and write the folders, and whether a team has someone to run it."""

import os
import shlex
import shutil
import stat
from collections.abc import Iterator

from recollate.doctor.finding import Finding, fault, fine, warning
from recollate.doctor.patient import Patient
from recollate.team.first_owner import lacks_owner

_HAS_MODES = os.name == "posix"
_MOUNT = "Mount it for writing."
_LEAST_FREE = 64 * 1024


def check(patient: Patient) -> Iterator[Finding]:
    yield from _data_folder(patient)
    with patient.reading() as session:
        if lacks_owner(session):
            yield fault("The team has no owner.", f"Run {patient.command('user add NAME')}.")
    yield from _sources(patient)


def _data_folder(patient: Patient) -> Iterator[Finding]:
    folder = patient.folder
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    if _is_mounted_read_only(str(nearest)):
        yield fault(f"{nearest} is on a read-only file system.", _MOUNT)
        return
    if not nearest.is_dir() or not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        yield fault(
            f"You cannot keep files in {nearest}.",
            "Run Recollate as that folder's owner, or set RECOLLATE_HOME to another.",
        )
        return
    if nearest != folder:
        return
    if barred := [each for each in folder.iterdir() if not _is_writable(str(each))]:
        yield fault(
            f"You cannot write {barred[0]}, as happens after a run with sudo.",
            f"Run `sudo chown -R $(id -u) {shlex.quote(str(folder))}`, then `chmod -R u+w` on it.",
        )
    elif _HAS_MODES and all(each.stat().st_mode & 0o077 for each in (folder, folder.parent)):
        yield fault(
            f"Other accounts can look into {folder}, which holds the whole history.",
            f"Run `chmod 700 {shlex.quote(str(folder.parent))} {shlex.quote(str(folder))}`.",
        )
    else:
        yield fine(f"{folder} is yours alone.")


def _sources(patient: Patient) -> Iterator[Finding]:
    """One finding a source. A save replaces a file, so the folder's mode counts too."""
    for _, listing in patient.sources:
        files = [found.real_path for found in listing.files.values() if not found.problem]
        paths = [*sorted(set(map(os.path.dirname, files))), *files]
        if closed := next((path for path in paths if not _is_writable(path)), None):
            yield _closed(closed)
        elif paths and _is_full(paths[0]):
            yield fault(f"The disk of {paths[0]} is full, so saves there fail.", "Free some space.")
        if shared := next(filter(_is_open_to_all, paths), None):
            yield warning(
                f"Any account can write {shared}, and so instruct your agents.",
                f"Run `chmod o-w {shlex.quote(shared)}`.",
            )


def _closed(path: str) -> Finding:
    if _is_mounted_read_only(path):
        return warning(
            f"{path} is on a read-only file system, so changes there are refused.", _MOUNT
        )
    return warning(
        f"You cannot read and write {path}, so changes there are refused.",
        f"Run Recollate as its owner, or run `chmod u+rw {shlex.quote(path)}`.",
    )


def _is_full(path: str) -> bool:
    """A file system that counts no blocks or no inodes gives 0 for their total."""
    usage, status = shutil.disk_usage(path), os.statvfs(path) if _HAS_MODES else None
    lacks_inodes = status is not None and status.f_files > 0 and status.f_favail == 0
    return lacks_inodes or (usage.total > 0 and usage.free < _LEAST_FREE)


def _is_mounted_read_only(path: str) -> bool:
    return _HAS_MODES and bool(os.statvfs(path).f_flag & os.ST_RDONLY)


def _is_writable(path: str) -> bool:
    """True also of a file that has just left."""
    return os.access(path, os.R_OK | os.W_OK) or not os.path.exists(path)


def _is_open_to_all(path: str) -> bool:
    try:
        return _HAS_MODES and bool(os.stat(path).st_mode & stat.S_IWOTH)
    except OSError:
        return False
