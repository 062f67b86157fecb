"""growth.py WORK SIZE,SIZE SHAPE...: the CPU seconds of that work on awkward texts, as JSON.

It needs a throw-away HOME, and the repository in PYTHONPATH.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.awkward import SHAPES
from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.sources import add_folder
from recollate.curate.workspace import Workspace
from recollate.files.diff import diff
from recollate.files.document import Document
from recollate.files.links import wiki_links
from recollate.files.merge import merge
from recollate.files.pointers import Index
from recollate.files.strict_yaml import yaml_fault
from recollate.secrets.mask import mask
from recollate.secrets.scan import scan
from recollate.store.memories import PRESENT, count_memories
from recollate.suggest.failures import rule_failures
from recollate.suggest.findings import is_behind, refresh
from recollate.web.markdown import render

Ready = Iterator[Callable[[], object]]  # what is timed, between what is not
_LEAST_SECONDS = 0.03
_HEAD = "---\ndescription: The cache is on port 1, and the fix is open\ntype: reference\n---\n"


def _edited(text: str, start: int, word: str) -> str:
    """With a change every 500 characters."""
    pieces = (text[at : at + 500] for at in range(start, len(text), 500))
    return text[:start] + word + word.join(pieces)


def _parse(text: str) -> object:
    front = Document(f"---\ndescription: {text}\n---\n", "").front
    body = Document(_HEAD + text, "").body
    return front and yaml_fault(front), wiki_links(body), Index(body, "/memory").pointers


def _parsing(text: str) -> Ready:
    yield lambda: _parse(text)


def _scanning(text: str) -> Ready:
    yield lambda: mask(text, scan(text))


def _rendering(text: str) -> Ready:
    yield lambda: render(text, lambda _: None, lambda _: None)


def _diffing(text: str) -> Ready:
    edited = _edited(text, 0, " new ")
    yield lambda: diff(text, edited)


def _merging(text: str) -> Ready:
    ours, theirs = _edited(text, 0, " ours "), _edited(text, 250, " theirs ")
    yield lambda: merge(text, ours, theirs)


def _checking(text: str) -> Ready:
    """Indexing and all rules. The text is a memory, a log and, at a tenth, the index."""
    with TemporaryDirectory() as folder, closing(Workspace(Path(folder, "data"))) as workspace:
        (notes := Path(folder, "notes")).mkdir()
        (notes / "awkward.md").write_bytes((_HEAD + text).encode())
        (notes / "log.md").write_bytes(f"---\nkind: log\n---\n# Log\n\n{text}".encode())
        pointer = "- [Awkward](awkward.md) - The fix is still open\n"
        (notes / "MEMORY.md").write_bytes((pointer + text[: len(text) // 10]).encode())
        yield lambda: _index_and_check(workspace, notes)
        with workspace.reading() as session:
            if count_memories(session, PRESENT) != 3 or is_behind(session):
                sys.exit("Not all three files were indexed and checked.")
            if failures := rule_failures(session):
                sys.exit(f"A rule failed: {failures}")


def _index_and_check(workspace: Workspace, notes: Path) -> None:
    add_folder(workspace, str(notes))
    catch_up(workspace)
    refresh(workspace)


WORKS = {
    "parsing": _parsing,
    "secret scan": _scanning,
    "rendering": _rendering,
    "diff": _diffing,
    "merge": _merging,
    "indexing and rules": _checking,
}


def seconds(work: str, text: str) -> float:
    """The mean of as many runs as the clock's ticks ask for."""
    spent, runs = 0.0, 0
    while spent < _LEAST_SECONDS:
        # No two are the same, or a cache would answer.
        with contextmanager(WORKS[work])(f"{text} {time.time_ns() % 10**6}") as job:
            started = time.process_time()
            job()
            spent, runs = spent + time.process_time() - started, runs + 1
    return spent / runs


if __name__ == "__main__":
    chosen, sizes, *shapes = sys.argv[1:]
    seconds(chosen, SHAPES["corrections"](1_000))  # loads and compiles what it needs
    times = {s: [seconds(chosen, SHAPES[s](int(n))) for n in sizes.split(",")] for s in shapes}
    print(json.dumps(times))
