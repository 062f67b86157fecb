"""From an edit on disk until a page that is open in Chromium shows it."""

import random
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from bench.console import serving
from bench.lab import Lab
from bench.processes import environment
from bench.rows import Row, require
from bench.store import Store
from run import BROWSERS

_WATCH_FOR = """word => {
  window.isShown = new Promise(resolve => {
    setTimeout(resolve, 120000, false);
    new MutationObserver(() => {
      if (document.querySelector("[data-memory]")?.textContent.includes(word))
        requestAnimationFrame(() => resolve(true));
    }).observe(document, {subtree: true, childList: true, characterData: true});
  });
}"""


def measure(lab: Lab) -> Iterator[Row]:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, BROWSERS)), None),
            args=["--disable-background-networking"],
            env={**environment(lab.scratch("chromium"))},
        )
        small, *others = [_delays(lab, chromium, store) for store in (lab.small, *lab.shapes)]
        chromium.close()
    for store, ours in zip(lab.shapes, others, strict=True):
        yield Row(f"outside edit until it shows, {store}", ours, "s", f"at {lab.small}", small, 2)


def _delays(lab: Lab, chromium: Browser, store: Store) -> list[float]:
    rng = random.Random(7)
    memories = store.checked().ask("SELECT id, path FROM memory WHERE NOT is_index")
    with serving(store) as console, chromium.new_context() as context:
        url, (name, _, value) = f"http://{console.address}", console.cookie.partition("=")
        context.add_cookies([{"name": name, "value": value, "url": url}])
        page = context.new_page()

        def one_edit() -> float:
            (memory_id, path), word = rng.choice(memories), f"edit{time.time_ns()}"
            page.goto(f"{url}/memories/{memory_id}", timeout=120_000)
            page.evaluate(_WATCH_FOR, word)
            time.sleep(0.5 + rng.random() / 2)  # out of step with the server's ticks
            started = time.perf_counter()
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(f"\n{word}\n")
            require(page.evaluate("window.isShown"), "The edit did not show within two minutes.")
            return time.perf_counter() - started

        one_edit()
        return [one_edit() for _ in lab.rounds(15)]
