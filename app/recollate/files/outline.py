"""Which lines of an index file link to which files."""

from collections.abc import Collection
from functools import cached_property
from itertools import accumulate, compress, count
from operator import ne
from typing import NamedTuple

from recollate.files.lines import split_lines
from recollate.files.links import Link, file_links_in_prose
from recollate.files.paths import fold, resolve_link
from recollate.files.prose import prose_only

_WORTH_KEEPING, _LONG = 1_000, 30_000  # characters of a text
_MOST_KEPT = 3


class Target(NamedTuple):
    link: Link  # counted from the start of its line
    path: str
    folded: str


class Outline:
    def __init__(self, text: str, folder: str, like: "Outline | None" = None) -> None:
        """`like` is of another text in that folder. What the two share is not read again."""
        self.text, self.folder = text, folder
        self.lines, prose = split_lines(text), prose_only(text)
        self._prose = self.lines if prose is text else split_lines(prose)
        self.by_line: dict[int, tuple[Target, ...]] = {}
        if like is None:
            self._read(range(len(self._prose)))
        elif self._prose[: len(like._prose)] == like._prose:
            self.by_line |= like.by_line
            self._read(added := range(len(like._prose), len(self._prose)))
            self.paths = like.paths.union(t.path for n in added for t in self.by_line.get(n, ()))
        else:
            self._read(range(len(self._prose)), like)

    def _read(self, numbers: range, like: "Outline | None" = None) -> None:
        known = {like._prose[n]: targets for n, targets in like.by_line.items()} if like else {}
        for number in numbers:
            line = self._prose[number]
            if targets := known.get(line) or _targets_on(line, self.folder):
                self.by_line[number] = targets

    @cached_property
    def offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    @cached_property
    def targets(self) -> list[tuple[int, str]]:
        return [(n, target.path) for n, on_line in self.by_line.items() for target in on_line]

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(target.path for on_line in self.by_line.values() for target in on_line)

    @cached_property
    def folded(self) -> list[str]:
        """The path of each of `targets`."""
        return [target.folded for on_line in self.by_line.values() for target in on_line]

    def links_on(self, number: int) -> list[Link]:
        return [target.link.moved(self.offsets[number]) for target in self.by_line[number]]

    def spellings_of(self, folded: Collection[str]) -> set[str]:
        return {t.path for on_line in self.by_line.values() for t in on_line if t.folded in folded}

    def folded_apart_from(self, other: "Outline") -> set[str]:
        """The folded paths whose pointers may read otherwise there. Those of the rest do not."""
        both = (self.lines, other.lines), (self._prose, other._prose)
        head = min(_same_from_start(ours, theirs) for ours, theirs in both)
        tail = min(_same_from_start(a[head:][::-1], b[head:][::-1]) for a, b in both)
        # A hook may wrap into the lines that differ.
        start = max((number for number in self.by_line if number < head), default=0)
        return {
            target.folded
            for outline in (self, other)
            for number in range(start, len(outline.lines) - tail)
            for target in outline.by_line.get(number, ())
        }


# A save reads an index as it was reviewed, as it is and as it will be, each several times.
# Long ones are kept apart, so that no short one takes their place.
_recent_short: list[Outline] = []
_recent_long: list[Outline] = []


def outline_of(text: str, folder: str) -> Outline:
    if len(text) <= _WORTH_KEEPING:
        return Outline(text, folder)
    recent = _recent_long if len(text) > _LONG else _recent_short
    beside = [each for each in recent if each.folder == folder]
    same = next((each for each in beside if each.text == text), None)
    outline = same or Outline(text, folder, beside[-1] if beside else None)
    recent[:] = [*(each for each in recent if each is not outline), outline][-_MOST_KEPT:]
    return outline


def _targets_on(line: str, folder: str) -> tuple[Target, ...]:
    resolved = ((link, resolve_link(folder, link.target)) for link in file_links_in_prose(line))
    return tuple(Target(link, path, fold(path)) for link, path in resolved)


def _same_from_start(ours: list[str], theirs: list[str]) -> int:
    differing = compress(count(), map(ne, ours, theirs))
    return next(differing, min(len(ours), len(theirs)))
