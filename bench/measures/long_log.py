"""The history of a log that grows to 200 KB, a line at a time: its size, reading it, its purge."""

import time
from collections.abc import Iterator

from bench.filler import Writer, add_projects, memory_folder
from bench.lab import Lab
from bench.processes import program, timed
from bench.rows import Row, require
from bench.store import Store
from recollate.curate.authors import at_command_line
from recollate.curate.catching_up.catch_up import catch_up, catch_up_sources
from recollate.curate.purging.purge import purge
from recollate.curate.workspace import Workspace
from recollate.store.versions import version_data

QUICK_SECONDS = 0.1
_FINAL_BYTES = 200_000
_WORD = "quokkalog"  # in every line, and nowhere else


def measure(lab: Lab) -> Iterator[Row]:
    store, appends, writer = Store(lab.scratch("log"), 1, 1), lab.sizes.appends, Writer()
    path = memory_folder(store.home, add_projects(store.home, 1)[0]) / "log.md"
    path.parent.mkdir(parents=True)
    path.write_bytes(text := b"---\nname: log\ndescription: What was done\n---\n\n")
    sizes = [len(text)]
    with store.workspace() as workspace:
        catch_up(workspace)
        [(memory_id, source_id)] = store.ask("SELECT id, source_id FROM memory")
        before = _database_bytes(store)
        for _ in range(appends):
            line = f"- {_WORD}"
            while len(line) < _FINAL_BYTES // appends:
                line += " " + writer.sentence()
            text += line[: _FINAL_BYTES // appends - 1].encode() + b"\n"
            path.write_bytes(text)
            sizes.append(len(text))
            catch_up_sources(workspace, [source_id])
        cost = _database_bytes(store) - before
        versions = [row[0] for row in store.ask("SELECT id FROM version ORDER BY id")]
        require(len(versions) == len(sizes), f"The history has {len(versions)} versions.")
        work = f"a log appended to {appends:,} times"
        packed = store.number("SELECT sum(length(packed)) FROM version")
        note, final = f"{packed / 1e6:.2f} MB are versions", [len(text) / 1e6]
        yield Row(f"{work}: its cost", [cost / 1e6], "MB", "the log", final, 10, note=note)
        reads = [_read(workspace, v, text[:size]) for v, size in zip(versions, sizes, strict=True)]
        yield Row(f"{work}: reading its slowest version", [max(reads)], "s", limit=QUICK_SECONDS)
        signs = [_WORD.encode(), *_pieces_of_versions(store)]
        require(_traces(store, signs) > len(signs) / 2, "The search for traces misses the log.")
        path.unlink()
        catch_up(workspace)
        purge(workspace, at_command_line(workspace.owner_id), memory_id, "log")
        traces = _traces(store, signs) + store.number("SELECT count(*) FROM version")
    yield Row(f"{work}: traces after its purge", [traces], limit=0)


def _pieces_of_versions(store: Store) -> list[bytes]:
    """Versions are compressed, so a search for words would not find them."""
    query = "SELECT substr(packed, 17, 32) FROM version WHERE length(packed) >= 48"
    return [piece for [piece] in store.ask(query)]


def _traces(store: Store, signs: list[bytes]) -> int:
    """How many of them are in the data folder, backups included."""
    # By another process: closing a database's file here would drop this one's locks on it.
    return int(timed(program("traces", store.data), {}, " ".join(map(bytes.hex, signs))).output)


def _database_bytes(store: Store) -> int:
    """Free pages included: the disk pays for them too."""
    return store.number("PRAGMA page_count") * store.number("PRAGMA page_size")


def _read(workspace: Workspace, version_id: int, expected: bytes) -> float:
    started = time.perf_counter()
    with workspace.reading() as session:
        data = version_data(session, version_id)
    seconds = time.perf_counter() - started
    require(data == expected, f"Version {version_id} is not the text that was written.")
    return seconds
