"""A restore: whole or not at all, with its files written through the journal."""

import os
from contextlib import suppress
from dataclasses import dataclass

from sqlmodel import Session

from recollate.curate import journal
from recollate.curate.authors import Author
from recollate.curate.catch_up import catch_up
from recollate.curate.preferences import PREFERENCES
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Forbidden, Invalid, Unavailable
from recollate.files.disk import cause_of
from recollate.files.paths import is_within, shorten_home
from recollate.store import settings
from recollate.store.scopes import mark_all_stale
from recollate.store.tables import FalseAlarm, Status
from recollate.transfer import records
from recollate.transfer.archive import BadArchive
from recollate.transfer.export.writing import CARRIED_SETTINGS
from recollate.transfer.exported import Export, is_export
from recollate.transfer.parcel import Parcel
from recollate.transfer.restore.backup import Backup
from recollate.transfer.restore.files import Files
from recollate.transfer.restore.matching import Matching
from recollate.transfer.restore.past import Past
from recollate.transfer.restore.placing import Placing
from recollate.transfer.restore.vacancy import vacate, what_it_holds
from recollate.transfer.restore.verdicts import Verdicts

_MOST_FOLDERS = 10


@dataclass(frozen=True)
class Restoration:
    created: float  # when the backup was
    memories: int
    gone: int  # forgotten, missing, archived or superseded
    changes: int
    remarks: list[str]


def is_backup(parcel: Parcel) -> bool:
    return is_export(parcel) and Export(parcel).is_full


def why_not_restored(workspace: Workspace) -> str | None:
    """None if a backup can be restored into this workspace, by whoever is looking."""
    if workspace.sight and not workspace.sight.is_whole:
        return "Only an owner can restore a backup's history."
    with workspace.reading() as session:
        held = what_it_holds(session)
    return held and (
        f"A backup's history is restored only into an empty workspace, and this one has {held} "
        "of its own. `recollate workspace add` makes an empty one."
    )


def preview_restore(workspace: Workspace, author: Author, parcel: Parcel) -> Restoration:
    _require_vacant(workspace)
    backup = Backup(parcel)
    with workspace.whole.reading() as session:
        return _Restore(workspace.whole, session, backup, author).summary()


def restore(workspace: Workspace, author: Author, parcel: Parcel) -> Restoration:
    workspace.require_writable()
    _require_vacant(workspace)
    backup = Backup(parcel)
    catch_up(workspace)
    with workspace.locked(), workspace.whole.reading() as session:
        _require_vacant(workspace)
        plan = _Restore(workspace.whole, session, backup, author)
        summary = plan.summary()
        try:
            plan.carry_out()
        except BaseException as error:
            journal.roll_back(session)
            if isinstance(error, OSError):
                where = os.path.dirname(error.filename or "") or "a memory's folder"
                message = f"Nothing was restored. Writing in {where} failed: {cause_of(error)}."
                raise Unavailable(message) from None
            raise
    catch_up(workspace)
    return summary


def _require_vacant(workspace: Workspace) -> None:
    if why := why_not_restored(workspace):
        raise (Forbidden if workspace.sight and not workspace.sight.is_whole else Conflict)(why)


class _Restore:
    def __init__(
        self, workspace: Workspace, session: Session, backup: Backup, author: Author
    ) -> None:
        self._workspace = workspace
        self._session = session
        self._backup = backup
        self._settings = _settings_of(backup, session)
        self._matching = Matching(
            workspace, session, backup, author.person_id or workspace.owner_id
        )
        self._placing = Placing(workspace, session, backup, self._matching)
        for held in backup.read(records.HeldRecord):
            self._placing.source(held.source)
        self._files = Files(workspace, backup, self._matching, self._placing)

    def carry_out(self) -> None:
        session, backup = self._session, self._backup
        journal.carry_out(session, self._files.writes)
        for path, updated in self._files.dates.items():
            with suppress(OSError):
                os.utime(path, (updated, updated))
        for source in self._placing.sources.values():
            if source.restored_from and source.boundary:
                os.makedirs(source.boundary, exist_ok=True)
        vacate(session)
        self._matching.store()
        self._placing.store(session)
        for name, value in self._settings.items():
            settings.put_setting(session, name, value)
        past = Past(session, backup, self._matching, self._placing)
        alarms = backup.read(records.FalseAlarmRecord)
        past.insert(FalseAlarm, ({**dict(each), "fingerprint": each.id} for each in alarms))
        past.store_versions()
        past.store_memories(self._workspace.guard(session))
        past.store_changes()
        Verdicts(past, self._workspace.machine_in(session).home).store()
        mark_all_stale(session)
        settings.announce(session)
        session.commit()

    def summary(self) -> Restoration:
        backup = self._backup
        statuses = [m.state.status for m in backup.read(records.MemoryRecord) if not m.is_index]
        present = statuses.count(Status.NORMAL)
        remarks = [*self._about_files(), *self._about_people()]
        if shown := [f"{k} = {v}" for k, v in self._settings.items() if k != settings.SALT]:
            remarks.append(f"Settings from the backup: {'; '.join(s[:80] for s in shown)}.")
        changes = backup.counts[records.ChangeRecord.section]
        gone = len(statuses) - present
        return Restoration(backup.manifest.created, present, gone, changes, remarks)

    def _about_files(self) -> list[str]:
        files, own = self._files, str(self._workspace.folder)
        outside = {path: n for path, n in files.written.items() if not is_within(path, own)}
        facts: list[tuple[object, str]] = [
            (files.same, f"Files that are here already, as they were: {files.same:,}."),
            (
                files.differing,
                f"Files that have changed since: {files.differing:,}. They stay as they are, and "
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

    def _about_people(self) -> list[str]:
        matching, remarks = self._matching, []
        if matching.founds_team:
            remarks.append("It is a team's backup, so this workspace becomes a team's for good.")
        if names := [f"{p.name} ({p.role})" for p in matching.newcomers if p.removed is None]:
            remarks.append(
                f"A backup holds no passwords or tokens. To let them in, run `recollate user reset "
                f"NAME` for: {', '.join(names)}."
            )
        if matching.is_team and not any(person.has_account for person in self._backup.people):
            remarks.append("Everyone in this team can read the projects' memory and its history.")
        return remarks


def _settings_of(backup: Backup, session: Session) -> dict[str, object]:
    """What has been set here stays."""
    values: dict[str, object] = (
        {settings.SALT: backup.manifest.salt} if backup.manifest.salt else {}
    )
    for name, value in backup.manifest.settings.items():
        is_carried = name in PREFERENCES and CARRIED_SETTINGS.fullmatch(name)
        if is_carried and settings.get_setting(session, name) is None:
            try:
                values[name] = PREFERENCES[name].parse(str(value))
            except Invalid as fault:
                raise BadArchive(f"its setting {name} is wrong. {fault}".rstrip(".")) from None
    return values


def _folders(counts: dict[str, int]) -> str:
    named = [f"{count:,} of {shorten_home(path)}" for path, count in counts.items()]
    more = len(named) - _MOST_FOLDERS
    return ", ".join(named[:_MOST_FOLDERS]) + (f" and {more:,} more folders" if more > 0 else "")
