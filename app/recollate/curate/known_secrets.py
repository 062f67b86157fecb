"""The distinctive values that the scan has found anywhere in the history."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlmodel import Session, col, select

from recollate.files.encoding import text_of
from recollate.secrets.scan import Finding, is_distinctive, scan
from recollate.store.database import MOST_IN_A_QUERY, last_id
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.tables import Version
from recollate.store.versions import each_version, version_data

_FILE = col(Version.memory_key)
_WITH_SECRETS = select(Version.id, Version.digest, Version.marks).where(Version.secret == True)  # noqa: E712
_OF_ALL_FILES = KeptQuery(_WITH_SECRETS, past_sight=True)
_OF_SOME_FILES = KeptQuery(_WITH_SECRETS.where(_FILE.in_(listed("keys"))), past_sight=True)


class KnownSecrets:
    """Each version is scanned once a process."""

    def __init__(self) -> None:
        self._by_version: dict[tuple[int, str, str], dict[str, str]] = {}

    def load(self, session: Session, keys: Collection[int] | None = None) -> dict[str, str]:
        """Each value with its kind. With `keys`, only from those files."""
        query = _OF_ALL_FILES if keys is None else _OF_SOME_FILES
        cached, fresh = self._by_version, {}
        for id_, digest, marks in query.rows(session, keys=list(keys or ())):
            key = id_, digest, repr(marks)  # a purge can rewrite or mark a version
            if key in cached:
                fresh[key] = cached[key]
            else:
                text = text_of(version_data(session, id_))
                marked = {text[start:end]: kind for start, end, kind in marks or ()}
                fresh[key] = marked | distinctive_values(scan(text))
        self._by_version = fresh
        return {value: kind for values in fresh.values() for value, kind in values.items()}


@dataclass(frozen=True)
class Holders:
    """The files that had any of `values` in a version up to `last_version`."""

    values: Collection[str]
    keys: set[int]
    last_version: int


def find_holders(session: Session, keys: Collection[int]) -> Holders:
    """Of the secrets in these files. It reads every version, so call it without the write lock."""
    values, found = KnownSecrets().load(session, keys), set[int]()
    for _, key, data in each_version(session) if values else ():
        text = text_of(data)
        if any(value in text for value in values):
            found.add(key)
    return Holders(values, found, last_id(session, "version"))


def keep_known(session: Session, known_before: dict[str, str], holders: Holders) -> None:
    """After a purge, a value that other files hold bare must stay a secret there.

    Its label is gone, so those versions get a mark: where it stands, which adds no copy of it.
    """
    still_known = KnownSecrets().load(session)
    lost = {value: kind for value, kind in known_before.items() if value not in still_known}
    if not lost:
        return
    marks: dict[int, list[list[int | str]]] = {}
    marked: set[tuple[int, str]] = set()
    written_since = session.exec(select(_FILE).where(Version.id > holders.last_version))
    keys = holders.keys.union(written_since)
    is_searched = all(value in holders.values for value in lost) and len(keys) <= MOST_IN_A_QUERY
    among = [_FILE.in_(keys)] if is_searched else []
    for version_id, memory_key, data in each_version(session, *among):
        text = text_of(data)
        for value, kind in lost.items():
            if (memory_key, value) not in marked and (start := text.find(value)) >= 0:
                marked.add((memory_key, value))
                marks.setdefault(version_id, []).append([start, start + len(value), kind])
    for version_id, new in marks.items():
        version = session.get_one(Version, version_id)
        version.secret, version.marks = True, [*(version.marks or ()), *new]


def distinctive_values(findings: Iterable[Finding]) -> dict[str, str]:
    return {finding.value: finding.kind for finding in findings if is_distinctive(finding.value)}
