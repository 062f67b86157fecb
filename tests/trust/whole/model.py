"""What the memory should be, in plain values. Nothing here knows Recollate's code."""

import re
from dataclasses import dataclass, field, fields, replace

OWN, STORE, USER = "Claude's own", "the project's store", "the user's store"
BLOG, MOVED = "blog's", "moved/blog's"  # another project, which lies in these folders in turn
ADDED = "an added folder"
SCOPES = {
    OWN: "shop",
    STORE: "shop",
    USER: "user",
    BLOG: "blog",
    MOVED: "moved/blog",
    ADDED: "notes",
}
WITH_INDEX = (OWN, BLOG, MOVED, ADDED)
RETIRED = ("archived", "superseded")


def marks_in(text):
    """Each text that a run makes up holds a word of its own, which tells where it has got to."""
    return set(re.findall(r"zq\d{4}x", text))


@dataclass(frozen=True)
class Note:
    place: str
    name: str
    description: str
    body: str
    file: str = ""
    status: str = "normal"
    pinned: bool = False
    quiet: bool = False
    doubts: frozenset = frozenset()  # a person's
    reports: frozenset = frozenset()  # an agent's, which end when the text changes

    @property
    def present(self):
        return self.status == "normal"

    @property
    def in_reach(self):
        """Of an agent that works in the project "shop"."""
        return self.present and self.place in (OWN, STORE, USER)

    @property
    def marks(self):
        return marks_in(f"{self.description} {self.body}")

    def but(self, **changes):
        return replace(self, **changes)

    def rewritten(self, **texts):
        return self.but(reports=frozenset(), **texts)


@dataclass
class Model:
    notes: dict = field(default_factory=dict)  # by id, oldest first
    log: dict = field(default_factory=dict)  # by change: by id, the note before and after
    checkpoints: dict = field(default_factory=dict)  # by id: the notes then
    untidy: set = field(default_factory=set)  # ids whose pointers another program has handled
    ever: dict = field(default_factory=dict)  # by id: every mark that it has held
    left: str = MOVED  # where the other project is not

    def in_use(self, places=SCOPES):
        return [place for place in places if place != self.left]

    def where(self, condition):
        return [key for key, note in self.notes.items() if condition(note)]

    def is_taken(self, place, name):
        return bool(self.where(lambda n: n.present and (n.place, n.name) == (place, name)))

    def in_the_way(self, wanted):
        """Whether two memories would then lie in one file."""
        files = [(n.place, n.file) for n in (self.notes | wanted).values() if n.present]
        return len(set(files)) < len(files)

    def has_moved_on(self, change):
        return any(self.notes[key] != after for key, (_, after) in self.log[change].items())

    def before(self, change):
        """What was made is forgotten, and keeps its latest words."""
        return {
            key: before or self.notes[key].but(status="forgotten")
            for key, (before, _) in self.log[change].items()
        }

    def without(self, change):
        """As if that change alone had not happened."""
        return {key: _undone(*ends, self.notes[key]) for key, ends in self.log[change].items()}

    def rewritten_since(self, change):
        """Those whose text that change and a later one both altered: only a merge can tell."""
        return [
            key
            for key, (before, after) in self.log[change].items()
            if before and before.body != after.body != self.notes[key].body
        ]

    def at_checkpoint(self, checkpoint, places):
        wanted = {}
        for key, now in self.notes.items():
            then = self.checkpoints[checkpoint].get(key)
            then = then or (now.but(status="forgotten") if now.present else now)
            matters = then.present or now.present or then.status in RETIRED
            if matters and (now.place in places or then.place in places):
                wanted[key] = then
        return wanted

    def purge(self, key):
        """A reason's words may quote the past, so they go with it."""
        self.notes[key] = self.notes[key].but(doubts=frozenset(), reports=frozenset())
        for touched in self.log.values():
            touched.pop(key, None)
        for then in self.checkpoints.values():
            then.pop(key, None)
            if self.notes[key].present:
                then[key] = self.notes[key]
        if not self.notes[key].present:
            del self.notes[key]


def _undone(before, after, now):
    if before and now == after:
        return before
    if before is None or before.present != after.present:
        status = before.status if before else "forgotten"
        return now if now.present == (status == "normal") else now.but(status=status)
    values = {}
    for name in (each.name for each in fields(Note)):
        old, new, today = (getattr(note, name) for note in (before, after, now))
        is_set = isinstance(old, frozenset)
        values[name] = (
            today - (new - old) | (old - new) if is_set else old if today == new else today
        )
    return Note(**values)
