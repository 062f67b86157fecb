"""Random actions through random doors, under one or two random hardships, with the console running.

An action is done whole, or refused with a cause and nothing changed. Other memories can be read.
"""

import random
import re
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tests.console import Console
from tests.home import read
from tests.trust.doors import Api, Commands, Refused, Tools
from tests.trust.hardships import FULL, clock_set_back, fact, mode, moved_away, replaced_by
from tests.trust.sandbox import sandboxed

AWKWARD_NAMES = ("con", "AUX", "Caf\u00e9", "cafe\u0301", "plain")


@dataclass
class Expected:
    id: str
    text: str
    is_pinned: bool = False
    is_present: bool = True


class Trial:
    def __init__(self, home, sandbox, seed):
        self.home, self.sandbox, self.random = home, sandbox, random.Random(seed)
        self.sources, self.data = (
            sandbox.disk(home.path / ".claude"),
            sandbox.disk(home.data, 40 << 20),
        )
        self.folder = home.indexed("witness", *"abc")
        self.expected = {n: Expected(home.memory(n).id, f"The text of {n}.") for n in "abc"}
        self.counts = Counter()

    def hardships(self, path):
        """Each with the words by which a refusal must name it. In the order in which they nest."""
        pages, pick = self.random.choice([0, 0, 1, 3, 70]), self.random.choice
        odd, target = pick(["named pipe", "in a circle"]), pick([path, self.folder / "MEMORY.md"])
        if not target.exists():
            target = self.folder / "MEMORY.md"
        return [
            ("no file in a file's place", lambda: replaced_by(odd, target), odd),
            ("full source", lambda: self.sources.full(pages), FULL),
            ("full data folder", lambda: self.data.full(pages), FULL),
            ("source away", lambda: moved_away(self.folder.parent), "is missing"),
            ("closed folder", lambda: mode(self.folder, 0o500), "permission denied"),
            ("read-only source", lambda: self.sandbox.read_only(self.sources.folder), "read-only"),
            ("clock set back", lambda: clock_set_back(pick([90, 10**5, 10**8])), None),
        ]

    def step(self, number, door):
        name = self.random.choice(sorted(self.expected))
        known = self.expected[name]
        memory, action = self.home.memory(known.id), self._action(door, known)
        if action == "new":
            name = f"{self.random.choice(AWKWARD_NAMES)}.{number}"
        every = self.hardships(Path(memory.path))
        met = [every[at] for at in sorted(self.random.sample(range(7), self.random.randint(1, 2)))]
        if [each[0] for each in met] == ["source away", "closed folder"]:
            met.pop()
        before, text = self._files(), fact(number).strip()
        with ExitStack() as stack:
            for label, hardship, _ in met:
                stack.enter_context(hardship())
                self.counts[f"with {label}"] += 1
            refusal = self._attempt(door, action, name, memory, text)
            assert "The text of witness." in door.read("witness")
        self.home.catch_up()
        story = number, type(door).__name__, action, name, [each[0] for each in met], refusal
        self.counts["refused" if refusal else "done"] += 1
        if refusal:
            assert any(cause and cause in refusal for *_, cause in met), story
            assert self._files() == before, story
        else:
            self._note(action, name, text)
        self._check(story)

    def _action(self, door, known):
        if not known.is_present:
            return "new" if isinstance(door, Tools) else "unforget"
        pinning = "edit" if isinstance(door, Tools) else "unpin" if known.is_pinned else "pin"
        return self.random.choice(["new", "edit", pinning, *["forget"] * (not known.is_pinned)])

    def _attempt(self, door, action, name, memory, text):
        try:
            if action == "new":
                door.new(name, text)
            elif action == "edit":
                door.edit(memory, text)
            else:
                door.act(action, memory)
        except Refused as refused:
            return str(refused)
        return None

    def _note(self, action, name, text):
        if action == "new":
            self.expected[name] = Expected(self.home.memory(name).id, text)
        elif action == "edit":
            self.expected[name].text = text
        elif action.endswith("pin"):
            self.expected[name].is_pinned = action == "pin"
        else:
            self.expected[name].is_present = action == "unforget"

    def _check(self, story):
        for name, known in self.expected.items():
            memory = self.home.memory(known.id)
            path, status = Path(memory.path), "normal" if known.is_present else "forgotten"
            assert (memory.status, path.exists()) == (status, known.is_present), (name, story)
            if known.is_present:
                assert (memory.pinned, memory.problem) == (known.is_pinned, None), (name, story)
                assert known.text in read(path), (name, story)
        assert len(self.home.names()) == 1 + sum(e.is_present for e in self.expected.values()), (
            story
        )
        assert all(path.suffix == ".md" for path in self._files()), story
        for target in re.findall(r"\]\(([\w.-]+)\)", read(self.folder / "MEMORY.md")):
            assert (self.folder / target).exists(), (target, story)

    def _files(self):
        shared = self.home.workspace.folder / "memory"
        paths = [*self.folder.iterdir(), *shared.rglob("*")]
        return {path: path.read_bytes() for path in paths if path.is_file()}


@sandboxed
def test_whatever_the_machine_does_an_action_is_whole_or_refused_with_its_cause(
    home, sandbox, effort, figures
):
    trial = Trial(home, sandbox, effort.seed)
    with Console(home) as console:
        doors = [Commands(home), Api(console), Tools(home)]
        for number in range(effort.pick(quick=25, long=120)):
            trial.step(number, trial.random.choice(doors))
    assert trial.counts["done"] and trial.counts["refused"]
    figures["Actions on a hostile machine"].update(dict(sorted(trial.counts.items())))
