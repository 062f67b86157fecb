"""Agent Fleet: its folder `af-agent-memory`. Files are kept as they are."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from recollate.errors import Refusal
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.paths import fold
from recollate.store.tables import ScopeKind, Status
from recollate.transfer.incoming import Finding, Incoming, Remark, ScopeHint, Unusable
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers.foreign_record import Record, parsed
from recollate.transfer.readers.markdown import markdown_names
from recollate.transfer.readers.reader import Reader

_MEMORY = re.compile(r"(?:user|projects/[^/]+)/[^/]+\.md", re.IGNORECASE)
_ID_HASH = re.compile(r"-[0-9a-f]{12}$")
_STATUSES = ("", "active", "quiet", "archived")
_KEYS = ("status", "pinned", "created", "updated", "superseded_by", "reasons")


def _paths(parcel: Parcel) -> dict[str, str]:
    """By each name, its path in the store. A zip's only top folder is left out of its names."""
    top = parcel.folder_name if parcel.folder_name in ("user", "projects") else ""
    return {name: posixpath.join(top, name) for name in markdown_names(parcel)}


def _recognises(parcel: Parcel) -> bool:
    for name, path in _paths(parcel).items():
        if _MEMORY.fullmatch(path):
            try:
                if Document(text_of(parcel.files.read(name)), "").value("author_kind"):
                    return True
            except Refusal:
                continue
    return False


def _read(parcel: Parcel) -> Iterator[Finding]:
    scopes: dict[str, ScopeHint] = {}
    for name, path in _paths(parcel).items():
        if not _MEMORY.fullmatch(path):
            yield Unusable(name, "Agent Fleet keeps memories only in user/ and projects/<id>/.")
            continue
        if (folder := posixpath.dirname(path)) not in scopes:
            scopes[folder], remark = _scope(parcel, folder, posixpath.dirname(name))
            if remark:
                yield Remark(remark)
        try:
            data, modified = parcel.files.read(name), parcel.files.modified(name)
        except Refusal as refusal:
            yield Unusable(name, str(refusal))
            continue
        document = Document(text_of(data), "")
        record = Record({key: document.value(key) for key in _KEYS}, name)
        memory = _memory(path, data, modified, scopes[folder], record)
        yield replace(memory, real_path=parcel.real_path(name))
        yield from map(Remark, record.remarks)


def _scope(parcel: Parcel, folder: str, named: str) -> tuple[ScopeHint, str | None]:
    if folder.lower() == "user":
        return ScopeHint(), None
    try:
        described = parsed(text_of(parcel.files.read(posixpath.join(named, "project.json"))))
    except Refusal:
        described = None
    project = Record(described if isinstance(described, dict) else {}, folder)
    name = project.text("display") or _ID_HASH.sub("", posixpath.basename(folder))
    remotes = tuple(filter(None, [project.text("remote")]))
    hint = ScopeHint(ScopeKind.PROJECT, name, project.text("root"), remotes)
    lacking = f"{folder} has no readable project.json, so its project is known only by name."
    return hint, None if isinstance(described, dict) else lacking


def _memory(
    path: str, data: bytes, modified: float | None, scope: ScopeHint, record: Record
) -> Incoming:
    written = record.text("status").partition(" #")[0].lower()
    if written not in _STATUSES:
        record.remarks.append(f"The status of {record.label} is not understood, so it is active.")
    status = Status.ARCHIVED if written == "archived" else Status.NORMAL
    return Incoming(
        _origin(path),
        posixpath.basename(path)[:-3],
        data,
        scope,
        created=record.date("created"),
        updated=record.date("updated") or modified,
        pinned=record.is_set("pinned"),
        quiet=written == "quiet",
        status=Status.SUPERSEDED if record.text("superseded_by") not in ("", "null") else status,
        successor=_successor(path, record.text("superseded_by")),
        doubts=tuple(map(_doubt, record.items("reasons"))),
        is_origin_unique=scope.kind == ScopeKind.PROJECT,
    )


def _origin(path: str) -> str:
    return f"agent-fleet:{fold(path)}"


def _successor(path: str, written: str) -> str:
    """It names a memory, in the same scope unless it says otherwise, or else a document."""
    target = value if isinstance(value := parsed(written), dict) else {"memory": written}
    folder = "user" if target.get("scope") == "user" else posixpath.dirname(path)
    return _origin(f"{folder}/{target.get('memory')}.md")


def _doubt(written: str) -> str:
    if not isinstance(reason := parsed(written), dict):
        return written
    record = Record(reason, "")
    return ": ".join(filter(None, [record.text("rule"), record.text("note")])) or written


READER = Reader("agent-fleet", "Agent Fleet", _recognises, _read)
