"""Our own exports, where no history is restored: today's memories, with scopes, dates and pins."""

import posixpath
from collections.abc import Iterator

from recollate.agents.registry import DIALECTS
from recollate.errors import Refusal
from recollate.store.reasons import doubt_in_words
from recollate.store.tables import RETIRED, ScopeKind, Status
from recollate.transfer import records
from recollate.transfer.exported import Export, is_export
from recollate.transfer.incoming import Finding, Incoming, Remark, ScopeHint, Unusable
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers.markdown import markdown_names
from recollate.transfer.readers.reader import Reader
from recollate.transfer.restore.backup import Backup

_ANOTHERS = "It is in another person's user-wide scope. Export that scope by itself to import it."

Hints = dict[str, ScopeHint | None]  # by scope id; None for another person's


def _read(parcel: Parcel) -> Iterator[Finding]:
    export = Export(parcel)
    backup = Backup(parcel) if export.is_full else None
    scopes = list(export.read(records.ScopeRecord))
    hints = {scope.id: _hint(scope, is_alone=bool(export.manifest.scope)) for scope in scopes}
    listed, instructions = set[str](), 0
    for record in export.read(records.FileRecord, {"scopes": hints}):
        # A plain export may have been edited by hand.
        if record.file in parcel.files and record.file not in listed:
            instructions += record.kind == "instructions"
            if record.kind == "memory":
                yield _today(parcel, record, hints[record.scope])
        listed.add(record.file)
    by_folder = {scope.folder: hints[scope.id] for scope in scopes}
    for name in markdown_names(parcel):
        if name not in listed:
            yield _added(parcel, name, by_folder.get(name.partition("/")[0], ScopeHint()))
    if backup:
        yield from _gone(backup, hints)
    if instructions:
        yield Remark(
            f"Instruction files are left out ({instructions:,}): agents load them from where "
            "they lie, so copy them there."
        )


def _hint(scope: records.ScopeRecord, *, is_alone: bool) -> ScopeHint | None:
    if scope.kind != ScopeKind.PROJECT:
        is_anothers = scope.kind == ScopeKind.USER and not (scope.is_own or is_alone)
        return None if is_anothers else ScopeHint(scope.kind)
    remotes = tuple(a.removeprefix("remote:") for a in scope.aliases if a.startswith("remote:"))
    return ScopeHint(scope.kind, scope.name, scope.path or "", remotes)


def _today(parcel: Parcel, record: records.FileRecord, scope: ScopeHint | None) -> Finding:
    if scope is None:
        return Unusable(record.file, _ANOTHERS)
    try:
        data = parcel.files.read(record.file)
    except Refusal as refusal:
        return Unusable(record.file, str(refusal))
    return Incoming(
        _origin(record.id),
        _stem(record.file),
        data,
        scope,
        created=record.created,
        updated=record.updated,
        pinned=record.pinned,
        quiet=record.quiet,
        doubts=tuple(record.doubts),
        memory_id=record.id,
    )


def _added(parcel: Parcel, name: str, scope: ScopeHint | None) -> Finding:
    if scope is None:
        return Unusable(name, _ANOTHERS)
    try:
        data, modified = parcel.files.read(name), parcel.files.modified(name)
    except Refusal as refusal:
        return Unusable(name, str(refusal))
    real_path = parcel.real_path(name)
    return Incoming(_origin(name), _stem(name), data, scope, updated=modified, real_path=real_path)


def _gone(backup: Backup, hints: Hints) -> Iterator[Finding]:
    wanted = {
        memory.state.version: memory
        for memory in backup.read(records.MemoryRecord)
        if memory.state.status in (Status.FORGOTTEN, *RETIRED) and not memory.is_index
    }
    for version in backup.read(records.VersionRecord):
        if (memory := wanted.get(version.id)) is None:
            continue
        state, source = memory.state, backup.sources[memory.state.source]
        if (scope := hints[source.scope]) and not DIALECTS[source.dialect].is_instructions:
            successor = state.retirement and state.retirement.successor
            yield Incoming(
                _origin(memory.id),
                _stem(state.path),
                backup.text(version.content),
                scope,
                created=memory.created,
                updated=memory.updated,
                status=state.status,
                successor=_origin(successor) if successor else None,
                doubts=tuple(each.note or doubt_in_words(each.doubt) for each in state.reasons),
                memory_id=memory.id,
            )


def _origin(memory_id: str) -> str:
    return f"recollate:{memory_id}"


def _stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


READER = Reader("recollate", "Recollate", is_export, _read)
