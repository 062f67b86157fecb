"""The console, commands, MCP processes and an outside writer all add lines to the same files."""

import os
import random
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count, cycle, pairwise

import pytest

from recollate.store import history
from tests.agent import switch_on
from tests.home import append, read
from tests.trust.rivals.doors import ANCHOR, Api, Commands, Editor, McpAgent
from tests.trust.rivals.outsider import Outsider

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there is all of it promised")
NAMES = ("a", "b", "c")
LINE = re.compile(r"^Line \d+\.$", re.MULTILINE)


@dataclass(frozen=True)
class Attempt:
    rival: str
    author: str
    is_acknowledged: bool


class Contest:
    def __init__(self, folder, seed):
        self.folder, self.seed = folder, seed
        self.attempts = {}  # by line
        self.outsider = Outsider()
        self._numbers = count()
        self._begun = threading.Event()

    def run(self, doors, tries):
        """Until each door has tried that many saves, and got one through."""
        with ThreadPoolExecutor(len(doors)) as pool:
            runs = [pool.submit(self._go_through, door, tries) for door in doors]
            self._write_outside(lambda: all(run.done() for run in runs))
        for run in runs:
            run.result()

    def _go_through(self, door, tries):
        chance = random.Random(f"{self.seed} {door.author}")
        has_saved = False
        while tries > 0 or not has_saved:
            line = f"Line {next(self._numbers)}."
            self._begun.set()
            is_saved = door.add(chance.choice(NAMES), line, chance.choice([None, f"Up to {line}"]))
            self.attempts[line] = Attempt(door.author, door.author, is_saved)
            tries, has_saved = tries - 1, has_saved or is_saved
            time.sleep(chance.uniform(0, 0.2))

    def _write_outside(self, is_over):
        """At most once for each save that begins, or on a slow machine none would get through."""
        chance, ways = random.Random(self.seed), cycle(Outsider.WAYS)
        while not is_over():
            if self._begun.wait(0.1):
                time.sleep(chance.uniform(0, 0.1))
                self._begun.clear()
                line, name = f"Line {next(self._numbers)}.", chance.choice([*NAMES, "MEMORY"])
                (way := next(ways))(self.outsider, self.folder / f"{name}.md", line)
                rival = f"an outsider, {way.__name__.replace('_', ' ')}"
                self.attempts[line] = Attempt(rival, Outsider.author, True)


def test_no_edit_is_lost_and_each_is_recorded_once_under_its_author(
    home, console, effort, figures, capsys
):
    folder, project = home.remember(*NAMES), home.project()
    for name in NAMES:
        append(folder / f"{name}.md", ANCHOR)
    home.catch_up()
    switch_on(home)
    contest = Contest(folder, effort.seed)
    with capsys.disabled(), ExitStack() as running:  # a process needs a real standard error
        doors = [Api(console), Editor(console), running.enter_context(Commands.started(home))]
        for agent in ("codex-mcp-client", "claude-code"):
            doors.append(running.enter_context(McpAgent.started(home, agent, project)))
        contest.run(doors, effort.pick(quick=10, long=60))
    console.stop()
    home.catch_up()

    assert sorted(os.listdir(folder)) == ["MEMORY.md", "a.md", "b.md", "c.md"]
    added, dropped = defaultdict(list), set()
    for path in folder.iterdir():
        for author, before, after in versions_of(home, path):
            assert re.search(r"(\.|About \w)\n\Z", after), "Half a write is recorded."
            old, new = (set(LINE.findall(text)) for text in (before, after))
            assert len(new) == len(LINE.findall(after))
            for line in new - old:
                added[line].append(author)
            for line in old - new:
                check_was_overwritten_unseen(contest, line, author, new - old)
                dropped.add(line)
    for line, attempt in contest.attempts.items():
        if attempt.is_acknowledged:
            assert added[line] == [attempt.author], line
        elif added[line]:  # only if the outsider copied it in the instant before we undid it
            assert any(line in text for text in contest.outsider.had_read.values()), line
    saves = Counter(each.author for each in contest.attempts.values() if each.is_acknowledged)
    changes = Counter(change.author for change in home.changes())
    assert [changes[door.author] for door in doors] == [saves[door.author] for door in doors]
    count_edits(contest, dropped, figures)


def versions_of(home, path):
    """Each change's author and texts. They lead without a gap to what is on disk."""
    key, steps = home.memory(path).key, []
    with home.workspace.reading() as session:
        for change in history.list_changes(session, history.ChangeFilter(memory_key=key))[::-1]:
            [touch] = (
                t for t, memory in history.touches_of(session, change.id) if memory.key == key
            )
            states = history.snapshots_of(session, touch)
            steps.append((change.author, *(each.data.decode() if each else "" for each in states)))
    assert all(before != after for _, before, after in steps)
    assert all(first[2] == second[1] for first, second in pairwise(steps))
    assert steps[-1][2] == read(path)
    return steps


def check_was_overwritten_unseen(contest, line, author, lines_added):
    """Nobody can stop a program from writing back a text that it read before our save."""
    assert author == Outsider.author != contest.attempts[line].author, f"{line} is lost."
    had_read = contest.outsider.had_read
    assert any(line not in had_read.get(each, line) for each in lines_added), f"{line} is lost."


def count_edits(contest, dropped, figures):
    for line, attempt in contest.attempts.items():
        for trial in (f"Rival edits by {attempt.rival}", "Rival edits in all"):
            figures[trial]["acknowledged"] += attempt.is_acknowledged
            figures[trial]["refused"] += not attempt.is_acknowledged
            figures[trial]["overwritten from outside but in the history"] += line in dropped
