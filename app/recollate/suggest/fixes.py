"""The prepared changes that a suggestion can offer. They are data: `remedies` carries them out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from recollate.store.tables import Json, Memory


class Remedy(StrEnum):
    OWN = "own"  # the rule's `mend`
    SUMMARY = "summary"
    PATCH = "patch"
    SUPERSEDE = "supersede"
    MERGE = "merge"
    FORGET = "forget"
    ARCHIVE = "archive"
    SUSPECT = "suspect"
    QUIET = "quiet"
    CONFIRM = "confirm"
    REJECT = "reject"  # a rejection, with a label that says why
    OPEN = "open"  # a page on which a person carries on; it cannot be approved


@dataclass(frozen=True)
class Fix:
    remedy: str
    label: str
    arguments: Json = field(default_factory=dict)
    text: str | None = None  # what a person may edit before approving

    @property
    def is_approvable(self) -> bool:
        return self.remedy not in (Remedy.OPEN, Remedy.REJECT)

    @property
    def retired_ids(self) -> list[str]:
        """Of the memories that it takes away."""
        if self.remedy in (Remedy.SUPERSEDE, Remedy.FORGET, Remedy.ARCHIVE):
            return [self.arguments["memory"]]
        return list(self.arguments["others"]) if self.remedy == Remedy.MERGE else []


def own(label: str, text: str | None = None, **arguments: object) -> Fix:
    """`mend` gets the evidence with `arguments`, and with the edited `text` under that key."""
    return Fix(Remedy.OWN, label, arguments, text)


def summary(memory: Memory, text: str, label: str = "Use this summary") -> Fix:
    """A new description, and the same as its pointer's hook."""
    return Fix(Remedy.SUMMARY, label, {"memory": memory.id}, text)


def patch(memory: Memory, old: str, new: str, label: str, *, everywhere: bool = False) -> Fix:
    """`old` must stand in the file exactly once, unless it is to be replaced `everywhere`."""
    arguments = {"memory": memory.id, "old": old, "everywhere": everywhere}
    return Fix(Remedy.PATCH, label, arguments, new)


def supersede(older: Memory, newer: Memory, label: str) -> Fix:
    return Fix(Remedy.SUPERSEDE, label, {"memory": older.id, "survivor": newer.id})


def merge(survivor: Memory, others: Sequence[Memory], label: str, body: str | None = None) -> Fix:
    """Links to the others lead to the survivor, and their pointers go. `body` is its new text."""
    arguments = {"survivor": survivor.id, "others": [memory.id for memory in others]}
    return Fix(Remedy.MERGE, label, arguments, body)


def forget(memory: Memory, label: str = "Forget it", survivor: Memory | None = None) -> Fix:
    """It is refused unless `survivor`, which says the same, is still there."""
    return Fix(Remedy.FORGET, label, {"memory": memory.id, "survivor": survivor and survivor.id})


def archive(memory: Memory, reason: str, label: str = "Archive it") -> Fix:
    return Fix(Remedy.ARCHIVE, label, {"memory": memory.id}, reason)


def suspect(memory: Memory, reason: str, label: str = "Mark it suspect") -> Fix:
    return Fix(Remedy.SUSPECT, label, {"memory": memory.id}, reason)


def quiet(memory: Memory, label: str = "Make it quiet") -> Fix:
    return Fix(Remedy.QUIET, label, {"memory": memory.id})


def confirm(memory: Memory, label: str = "Still true") -> Fix:
    return Fix(Remedy.CONFIRM, label, {"memory": memory.id})


def reject(label: str) -> Fix:
    return Fix(Remedy.REJECT, label)


def open_editor(memory: Memory, line: int | None = None, label: str = "Open it") -> Fix:
    """`line` is of the file, from 1."""
    return Fix(Remedy.OPEN, label, {"page": "edit", "memory": memory.id, "line": line})


def open_correct(memory: Memory, wrong: str, right: str = "", label: str = "Correct…") -> Fix:
    arguments = {"page": "correct", "memory": memory.id, "wrong": wrong, "right": right}
    return Fix(Remedy.OPEN, label, arguments)
