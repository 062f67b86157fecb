"""Against basic-memory: a first index, the MCP tools, memory and installed size."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from bench.agents import Agent, HttpAgent, PipedAgent, started
from bench.console import serving, wait_until
from bench.filler import Writer, add_projects, memory_folder
from bench.lab import Lab
from bench.measures.pages import PAGES, open_page
from bench.peer import OFFLINE, Peer
from bench.processes import Peak, environment, is_at_rest, program
from bench.queries import Queries
from bench.rows import Row, require
from bench.store import Store
from recollate.team.tokens import create_token

_TIMES = (  # each with its target, and what its floor is
    ("search p50", 10, "the SDK with an empty answer"),
    ("save p50", 20, "the SDK with the same waits for the disk"),
    ("start to first answer", 5, "the SDK alone"),
)


def measure_size(lab: Lab) -> Iterator[Row]:
    peer = Peer(lab)
    folders = peer.install_ours(), peer.installed
    for how, left_out in (("with bytecode", None), ("without bytecode", ".pyc")):
        ours, theirs = (_megabytes(folder, left_out) for folder in folders)
        yield Row(f"installed size, {how}", [ours], "MB", str(peer), [theirs], 0.2)


def measure_first_index(lab: Lab) -> Iterator[Row]:
    peer = Peer(lab)
    store = replace(lab.small.indexed(), command=_command_in(peer.install_ours()))
    theirs = [peer.index_anew().seconds]
    ours = [store.index_anew().seconds for _ in lab.rounds(15)]
    yield Row(f"first index, {store}", ours, "s", str(peer), theirs, 50, as_speed_up=True)


def measure_tools(lab: Lab) -> Iterator[Row]:
    peer = Peer(lab)
    peer.reset()
    installed = peer.install_ours()
    store, writer = _in_one_project(lab, peer, installed), Writer(seed=10)
    queries = Queries(store.files())
    ours = _Side(
        lambda: started([*OFFLINE, store.command, "mcp"], store.variables, store.project),
        _our_search,
        _our_save,
        store.data,
    )
    command = peer.command("mcp")
    theirs = _Side(
        lambda: started(command, peer.variables, peer.home), _its_search, _its_save, peer.notes
    )
    floor = _floor(lab, installed)

    def words() -> list[str]:
        return [text for _, text in queries.draw(lab.sizes.samples // 2, ("rare", "common"))]

    console = _console_peak(store, words(), writer)  # before the rounds add to the store
    for side in (ours, theirs, floor):
        side.session(words()[:1], writer)  # not counted: it fills the file cache
    figures: dict[tuple[_Side, str], list[float]] = defaultdict(list)
    for _ in lab.rounds(420, is_noisy=True):
        drawn = words()
        for side in (ours, theirs, floor):
            for name, value in side.session(drawn, writer).items():
                figures[side, name].append(value)
    for name, limit, least in _TIMES:
        mine, its = figures[ours, name], figures[theirs, name]
        yield Row(f"MCP {name}, {lab.small}", mine, "s", str(peer), its, limit, as_speed_up=True)
        yield Row(
            f"MCP {name}, {lab.small}, over its floor", mine, "s", least, figures[floor, name]
        )
    its = figures[theirs, "peak"]
    yield Row("peak memory serving, `mcp`", figures[ours, "peak"], "MB", str(peer), its, 0.5)
    yield Row("peak memory serving, the console", [console], "MB", str(peer), its[:1], 0.5)


@dataclass(frozen=True)
class _Side:
    start: Callable[[], AbstractContextManager[PipedAgent]]
    search: Callable[[Agent, str], float]
    save: Callable[[Agent, str, str], float]
    saves_under: Path

    def session(self, words: list[str], writer: Writer) -> dict[str, float]:
        notes = {f"note-{time.time_ns()}-{word}": _body(writer) for word in words[::2]}
        began = time.perf_counter()
        with self.start() as agent, Peak(agent.pid) as peak:
            self.search(agent, words[0])
            figures = {"start to first answer": time.perf_counter() - began}
            # The peer looks its files over after its start, which would slow its searches.
            wait_until(lambda: is_at_rest(agent.pid), "An MCP server did not come to rest.")
            figures["search p50"] = median(self.search(agent, word) for word in words)
            figures["save p50"] = median(self.save(agent, *note) for note in notes.items())
            self._require_written(notes)
        return figures | {"peak": peak.megabytes}

    def _require_written(self, notes: dict[str, str]) -> None:
        """A server may answer first and write afterwards."""

        def are_written() -> bool:
            texts = [path.read_text("utf-8") for path in self.saves_under.rglob("note-*.md")]
            return all(any(body in text for text in texts) for body in notes.values())

        wait_until(are_written, f"A saved note is not under {self.saves_under}.", 30)


def _command_in(installed: Path) -> str:
    """Ours, on the peer's Python. Two builds of Python can differ by a third in speed."""
    return str(installed / "bin" / "recollate")


