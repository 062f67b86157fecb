"""A real `git checkout` that rewrites thousands of memory files under a running console."""

import re
import time
from collections.abc import Iterator

from bench.console import serving, wait_until
from bench.filler import INDEX, Writer, add_projects, fill, git
from bench.lab import Lab
from bench.rows import Row, require
from bench.store import Store
from recollate.files.disk import digest


def measure(lab: Lab) -> Iterator[Row]:
    count = lab.sizes.checkout
    store = Store(lab.scratch("checkout"), count, count)
    digests = _make_branches(store)

    def is_taken_in() -> bool:
        held = store.ask("SELECT digest FROM memory WHERE NOT is_index AND status = 'normal'")
        return {row[0] for row in held} == digests

    with serving(store, settled=False) as console, console.browser() as browser:
        wait_until(lambda: not console.is_indexing(), "The first index did not end.")
        held = store.number("SELECT count(*) FROM memory WHERE NOT is_index")
        require(held == count, f"The first index took in {held:,} memories.")
        console.settle()
        newest, started = store.number("SELECT max(id) FROM change"), time.perf_counter()
        git(store.home, store.project, "checkout", "-q", "other")
        wait_until(is_taken_in, "The checkout was not taken in.")
        seconds = time.perf_counter() - started
        shown = re.findall(r'<article [^>]*id="change-(\d+)"', browser.get("/changes").text)
        groups = sum(int(change) > newest for change in shown)
        require(groups, "Changes does not show the checkout.")
    work = f"a git checkout of {count:,} files"
    yield Row(f"{work}: until all are taken in", [seconds], "s")
    yield Row(f"{work}: entries on the first page of Changes", [groups], limit=1)


def _make_branches(store: Store) -> set[str]:
    """The digests of the memories on the other branch."""
    [project], writer, digests = add_projects(store.home, 1), Writer(), set()
    folder = project / ".claude" / "memory"
    fill(folder, range(store.count), writer)
    git(store.home, project, "add", ".")
    git(store.home, project, "commit", "-qm", "Remember")
    git(store.home, project, "checkout", "-qb", "other")
    for path in folder.iterdir():
        if path.name != INDEX:
            path.write_bytes(text := path.read_bytes() + f"\n{writer.sentence()}\n".encode())
            digests.add(digest(text))
    git(store.home, project, "commit", "-qam", "Add to every memory")
    git(store.home, project, "checkout", "-q", "main")
    return digests
