"""One export, from one reading of the database, so that writers can go on meanwhile."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import IO
from zipfile import ZipFile

from sqlmodel import Session, select

from recollate import limits
from recollate.curate.guard import Guard
from recollate.curate.preferences import PREFERENCES
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Forbidden, Invalid, NotFound, Unavailable
from recollate.files.disk import cause_of
from recollate.files.paths import stem_for
from recollate.files.staging import staged
from recollate.store import settings
from recollate.store.scopes import all_scopes, scope_title, user_scope
from recollate.store.tables import Alias, Scope
from recollate.transfer import records
from recollate.transfer.export.exposure import Exposure, exposure_of
from recollate.transfer.export.packer import Packer
from recollate.transfer.export.past import Past
from recollate.transfer.export.selection import Selection
from recollate.transfer.export.today import Today
from recollate.transfer.export.verdicts import Verdicts

_PAST_THE_LIMITS = (
    "It is larger than an import takes. For a backup, export each scope by itself, or copy the "
    "data folder while nothing runs."
)


class NewSecrets(Conflict):
    def __init__(self) -> None:
        super().__init__("This export holds secrets that you were not warned of. Look at it again.")


class FileExists(Conflict):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} exists already, and was left as it is.")


@dataclass(frozen=True)
class Exported:
    memories: int
    exposure: Exposure
    is_importable: bool

    @property
    def warnings(self) -> list[str]:
        too_large = [] if self.is_importable else [_PAST_THE_LIMITS]
        return [*self.exposure.secret_warnings, *self.exposure.omissions, *too_large]


def suggested_name(workspace: Workspace, wanted: Selection) -> str:
    with workspace.reading() as session:
        scope = _scope_of(session, wanted)
    title = stem_for(scope_title(scope) if scope else workspace.name)
    full = "-full" if wanted.full else ""
    return f"recollate-{title}{full}-{time.strftime('%Y-%m-%d-%H%M%S')}.zip"


def look_ahead(workspace: Workspace, wanted: Selection) -> Exposure:
    with workspace.reading() as session:
        _check(workspace, session, wanted)
        return exposure_of(session, workspace.guard(session), wanted)


def export_to(
    workspace: Workspace, wanted: Selection, path: str, *, overwrite: bool = False
) -> Exported:
    """Only its owner can read the file, and it is there whole or not at all."""
    if "\0" in path or os.path.isdir(path):
        raise Invalid("Give the path of a file to write.")
    if os.path.lexists(path) and not overwrite:
        raise FileExists(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise Invalid(f"{path} is no ordinary file, so it is not replaced.")
    folder = os.path.dirname(os.path.abspath(path))
    try:
        with staged(path, overwrite=overwrite) as file:
            return write_export(workspace, wanted, file)
    except FileExistsError:
        raise FileExists(path) from None
    except OSError as error:
        raise Unavailable(f"Nothing can be written in {folder}: {cause_of(error)}.") from None


def write_export(
    workspace: Workspace, wanted: Selection, file: IO[bytes], known_secrets: int | None = None
) -> Exported:
    """`known_secrets` is the count that a person was shown; with more, nothing is written."""
    with workspace.reading() as session:
        scope, guard = _check(workspace, session, wanted), workspace.guard(session)
        exposure = exposure_of(session, guard, wanted)
        if known_secrets is not None and exposure.count > known_secrets:
            raise NewSecrets
        manifest = records.Manifest(
            format=records.FORMAT,
            version=records.VERSION,
            kind="full" if wanted.full else "plain",
            created=time.time(),
            scope=scope_title(scope) if scope else None,
        )
        with ZipFile(file, "w") as packed:
            packer = Packer(packed)
            today = Today(session, guard, wanted, packer)
            today.add_files()
            patched = 0
            packer.add_records(records.FileRecord, today.records())
            if wanted.full:
                past = Past(session, wanted)
                _add_the_past(past, guard, today, packer)
                patched = past.patched_bytes
                manifest.home = workspace.machine_in(session).home
                manifest.salt = settings.get_setting(session, settings.SALT)
                manifest.settings = {} if scope else _carried_settings(session)
            else:
                scope_ids = {scope.id} if scope else None
                packer.add_records(records.ScopeRecord, _scopes(session, today, scope_ids))
            packer.add_manifest(manifest)
            entries = packed.infolist()
    fits = sum(entry.file_size for entry in entries) <= limits.ARCHIVE_BYTES
    fits &= len(entries) <= limits.ARCHIVE_ENTRIES and patched <= limits.HISTORY_BYTES
    return Exported(today.memories, exposure, fits)


def _check(workspace: Workspace, session: Session, wanted: Selection) -> Scope | None:
    if wanted.holds_withheld and workspace.sight and not workspace.sight.is_whole:
        raise Forbidden("Only an owner can export the history, or withheld memories.")
    return _scope_of(session, wanted)


def _scope_of(session: Session, wanted: Selection) -> Scope | None:
    scope = session.get(Scope, wanted.scope_id) if wanted.scope_id else None
    if wanted.scope_id and scope is None:
        raise NotFound("There is no such scope.")
    return scope


def _add_the_past(past: Past, guard: Guard, today: Today, packer: Packer) -> None:
    session, only = past.session, past.wanted.scope_id
    scope_ids = {scope.id for scope in all_scopes(session)}
    if only:
        scope_ids = {only, *(source.scope_id for source in past.sources.values())}
    packer.add_records(records.PersonRecord, past.people())
    packer.add_records(records.ScopeRecord, _scopes(session, today, scope_ids, past))
    packer.add_records(records.SourceRecord, past.source_records())
    packer.add_records(records.VersionRecord, past.versions(guard, today.files))
    packer.add_records(records.MemoryRecord, past.memories())
    packer.add_records(records.ChangeRecord, past.changes())
    packer.add_records(records.TouchRecord, past.touches())
    for kind, section in Verdicts(past, scope_ids).sections().items():
        packer.add_records(kind, section())


def _scopes(
    session: Session, today: Today, scope_ids: Collection[str] | None, past: Past | None = None
) -> Iterator[records.ScopeRecord]:
    aliases = defaultdict(list)
    for alias in session.exec(select(Alias)):
        if past or alias.value.startswith("remote:"):
            aliases[alias.scope_id].append(alias.value)
    own = user_scope(session)
    for scope in all_scopes(session):
        if scope_ids is None or scope.id in scope_ids:
            yield records.ScopeRecord(
                **scope.model_dump(),
                folder=today.folder_of(scope),
                is_own=scope.id == own.id,
                person=past.person(scope.person_id) if past else None,
                aliases=sorted(aliases[scope.id]),
            )


def _carried_settings(session: Session) -> dict[str, bool | int | str]:
    names = filter(records.CARRIED_SETTINGS.fullmatch, PREFERENCES)
    values = {name: settings.get_setting(session, name) for name in names}
    return {name: value for name, value in values.items() if value is not None}
