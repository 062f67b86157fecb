"""The formats that can be imported, and telling them apart."""

from recollate.errors import Invalid
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers import agent_fleet, claude_mem, cortex, markdown, mem0, own_export
from recollate.transfer.readers.reader import Reader

# The first that recognises a parcel reads it, so plain Markdown comes last.
READERS: tuple[Reader, ...] = (
    own_export.READER,
    claude_mem.READER,
    cortex.READER,
    agent_fleet.READER,
    mem0.READER,
    markdown.READER,
)


def reader_for(parcel: Parcel, key: str | None = None) -> Reader:
    if key:
        by_key = {reader.key: reader for reader in READERS}
        if named := by_key.get(key.strip().lower()):
            return named
        raise Invalid(f"There is no format “{key}”. Give one of: {', '.join(by_key)}.")
    for reader in READERS:
        if reader.recognises(parcel):
            return reader
    titles = ", ".join(reader.title for reader in READERS)
    raise Invalid(f"{parcel.name} holds nothing in a format that can be imported: {titles}.")
