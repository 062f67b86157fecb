"""How many faulty pairs share a tidy-up topic, going by the pages that `memory_topics` returns."""

import re
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from sqlmodel import select

from bench.accuracy.sample import Copy, copy_of, labels_of, parts
from recollate.curate.authors import mcp_client
from recollate.recall.caller import Caller
from recollate.recall.tidy import next_page
from recollate.store.scopes import all_scopes
from recollate.store.tables import Memory

_CURSOR = re.compile(r'cursor "(\S+)"[^\n]*\Z')
_MEMORY = re.compile(r"^memory (\w+) \([^)\n]*?(?:part \d+ of (\d+))?\)", re.MULTILINE)


@dataclass
class Reading:
    """Files go by their names in the labels."""

    store: dict[str, int]  # bytes. Index files are no part of it
    topics: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    parts: dict[str, int] = field(default_factory=dict)
    handed_out: int = 0  # bytes, with all that stands around the memories

    def shares_topic(self, pair: tuple[str, str], *, whole: bool = False) -> bool:
        return any(
            all(topic[name] >= (self.parts.get(name, 1) if whole else 1) for name in pair)
            for topic in self.topics.values()
        )


def report(options: Namespace) -> None:
    for part, repositories in parts(options.data, options.part).items():
        print(f"\nTopics, {part}")
        print(f"  {'':38}topics  by text  by files  all pairs  faulty pairs  both whole")
        totals: Counter[str] = Counter()
        for repository in repositories:
            with copy_of(repository) as copy:
                reading = _read(copy)
            labels = (each for each in labels_of(repository) if each.is_sure_fault)
            faulty = sorted({pair for each in labels for pair in _pairs(each.files)})
            counts = _counts(reading, faulty)
            _print_row(repository.name, counts)
            totals += counts
            for pair in faulty if options.list else ():
                if not reading.shares_topic(pair):
                    print(f"    missed: {' and '.join(Path(name).name for name in pair)}")
        _print_row("all", totals)


def _pairs(files: list[str]) -> Iterator[tuple[str, str]]:
    return combinations(sorted(files), 2)


def _counts(reading: Reading, faulty: list[tuple[str, str]]) -> Counter[str]:
    together = {pair for topic in reading.topics.values() for pair in _pairs(list(topic))}
    return Counter(
        topics=len(reading.topics),
        handed_out=reading.handed_out,
        bytes=sum(reading.store.values()),
        seats=sum(map(len, reading.topics.values())),
        files=len(reading.store),
        together=len(together),
        pairs=len(reading.store) * (len(reading.store) - 1) // 2,
        faulty=len(faulty),
        shared=sum(map(reading.shares_topic, faulty)),
        whole=sum(reading.shares_topic(pair, whole=True) for pair in faulty),
    )


def _print_row(name: str, n: Counter[str]) -> None:
    print(
        f"  {name:38}{n['topics']:6}{n['handed_out'] / n['bytes']:8.2f}x"
        f"{n['seats'] / n['files']:9.2f}x{n['together'] / max(n['pairs'], 1):11.0%}"
        f"{n['shared']:8} of {n['faulty']:2}{n['whole']:12}"
    )


def _read(copy: Copy) -> Reading:
    with copy.workspace.reading() as session:
        user_wide, project = all_scopes(session)
        memories = [m for m in session.exec(select(Memory)) if not m.is_index]
    names = {memory.id: copy.names[memory.path] for memory in memories}
    reading = Reading({names[m.id]: Path(m.path).stat().st_size for m in memories})
    caller = Caller(mcp_client("bench"), "bench", user_wide, project, project.path)
    page = next_page(copy.workspace, caller, None)
    while cursor := _CURSOR.search(page):
        reading.handed_out += len(page.encode())
        for memory_id, count in _MEMORY.findall(page):
            reading.topics[cursor[1].partition(".")[0]][names[memory_id]] += 1
            reading.parts[names[memory_id]] = int(count or 1)
        page = next_page(copy.workspace, caller, cursor[1])
    return reading
