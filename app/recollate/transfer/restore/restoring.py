"""A restore: whole or not at all, with its files written through the journal."""

import os
from contextlib import suppress

from sqlmodel import Session

from recollate.curate.authors import Author
from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.preferences import PREFERENCES
from recollate.curate.workspace import Workspace
from recollate.curate.writing import journal
from recollate.errors import Invalid, Refusal, Unavailable
from recollate.files.disk import cause_of
from recollate.store import settings
from recollate.store.scopes import mark_all_stale
from recollate.store.tables import FalseAlarm
from recollate.transfer import records
from recollate.transfer.archive import BadArchive
from recollate.transfer.exported import Export, is_export
from recollate.transfer.import_plan import NotAsPreviewed
from recollate.transfer.parcel import Parcel
from recollate.transfer.restore.backup import Backup
from recollate.transfer.restore.files import Files
from recollate.transfer.restore.matching import Matching
from recollate.transfer.restore.past import Past
from recollate.transfer.restore.placing import Placing
from recollate.transfer.restore.summary import Summary, summarise
from recollate.transfer.restore.vacancy import vacate, what_it_holds
from recollate.transfer.restore.verdicts import Verdicts


def is_backup(parcel: Parcel) -> bool:
    return is_export(parcel) and Export(parcel).is_full


def why_not_restored(workspace: Workspace, parcel: Parcel) -> str | None:
    """None if a backup can be restored into this workspace, by whoever is looking."""
    if workspace.sight and not workspace.sight.is_whole:
        return "Only an owner can restore a backup's history."
    with workspace.reading() as session:
        held = what_it_holds(session, Export(parcel).read(records.ScopeRecord))
    return held and (
        f"A backup's history is restored only into an empty workspace, and this one has {held} "
        "of its own. `recollate workspace add` makes an empty one."
    )


class Restore:
    """Of a backup that has been checked. Its parcel must stay open."""

    def __init__(self, workspace: Workspace, author: Author, parcel: Parcel) -> None:
        self._workspace = workspace
        self._parcel = parcel
        self._importer_id = author.person_id or workspace.owner_id
        self._require_vacant()
        self._backup = Backup(parcel)

    def propose(self) -> Summary:
        with self._workspace.whole.reading() as session:
            return self._plan(session).summary()

    def carry_out(self, previewed: str | None = None) -> Summary:
        """`previewed` is the mark of the summary that was agreed to."""
        workspace = self._workspace
        workspace.require_writable()
        catch_up(workspace)
        with workspace.locked(), workspace.whole.reading() as session:
            self._require_vacant()
            plan = self._plan(session)
            summary = plan.summary()
            if previewed and previewed != summary.mark:
                raise NotAsPreviewed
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

    def _plan(self, session: Session) -> "_Plan":
        return _Plan(self._workspace.whole, session, self._backup, self._importer_id)

    def _require_vacant(self) -> None:
        if why := why_not_restored(self._workspace, self._parcel):
            raise Refusal(why)


class _Plan:
    def __init__(
        self, workspace: Workspace, session: Session, backup: Backup, importer_id: str
    ) -> None:
        self._workspace = workspace
        self._session = session
        self._backup = backup
        self._settings = _settings_of(backup, session)
        self._matching = Matching(workspace, session, backup, importer_id)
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

    def summary(self) -> Summary:
        guard = self._workspace.guard(self._session)
        return summarise(self._backup, self._matching, self._files, self._settings, guard)


def _settings_of(backup: Backup, session: Session) -> dict[str, object]:
    """What has been set here stays."""
    values: dict[str, object] = {}
    if backup.manifest.salt:
        values[settings.SALT] = backup.manifest.salt
    for name, value in backup.manifest.settings.items():
        is_carried = name in PREFERENCES and records.CARRIED_SETTINGS.fullmatch(name)
        if is_carried and settings.get_setting(session, name) is None:
            try:
                values[name] = PREFERENCES[name].parse(str(value))
            except Invalid as fault:
                raise BadArchive(f"its setting {name} is wrong. {fault}".rstrip(".")) from None
    return values
