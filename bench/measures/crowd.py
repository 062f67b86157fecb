"""Many agents and browsers at once, for minutes."""

import random
import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPException
from pathlib import Path
from statistics import median

from bench.agents import HttpAgent, ToolRefused
from bench.console import Console, serving
from bench.filler import Writer
from bench.lab import Lab
from bench.measures.pages import PAGES, open_page
from bench.processes import megabytes
from bench.rows import Failed, Row, figure, p95, require
from bench.store import Store
from recollate.team.tokens import create_token

FLAT = 1.1
_AGENTS_A_PROJECT = 5
_LONGEST_PAUSE_SECONDS = 4
_SAMPLES = 100
_SHARED, _END = "shared-log", "The log ends here."


def measure(lab: Lab) -> Iterator[Row]:
    sizes, store = lab.sizes, lab.large.checked()
    with store.borrowed():
        with store.workspace() as workspace:
            owner, labels = workspace.owner_id, [f"agent {n}" for n in range(sizes.agents)]
            tokens = [create_token(workspace, owner, label)[1] for label in labels]
        threads = sizes.agents + 2 * sizes.browsers
        # The server stops first, which ends the event streams that the threads read.
        with ThreadPoolExecutor(threads) as pool, serving(store) as console:
            crowd = _Crowd(console)
            memory = crowd.run(pool, tokens, sizes.browsers, sizes.crowd_seconds)
            errors = crowd.errors + console.troubles()
        lost = _lost(store, crowd.written)
    require(crowd.written and crowd.pages, f"No write or no page went through. {errors[:1]}")
    work = f"{sizes.agents} agents and {sizes.browsers} browsers for {sizes.crowd_seconds:g} s"
    done = f"in {len(crowd.calls):,} calls and {len(crowd.pages):,} pages at {store}"
    yield Row(f"{work}: errors", [len(errors)], limit=0, note="; ".join([done, *errors[:1]])[:300])
    yield Row(f"{work}: lost writes", [lost], limit=0, note=f"of {len(crowd.written):,}")
    fifth = len(memory) // 5
    fifths = [median(memory[start : start + fifth]) for start in range(0, len(memory), fifth)]
    note = f"by fifths {', '.join(map(figure, fifths))} MB"
    yield Row(
        f"{work}: memory at the end",
        fifths[-1:],
        "MB",
        "the second fifth",
        fifths[1:2],
        FLAT,
        note=note,
    )
    yield Row(f"{work}: a tool's p95", [p95(crowd.calls)], "s")
    yield Row(f"{work}: a page's p95", [p95(crowd.pages)], "s")


class _Crowd:
    def __init__(self, console: Console) -> None:
        self.errors: list[str] = []
        self.calls: list[float] = []
        self.pages: list[float] = []
        self.written: list[tuple[str, str]] = []  # a memory's id, and words that it must hold
        self._console = console
        self._writer = Writer(seed=9)
        self._over = threading.Event()

    def run(
        self, pool: ThreadPoolExecutor, tokens: list[str], browsers: int, seconds: float
    ) -> list[float]:
        """The server's memory over that time."""
        agents = [self._join(number, token) for number, token in enumerate(tokens)]
        pages, memory = list(PAGES.values()), []
        jobs = [pool.submit(self._work, number, agent) for number, agent in enumerate(agents)]
        jobs += [pool.submit(self._browse, pool, *pages[n % len(pages)]) for n in range(browsers)]
        try:
            for _ in range(_SAMPLES):
                time.sleep(seconds / _SAMPLES)
                memory.append(megabytes(self._console.pid))
        finally:
            self._over.set()
        for job in jobs:
            job.result()
        return memory

    def _join(self, number: int, token: str) -> HttpAgent:
        project, place = divmod(number, _AGENTS_A_PROJECT)
        agent = HttpAgent(self._console.address, token, f"project{project}")
        agent.greet()
        if place == 0:
            agent.call("memory_save", name=_SHARED, description="What was done", body=_END)
        return agent

    def _work(self, number: int, agent: HttpAgent) -> None:
        rng = random.Random(number)
        steps = self._save, self._patch, self._list, self._search, self._search
        with closing(agent):
            while not self._over.wait(rng.random() * _LONGEST_PAUSE_SECONDS):
                with self._noting_errors():
                    steps[number % len(steps)](agent)
                number += 1

    def _list(self, agent: HttpAgent) -> None:
        self._call(agent, "memory_index")

    def _search(self, agent: HttpAgent) -> None:
        self._call(agent, "memory_search", query=self._writer.word())

    def _save(self, agent: HttpAgent) -> None:
        name, summary = f"note-{time.time_ns()}-{self._writer.word()}", self._writer.sentence()
        body = " ".join(self._writer.sentence() for _ in range(10))
        answer = self._call(agent, "memory_save", name=name, description=summary, body=body)
        self._acknowledged(answer, body)

    def _patch(self, agent: HttpAgent) -> None:
        """All of a project's agents add to one memory, so that a write could undo another."""
        read, line = self._call(agent, "memory_read", name=_SHARED), self._writer.sentence()
        revision = int(re.findall(r"^revision: (\d+)", read, re.MULTILINE)[0])
        edits = [{"old": _END, "new": f"{line}\n{_END}"}]
        try:
            answer = self._call(agent, "memory_patch", name=_SHARED, revision=revision, edits=edits)
        except ToolRefused as refusal:
            if "is at revision" not in str(refusal):  # that is the right answer to a race
                raise
        else:
            self._acknowledged(answer, line)

    def _acknowledged(self, answer: str, words: str) -> None:
        ids = re.findall(r"^\w+ \S+ \(id (\w+),", answer)
        require(ids, f"A write was answered with: {answer[:200]}")
        self.written.append((ids[0], words))

    def _call(self, agent: HttpAgent, tool: str, **arguments: object) -> str:
        called = agent.call(tool, **arguments)
        self.calls.append(called.seconds)
        return called.text

    def _browse(self, pool: ThreadPoolExecutor, path: str, sign: str) -> None:
        """As an open page does: it loads itself again whenever the stream tells of a change."""
        has_changed = threading.Event()
        pool.submit(self._listen, has_changed)
        with self._console.browser() as browser:
            while not self._over.is_set():
                if has_changed.wait(0.5):
                    has_changed.clear()
                    with self._noting_errors():
                        self.pages.append(open_page(browser, path, sign))

    def _listen(self, has_changed: threading.Event) -> None:
        with self._console.browser() as browser, self._noting_errors():
            for _ in browser.events():
                has_changed.set()
            require(self._over.is_set(), "An event stream ended.")

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except (Failed, OSError, HTTPException) as error:
            self.errors.append(str(error) or type(error).__name__)


def _lost(store: Store, written: list[tuple[str, str]]) -> int:
    """Acknowledged writes that the database or the file lacks, now that the server has stopped."""
    paths = dict(store.ask("SELECT id, path FROM memory WHERE status = 'normal'"))

    def is_kept(memory_id: str, words: str) -> bool:
        path = Path(paths.get(memory_id, ""))
        return path.is_file() and words in path.read_text(encoding="utf-8")

    return sum(not is_kept(*each) for each in written)
