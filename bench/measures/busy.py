"""Pages and saves while a first index, the rules or a purge are under way."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPException

from bench.console import Client, Console, serving
from bench.filler import Writer
from bench.lab import Lab
from bench.measures.pages import PAGES, save_new
from bench.rows import Failed, Row, require

BRIEF_SECONDS = 5
_PAUSE_SECONDS = 0.2


def measure(lab: Lab) -> Iterator[Row]:
    for store in lab.shapes:
        with store.generated().borrowed(empty=True), serving(store, settled=False) as console:
            yield from _probe(console, "a first index", console.is_indexing, lab.sizes.window)
        with store.checked().borrowed(), serving(store) as console:
            yield from _during_purge(console)
            with console.browser() as browser:
                browser.post_form("/suggestions/check")
            yield from _probe(console, "a run of the rules", console.is_checking, lab.sizes.window)


def _during_purge(console: Console) -> Iterator[Row]:
    store = console.store
    query = "SELECT key, id, name FROM memory WHERE NOT is_index ORDER BY revision DESC LIMIT 1"
    [(key, memory_id, name)] = store.ask(query)
    with ThreadPoolExecutor(1) as pool, console.browser() as browser:
        purge = pool.submit(browser.post_form, f"/memories/{memory_id}/purge", name=name)
        yield from _probe(console, "a purge", lambda: not purge.done(), float("inf"))
        yield Row(f"that purge, {store}", [purge.result().seconds], "s")
    left = store.number("SELECT count(*) FROM version WHERE memory_key = ?", key)
    require(left == 1, f"The purge left {left} versions.")


def _probe(console: Console, job: str, is_on: Callable[[], bool], seconds: float) -> Iterator[Row]:
    """One client reads pages while another saves, until the job or the time is over."""
    deadline, writer, errors = time.monotonic() + seconds, Writer(seed=8), list[str]()

    def keep_asking(*requests: Callable[[Client], float]) -> list[float]:
        times = []
        with console.browser() as browser:
            while True:
                for request in requests:
                    try:
                        times.append(request(browser))
                    except (Failed, OSError, HTTPException) as error:
                        errors.append(str(error))
                    time.sleep(_PAUSE_SECONDS)
                if time.monotonic() > deadline or not is_on():
                    return times

    limit, late = (BRIEF_SECONDS, "") if is_on() else (None, "; it was over before the first")
    with ThreadPoolExecutor(2) as pool:
        pages = pool.submit(keep_asking, *(partial(_page, path) for path, _ in PAGES.values()))
        saves = pool.submit(keep_asking, lambda browser: save_new(browser, writer, "user")[0])
    during = f"during {job}, {console.store}"
    for what, times in (("page", pages.result()), ("save", saves.result())):
        longest, note = [max(times)] if times else [], f"of {len(times)}{late}"
        yield Row(f"slowest {what} {during}", longest, "s", limit=limit, note=note)
    errors += console.troubles()
    yield Row(f"errors {during}", [len(errors)], limit=0, note="".join(errors[:1])[:200])


def _page(path: str, browser: Client) -> float:
    return browser.get(path).seconds
