"""What a restore would do, in figures and in words."""

from dataclasses import dataclass

from recollate.curate.guard import Guard
from recollate.files.disk import digest
from recollate.files.lines import plain
from recollate.files.paths import shorten_home
from recollate.store import settings
from recollate.store.tables import Status
from recollate.transfer import records
from recollate.transfer.restore.backup import Backup
from recollate.transfer.restore.files import Files
from recollate.transfer.restore.matching import Matching

_MOST_FOLDERS = 10


@dataclass(frozen=True)
class Summary:
    mark: str  # changes whenever the restore would do anything else
    created: float  # when the backup was
    memories: int
    same: int  # of those, here already
    changed: int  # or here with other words
    gone: int  # forgotten, missing, archived or superseded
    changes: int
    remarks: list[str]  # masked


def summarise(
    backup: Backup, matching: Matching, files: Files, values: dict[str, object], guard: Guard
) -> Summary:
    statuses = [m.state.status for m in backup.read(records.MemoryRecord) if not m.is_index]
    present = statuses.count(Status.NORMAL)
    remarks = [*_about_files(files), *_about_people(backup, matching)]
    if backup.with_secrets:
        remarks.append(
            f"Files with what looks like a secret in their text or history: "
            f"{len(backup.with_secrets):,}. It stays withheld."
        )
    if shown := [f"{name} = {value}" for name, value in values.items() if name != settings.SALT]:
        remarks.append(f"Settings from the backup: {'; '.join(shown)}.")
    return Summary(
        mark=digest(repr((backup.manifest.checksums, remarks)).encode())[:16],
        created=backup.manifest.created,
        memories=present,
        same=files.same,
        changed=files.differing,
        gone=len(statuses) - present,
        changes=backup.counts[records.ChangeRecord.section],
        remarks=[guard.masked(plain(remark))[:2_000] for remark in remarks],
    )


def _about_files(files: Files) -> list[str]:
    outside = files.put_back
    facts: list[tuple[object, str]] = [
        (files.same, f"Memories that are here already, as they were: {files.same:,}."),
        (
            files.differing,
            f"Memories that have changed since: {files.differing:,}. They stay as they are, and "
            "each becomes an outside change that you can revert.",
        ),
        (outside, f"Files that are put back in agents' folders: {_folders(outside)}."),
        (
            files.not_written,
            f"Instruction files and files of a git checkout that are gone: "
            f"{files.not_written:,}. They are listed as missing, and Unforget writes them.",
        ),
        (
            files.copies,
            "Files of folders that this workspace has not found are kept as copies, which no "
            f"agent loads by itself: {_folders(files.copies)}. A copy gives way to its "
            "original when that is found or added.",
        ),
    ]
    return [sentence for applies, sentence in facts if applies]


def _about_people(backup: Backup, matching: Matching) -> list[str]:
    remarks = []
    if matching.founds_team:
        remarks.append("It is a team's backup, so this workspace becomes a team's for good.")
    if names := [f"{p.name} ({p.role})" for p in matching.newcomers if p.removed is None]:
        remarks.append(
            f"A backup holds no passwords or tokens. To let them in, run `recollate user reset "
            f"NAME` for: {', '.join(names)}."
        )
    if matching.is_team and not any(person.has_account for person in backup.people):
        remarks.append("Everyone in this team can read the projects' memory and its history.")
    return remarks


def _folders(counts: dict[str, int]) -> str:
    named = [f"{count:,} of {shorten_home(path)}" for path, count in counts.items()]
    more = len(named) - _MOST_FOLDERS
    return ", ".join(named[:_MOST_FOLDERS]) + (f" and {more:,} more folders" if more > 0 else "")
