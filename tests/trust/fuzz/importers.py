"""One file within an archive of some format. A zip's checksums would stop the mutations."""

import io
from contextlib import suppress
from pathlib import Path

from recollate.errors import Refusal
from recollate.files.document import Document
from recollate.transfer.archive import open_archive
from recollate.transfer.candidates import _candidate
from recollate.transfer.incoming import Incoming
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers.registry import reader_for
from tests.backups import entries, exported
from tests.home import Home
from tests.transfer.importing import SAMPLES
from tests.trust.fuzz.archives import zipped
from tests.trust.fuzz.inputs import ODD

_HOME = Home(Path.cwd())
_HOME.indexed("a")
_EXPORT = entries(exported(_HOME))
_SHOP = next(SAMPLES.glob("af-agent-memory/projects/*"))
_FLEET = {
    f"projects/shop/{name}": (_SHOP / name).read_bytes()
    for name in ("project.json", "deploy-window.md")
}
_MEM0 = {
    "1.json": b'{"count": 2, "results": [{"id": 1, "memory": "Likes tea.", "categories": ["a"], '
    b'"metadata": {"b": 1}, "user_id": 7, "created_at": 1767225600, "updated_at": "2026-01-05"}]}'
}
PLACES = [
    (files, name) for files in (_EXPORT, _FLEET, _MEM0) for name in files if "/a.md" not in name
]

SEEDS = [bytes([number]) + files[name] for number, (files, name) in enumerate(PLACES)]
WORDS = [
    *(
        "null",
        "true",
        "[]",
        "{}",
        '""',
        "1e999",
        "NaN",
        "-1",
        "9" * 13,
        "\\ud800",
        "\\u0000",
        "\\n",
    ),
    *(
        "../",
        "---",
        "superseded_by: ",
        "status: ",
        "pinned: ",
        '"next": ',
        "9999-12-31T23:59",
        *ODD,
    ),
]


def check(data):
    files, name = PLACES[sum(data[:1]) % len(PLACES)]
    packed = io.BytesIO(zipped(files | {name: data[1:]}))
    with suppress(Refusal), open_archive(packed) as archive:
        parcel = Parcel("in.zip", archive, Path.cwd(), archive.top_folder)
        for finding in reader_for(parcel).read(parcel):
            if isinstance(finding, Incoming):
                _check_memory(finding)


def _check_memory(incoming):
    candidate = _candidate(incoming)
    scope = incoming.scope
    "".join([scope.name, scope.path, *scope.remotes, *incoming.doubts]).encode()  # as SQLite will
    assert candidate.marks and candidate.original and candidate.twin_key
    assert {"", ".", ".."}.isdisjoint(candidate.place), "it stays in the store"
    if candidate.is_record:
        stored = Document.from_bytes(candidate.data, "")
        assert stored.front and stored.name, "what we compose reads back"
