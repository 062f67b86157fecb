"""Pages and saves with a long history, against themselves in a small workspace."""

import os
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.console import Client, serving
from bench.filler import INDEX, Writer, memory_folder
from bench.lab import Lab
from bench.rows import Row, p95, require
from bench.store import CHANGES_A_MEMORY, GONE, Store
from recollate.files.disk import digest
from recollate.store.versions import difference

# Each with what it must hold.
PAGES = {
    "list page": ("/memories", "data-row="),
    "Changes page": ("/changes", '<article class="change'),
    "Suggestions page": ("/suggestions", GONE),
}


def measure(lab: Lab) -> Iterator[Row]:
    small = _p95s(lab, lab.small)
    for store in lab.shapes:
        size = f"{store} with {store.count * CHANGES_A_MEMORY:,} changes"
        for work, ours in _p95s(lab, store).items():
            yield Row(f"{work} p95, {size}", ours, "s", f"at {lab.small}", small[work], 2)
    work = f"the least that a new memory adds, {lab.folder}"
    note = "its index read, hashed, synced and versioned"
    floor = [_floor_of_new(lab, lab.folder) for _ in lab.rounds(2)]
    against = f"the whole save at {lab.small}"
    yield Row(work, floor, "s", against, small["saving a new memory"], note=note)


def open_page(browser: Client, path: str, sign: str) -> float:
    answer = browser.get(path)
    require(sign in answer.text, f"{path} lacks {sign}")
    return answer.seconds


def save_new(browser: Client, writer: Writer, scope: str) -> tuple[float, Path]:
    name, text = f"new-{time.time_ns()}", " ".join(writer.sentence() for _ in range(10))
    memory = {"scope": scope, "name": name, "description": writer.sentence(), "text": text}
    answer = browser.post_json("/api/v1/memories", memory)
    path = Path(answer.json["path"])
    require(text in path.read_text(encoding="utf-8"), "A new memory is not in its file.")
    return answer.seconds, path


def _p95s(lab: Lab, store: Store) -> dict[str, list[float]]:
    """A save comes before each visit, so that no page can be answered from a cache."""
    rng, writer, samples = random.Random(6), Writer(seed=6), range(lab.sizes.samples)
    ids = [row[0] for row in store.checked().ask("SELECT id FROM memory WHERE NOT is_index")]
    p95s = defaultdict(list)
    with serving(store) as console, console.browser() as browser:

        def visit() -> dict[str, float]:
            saved, shown = _save_edit(browser, writer, rng.choice(ids)), rng.choice(ids)
            times = {name: open_page(browser, *page) for name, page in PAGES.items()}
            detail = open_page(browser, f"/memories/{shown}", f'data-memory="{shown}"')
            return times | {"detail page": detail, "saving an edit": saved}

        visit()
        for _ in lab.rounds(25):
            visits = [visit() for _ in samples]
            for work in visits[0]:
                p95s[work].append(p95([times[work] for times in visits]))
        for _ in lab.rounds(20):
            saves = [save_new(browser, writer, store.project.name) for _ in samples]
            require(saves[0][1].is_relative_to(store.folder), "It was saved apart from the rest.")
            p95s["saving a new memory"].append(p95([seconds for seconds, _ in saves]))
    return p95s


def _floor_of_new(lab: Lab, store: Store) -> float:
    """With no parsing, scan or database."""
    folder, copy = memory_folder(store.home, store.project), lab.scratch("floor") / INDEX
    started = time.perf_counter()
    before = (folder / INDEX).read_bytes()
    after = before + b"- [New](new.md)\n"
    require(digest(before) != digest(after), "The index was left as it was.")
    with copy.open("wb") as file:
        file.write(after)
        file.flush()
        os.fsync(file.fileno())
    difference(before, after)
    return time.perf_counter() - started


def _save_edit(browser: Client, writer: Writer, memory_id: str) -> float:
    memory = browser.get(f"/api/v1/memories/{memory_id}").json
    text = f"{memory['text']}\n{writer.sentence()}\n"
    path = f"/memories/{memory_id}/edit"
    answer = browser.post_form(path, revision=memory["revision"], text=text)
    require(text in Path(memory["path"]).read_text(encoding="utf-8"), "A save is not in its file.")
    return answer.seconds
