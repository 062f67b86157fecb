"""Taking a purged memory's words out of the corrections."""

from collections.abc import Collection

from sqlmodel import Session, select

from recollate.files.encoding import text_of
from recollate.files.phrases import Phrase
from recollate.store.tables import Change, Correction, Memory, Status, Version
from recollate.store.versions import each_version, version_data


def scrub_corrections(session: Session, memory: Memory, secrets: Collection[str]) -> None:
    """One that shares words with the versions that go is deleted, and so is watched no more."""
    rows = {row.id: (row, _texts(row)) for row in session.exec(select(Correction))}
    if not rows:
        return
    is_living = memory.status == Status.NORMAL
    kept = text_of(version_data(session, memory.version_id)) if is_living else ""
    going = {
        key: [phrase for phrase in map(Phrase, texts) if not phrase.is_in(kept)]
        for key, (_, texts) in rows.items()
    }
    doomed = {
        key
        for key, (row, texts) in rows.items()
        if session.get(Change, row.change_id) is None
        or (memory.id in row.details["touched"] and not is_living)
        or any(secret in text for secret in secrets for text in texts)
    }
    for _, _, data in each_version(session, Version.memory_key == memory.key):
        text = text_of(data)
        doomed |= {key for key in going.keys() - doomed if any(p.is_in(text) for p in going[key])}
    for key in doomed:
        session.delete(rows[key][0])


def _texts(row: Correction) -> list[str]:
    return [row.wrong, row.right, row.source, row.summary, *row.details["wordings"]]