def _floor(lab: Lab, installed: Path) -> _Side:
    folder = lab.scratch("bare-mcp")
    command = [*OFFLINE, *program("bare_mcp", folder, python=installed / "bin" / "python")]
    return _Side(
        lambda: started(command, environment(folder), folder),
        lambda agent, word: agent.call("memory_search", query=word, limit=10).seconds,
        _our_save,
        folder,
    )


def _body(writer: Writer) -> str:
    return " ".join(writer.sentence() for _ in range(12))


def _our_search(agent: Agent, word: str) -> float:
    called = agent.call("memory_search", query=word, limit=10)
    require(called.text.startswith("- "), f"We did not find {word}: {called.text[:200]}")
    return called.seconds


def _its_search(agent: Agent, word: str) -> float:
    called = agent.call("search_notes", query=word, search_type="text", page_size=10)
    require("permalink" in called.text, f"It did not find {word}: {called.text[:200]}")
    return called.seconds


def _our_save(agent: Agent, name: str, body: str) -> float:
    return agent.call("memory_save", name=name, description=body[:80], body=body).seconds


def _its_save(agent: Agent, name: str, body: str) -> float:
    return agent.call("write_note", title=name, content=body, directory="saved").seconds


def _in_one_project(lab: Lab, peer: Peer, installed: Path) -> Store:
    """Our tools search only the session's project, and the peer's search all the files."""
    count = lab.small.count
    store = Store(lab.scratch("one-project"), count, count, _command_in(installed))
    folder = memory_folder(store.home, add_projects(store.home, 1)[0])
    folder.mkdir(parents=True)
    for note in sorted(peer.notes.rglob("*.md")):
        original = lab.small.folder / note.relative_to(peer.notes)
        with original.open("rb") as source, (folder / note.name).open("ab") as copy:
            shutil.copyfileobj(source, copy)  # the index files join up
    store.index_anew()
    return store


def _console_peak(store: Store, words: list[str], writer: Writer) -> float:
    """With its pages, its tools over HTTP, and the process that runs the rules."""
    with store.workspace() as workspace:
        _, token = create_token(workspace, workspace.owner_id, "bench")
    with (
        serving(store, settled=False) as console,
        Peak(console.pid) as peak,
        console.browser() as browser,
        closing(HttpAgent(console.address, token, store.project.name)) as agent,
    ):
        agent.greet()
        for word in words:
            _our_search(agent, word)
            _our_save(agent, f"note-{time.time_ns()}", _body(writer))
        for path, _ in PAGES.values():
            open_page(browser, path, '<main id="main">')  # this store has no faults to list
        console.settle()
    return peak.megabytes


def _megabytes(environment: Path, left_out: str | None) -> float:
    files = [path for path in environment.rglob("*") if path.is_file() and not path.is_symlink()]
    return sum(path.stat().st_size for path in files if path.suffix != left_out) / 1e6
