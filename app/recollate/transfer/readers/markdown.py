"""A folder or zip of Markdown: each file is a memory, byte for byte."""

import posixpath
from collections.abc import Iterator

from recollate.agents.dialect import INDEX_NAME
from recollate.errors import Refusal
from recollate.files.encoding import text_of
from recollate.files.paths import fold
from recollate.files.pointers import Index
from recollate.files.walk import SKIPPED_FOLDERS
from recollate.transfer.incoming import Finding, Incoming, Remark, Unusable
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers.reader import Reader


def markdown_names(parcel: Parcel) -> list[str]:
    """The same for a folder and for a zip of it."""
    return [
        name
        for name in parcel.files.names
        if name.lower().endswith((".md", ".markdown"))
        and "/." not in f"/{name}"
        and SKIPPED_FOLDERS.isdisjoint(name.split("/"))
    ]


def _read(parcel: Parcel) -> Iterator[Finding]:
    for name in markdown_names(parcel):
        try:
            data, modified = parcel.files.read(name), parcel.files.modified(name)
        except Refusal as refusal:
            yield Unusable(name, str(refusal))
            continue
        if fold(posixpath.basename(name)) == fold(INDEX_NAME) and _only_points(text_of(data)):
            yield Remark(f"{name} is left out: it is an index, with no facts of its own.")
        else:
            origin = f"markdown:{fold(parcel.folder_name)}/{fold(name)}"
            stem = name.rpartition(".")[0]
            yield Incoming(origin, stem, data, updated=modified, real_path=parcel.real_path(name))


def _only_points(text: str) -> bool:
    lines = (line.strip() for line in Index(text, "/").other_lines(0))
    return all(not line or line.startswith("#") for line in lines)


READER = Reader("markdown", "Markdown", lambda parcel: bool(markdown_names(parcel)), _read)
