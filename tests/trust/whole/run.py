"""One machine, its model, and the step that holds each to the other."""

from itertools import count
from pathlib import Path

from sqlmodel import select

from recollate.agents.registry import SHARED
from recollate.curate.new import homes
from recollate.curate.sources import add_folder
from recollate.errors import Refusal
from recollate.store import history
from recollate.store.review_tables import Waiting
from recollate.store.tables import Memory
from tests.agent import Agent
from tests.correcting import WRONG
from tests.home import append, write
from tests.home import note as as_claude_writes
from tests.trust.whole import agreement
from tests.trust.whole.model import (
    ADDED,
    BLOG,
    MOVED,
    OWN,
    SCOPES,
    STORE,
    USER,
    Model,
    Note,
    marks_in,
)

NEW = "new"  # stands for the id of a memory that is yet to be made
PERSON, AGENT, OUTSIDE = "You (Console)", "codex-mcp-client", "Outside edit"


class NotNow(Exception):
    """There is nothing for this action to work on."""


class Run:
    def __init__(self, home, dice, layout, bom, line_end):
        self.home, self.dice, self.model = home, dice, Model()
        self.bom, self.line_end = bom, line_end
        self.files_of, self.trail, self.refusals, self.idle_steps = {}, [], 0, 0
        self._numbers = count()
        self.project = home.project()
        self.folders = {place: home.auto_memory(SCOPES[place]) for place in (OWN, BLOG, MOVED)}
        self.folders[ADDED] = home.path / SCOPES[ADDED]
        first = [self.made_up(OWN, name) for name in "abcdef"]
        write(self.folders[OWN] / "MEMORY.md", self.encoded(layout.format(*map(_pointer, first))))
        for note in first:
            self.write(note)
        others = [self.made_up(place, name) for place in (BLOG, ADDED) for name in "gh"]
        for note in others:
            self.write_with_pointer(note)
        self.other_files = self._write_other_files()
        self.open_workspace()
        self.folder_of(MOVED).rmdir()
        home.catch_up()
        self.settle_in()
        self._take({home.memory(self.path(note)).id: note for note in first + others})

    def _write_other_files(self):
        """Those that agents load whole, and that are no notes. Some are yet to be made."""
        gemini = self.home.path / ".gemini/tmp/wiki"
        write(gemini / ".project_root", str(self.home.project("wiki")))
        paths = [self.project / name for name in ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md")]
        paths += [gemini / "memory" / name for name in ("MEMORY.md", "GEMINI.md")]
        for path in paths:
            write(path, self.encoded(f"{self.sentence()}.\n"))
        unmade = ("GEMINI.md", "QWEN.md", ".github/copilot-instructions.md")
        return paths + [self.project / name for name in unmade]

    def open_workspace(self):
        add_folder(self.home.workspace, str(self.folders[ADDED]))
        self.home.catch_up()

    def settle_in(self):
        """In a workspace that is new, or has been restored."""
        with self.home.workspace.reading() as session:
            for place in (STORE, USER):
                sources = homes(session, self.home.scope(SCOPES[place]).id)
                [self.folders[place]] = (Path(s.path) for s in sources if s.dialect == SHARED.key)
        self.connect_agents()
        self.begin_anew()

    def connect_agents(self):
        self.agent, self.claude = Agent(self.home, AGENT), Agent(self.home, "claude-code")

    def begin_anew(self):
        """From the files and the history as they are, as after a purge."""
        self.disk, self._last_change = self.read_disk(), self.home.changes()[0].id

    def tried(self, action):
        """False if it had nothing to work on."""
        self.trail.append(action.__name__)
        try:
            action(self)
        except NotNow:
            self.trail.pop()
            return False
        except BaseException as error:
            error.add_note("\n".join(map(str, self.trail)))
            raise
        return True

    def mark(self):
        return f"zq{next(self._numbers):04}x"

    def sentence(self):
        """Unlike any other, so that nothing takes it for a repeat."""
        mark = self.mark()
        return f"{mark} " + " ".join(f"{letter}{mark[2:6]}" for letter in "fghjkl")

    def fresh(self, place):
        return Note(place, f"n{self.mark()[2:6]}", self.sentence(), self.sentence())

    def made_up(self, place, name=None, *, is_wrong=False):
        name, body = name or f"o{self.mark()[2:6]}", f"{self.sentence()}."
        if is_wrong or self.dice.random() < 0.3:
            body += f"\n\n{WRONG}."
        return Note(place, name, self.sentence(), body, f"{name}.md")

    def encoded(self, text):
        return (self.bom + text.replace("\n", self.line_end)).encode()

    def write(self, note):
        write(
            self.path(note),
            self.encoded(as_claude_writes(note.name, note.description, note.body + "\n")),
        )

    def write_with_pointer(self, note):
        self.write(note)
        append(
            self.folders[note.place] / "MEMORY.md",
            f"{self.line_end}- {_pointer(note)}{self.line_end}",
        )

    def place_of(self, path):
        return next((p for p, folder in self.folders.items() if folder in path.parents), None)

    def source(self, place):
        return self.home.sources()[self.folders[place]]

    def folder_of(self, place):
        """Of its project."""
        return self.project.parent / SCOPES[place]

    def loose_files(self, place):
        """Those whose pointers another program has handled."""
        spots = (spot for key in self.model.untidy for spot in self.files_of[key])
        return {file for where, file in spots if where == place}

    def waiting(self):
        """The ids of the notes that wait for review."""
        with self.home.workspace.reading() as session:
            waiting = select(Memory.id).join(Waiting, Waiting.memory_key == Memory.key)
            keys = session.exec(waiting.order_by(Memory.key))
            return [key for key in keys if key in self.model.notes]

    def path(self, note):
        return self.folders[note.place] / note.file

    def pick(self, choices):
        if not (choices := list(choices)):
            raise NotNow
        return self.dice.choice(choices)

    def one(self, condition=lambda note: note.present):
        key = self.pick(self.model.where(condition))
        return key, self.model.notes[key]

    def some(self, condition=lambda note: note.present):
        """One or several, as a bulk action takes them."""
        return dict(self.one(condition) for _ in range(self.dice.choice([1, 1, 2, 3])))

    def do(self, action, *arguments, **options):
        return lambda: self.home.do(action, *arguments, **options)

    def step(self, call, wanted, *, by=PERSON, refuses=False, may_refuse=(), free=(), first=None):
        """Makes the call, after which the notes must be as `wanted`. Returns its result.

        A note without a `file` may get any. What the call may make of those in `free` is not
        foretold, but all must agree on it. A refusal must change nothing. `first` is what another
        program has just made of some notes, unseen.
        """
        notes, disk = dict(self.model.notes), self.disk
        self.trail += (f"  {note}" for note in wanted.values())
        try:
            result, is_refused = call(), False
            assert not refuses, "It should have been refused."
        except Refusal as refusal:
            if not (refuses or isinstance(refusal, may_refuse)):
                raise
            self.trail.append(refusal)
            self.idle_steps += bool(wanted or not refuses)
            result, is_refused, wanted, free = None, True, {}, ()
            self.refusals += 1
        self.disk = self.read_disk()
        assert self.disk == disk or not is_refused
        self.home.catch_up()
        assert self.read_disk() == self.disk, "Catching up wrote to a source."
        self._take(completed := self._completed(wanted, free))
        if by == OUTSIDE:  # it may have written a pointer apart, or left one behind
            self.model.untidy.update(
                k for k, n in completed.items() if _spot(n) != _spot(notes.get(k))
            )
        changes = self._new_changes()
        assert not (changes and is_refused)
        if first:
            assert changes[0].author.startswith(OUTSIDE)
            self.model.log[changes[0].id] = {key: (notes[key], first[key]) for key in first}
            notes |= first
        own = changes[bool(first) :]
        assert all(change.author.startswith(by) for change in own), changes
        now = self.model.notes
        touched = {k: (notes.get(k), now[k]) for k in now if notes.get(k) != now[k]}
        self._log(own, touched)
        self.idle_steps += bool(wanted and not (touched or first))
        agreement.check_history(self, changes, disk)
        if changes or touched:
            marks = (after.marks | (before or after).marks for before, after in touched.values())
            self.check(touched, sorted(set().union(*marks)))
        return result

    def check(self, keys, marks):
        agreement.check_disk(self)
        agreement.check_list(self)
        agreement.check_search(self, marks)
        agreement.check_agents(self, keys, marks[:2])
        agreement.check_context(self)

    def read_disk(self):
        paths = [path for folder in self.folders.values() for path in folder.rglob("*")]
        return {path: path.read_bytes() for path in paths + self.other_files if path.is_file()}

    def recorded(self):
        """The notes as the database has them."""
        with self.home.workspace.reading() as session:
            rows = session.exec(select(Memory).where(~Memory.is_index).order_by(Memory.key)).all()
            return {
                m.id: _as_note(place, m, history.snapshot_of(session, m))
                for m in rows
                if (place := self.place_of(Path(m.path)))
            }

    def _completed(self, wanted, free):
        """With the ids and file names that only Recollate can choose."""
        if not (wanted or free):
            return {}
        recorded, wanted = self.recorded(), dict(wanted)
        made = [key for key in recorded if key not in self.model.notes]
        if NEW in wanted:
            [key] = made
            wanted[key] = wanted.pop(NEW)
        for key in made:
            if note := wanted.pop((NEW, recorded[key].name), None):
                wanted[key] = note
        named = {k: n if n.file else n.but(file=recorded[k].file) for k, n in wanted.items()}
        return named | {
            key: recorded[key] for key in recorded if key in free or (key in made and NEW in free)
        }

    def _take(self, notes):
        self.model.notes |= notes
        for key, note in notes.items():
            self.model.ever.setdefault(key, set()).update(note.marks)
            self.files_of.setdefault(key, set()).add((note.place, note.file))

    def _new_changes(self):
        changes = [each for each in self.home.changes()[::-1] if each.id > self._last_change]
        self._last_change = max((each.id for each in changes), default=self._last_change)
        return changes

    def _log(self, changes, touched):
        """Each memory that changed is in exactly one change, and no other memory is in any."""
        left = dict(touched)
        with self.home.workspace.reading() as session:
            for change in (each for each in changes if each.operation != "purge"):
                keys = [m.id for _, m in history.touches_of(session, change.id) if not m.is_index]
                self.model.log[change.id] = {key: left.pop(key) for key in keys if key in left}
        assert not left


def as_new(notes):
    """For a step that makes several."""
    return {(NEW, note.name): note for note in notes}


def _pointer(note):
    return f"[{note.name}]({note.file}) — {note.description}"


def _as_note(place, memory, snapshot):
    def said(*doubts):
        notes = (reason["note"] for reason in memory.reasons if reason["doubt"] in doubts)
        return frozenset(marks_in(" ".join(notes)))

    body, file = agreement.fields_in(snapshot.data)["body"], Path(memory.path).name
    state = memory.status, memory.pinned, memory.quiet, said("person"), said("stale", "wrong")
    return Note(place, memory.name, memory.description, body, file, *state)


def _spot(note):
    return note and (note.file, note.status)
