"""Frontmatter, read and changed by line. Loading and dumping YAML would reformat it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from recollate import limits
from recollate.errors import Invalid
from recollate.files.lines import line_end, split_lines
from recollate.files.scalars import comment_after, read_scalar, write_scalar

_OPENING = re.compile(r"\s*+(?<![^\r\n])---[ \t]*(?:\r\n|\n|\r)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)")
_ENTRY = re.compile(r"""([ \t]*+)(["']?)(\w[\w.-]*+)\2[ \t]*+:(?!//)(.*)""")
# Any other key that YAML accepts, such as `last updated`. Alone, it may as well be prose.
_ODD_ENTRY = re.compile(r"""([ \t]*+)(["']?)([\w$][^:#"']*+)\2:((?:[ \t].*)?)""")
_FLOW_VALUE = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|[^,{}]*+)"""
_NESTING_KEY = "metadata"


class Entry(NamedTuple):
    key: str  # lower case
    nested: bool  # under `metadata:`
    first: int  # lines[first:last] hold it
    last: int
    lead: str  # all of its first line up to and including the colon
    written: str  # the rest of that line
    value: str

    @property
    def indent(self) -> str:
        return self.lead[: -len(self.lead.lstrip())]

    @property
    def opens_map(self) -> bool:
        """Whether it is a `metadata:` whose keys stand on the lines below."""
        is_bare = self.written.strip()[:1] in ("", "#")
        return is_bare and self.key == _NESTING_KEY and not self.nested


@dataclass(frozen=True)
class Frontmatter:
    opening: str
    lines: tuple[str, ...]
    closing: str
    entries: tuple[Entry, ...]

    @property
    def text(self) -> str:
        return self.opening + "".join(self.lines) + self.closing

    def find(self, key: str) -> Entry | None:
        """Agents keep a key at the top or under `metadata:`. As in YAML, the last one wins."""
        return self._by_key.get(key)

    @cached_property
    def _by_key(self) -> dict[str, Entry]:
        ranked = sorted(self.entries, key=lambda e: (bool(e.value), not e.nested, e.first))
        return {entry.key: entry for entry in ranked}

    def get(self, key: str) -> str:
        if entry := self.find(key):
            return entry.value
        inline = self._find_inline(key)
        return read_scalar(inline[1][1]) if inline else ""

    def with_value(self, key: str, value: str, *, nest_new: bool = False) -> str:
        """The block's text with one value set and every other line as it was."""
        lines = list(self.lines)
        entry = self.find(key)
        # A key that stands twice is emptied in both places, or the other value would show.
        filled = [other for other in self.entries if other.key == key and other.value]
        inline = self._find_inline(key)
        if inline and not (entry and value):
            number, match = inline
            line, old = lines[number], match[1].rstrip()
            written = write_scalar(value, '""' if set(value) & set(",[]{}?:") else old)
            lines[number] = line[: match.start(1)] + written + line[match.start(1) + len(old) :]
        if entry:
            for each in sorted([entry] if value else filled, key=lambda e: -e.first):
                lines[each.first : each.last] = [self.line_with(each, value)]
        elif not inline:
            number, added = self._new_lines(f"{key}: {write_scalar(value)}", nest=nest_new)
            lines[number:number] = [line + line_end(self.opening) for line in added]
        return self.opening + "".join(lines) + self.closing

    def with_line(self, key: str, written: str) -> str:
        """The block's text with a key at the top level, on one line, and its value as `written`."""
        lines = list(self.lines)
        entry = next((e for e in self.entries[::-1] if e.key == key and not e.nested), None)
        end = line_end(lines[entry.last - 1] if entry else self.opening)
        first, last = (entry.first, entry.last) if entry else (len(lines), len(lines))
        lines[first:last] = [f"{key}: {written}{end}"]
        return self.opening + "".join(lines) + self.closing

    def line_with(self, entry: Entry, value: str) -> str:
        """One line to stand in place of all of `entry`'s."""
        end = line_end(self.lines[entry.last - 1])
        written = write_scalar(value, entry.written) + comment_after(entry.written)
        return f"{entry.lead} {written}{end}"

    def _new_lines(self, line: str, *, nest: bool) -> tuple[int, list[str]]:
        """Where a new entry goes, and its lines, indented like their neighbours."""
        top = self.entries[0].indent if self.entries else ""
        parent = self.find(_NESTING_KEY)
        if nest and parent is None:
            return len(self.lines), [f"{top}{_NESTING_KEY}:", f"{top}  {line}"]
        if nest and parent and parent.opens_map:
            sibling = next((e for e in self.entries if parent.first < e.first < parent.last), None)
            if sibling or parent.last == parent.first + 1:
                return parent.first + 1, [(sibling.indent if sibling else f"{top}  ") + line]
        return len(self.lines), [top + line]

    def _find_inline(self, key: str) -> tuple[int, re.Match[str]] | None:
        parent = self.find(_NESTING_KEY)
        if parent is None or not parent.value.startswith("{"):
            return None
        pattern = rf"""[{{,]\s*+["']?{re.escape(key)}["']?\s*+:\s*+({_FLOW_VALUE})"""
        match = re.search(pattern, self.lines[parent.first].rstrip(), re.IGNORECASE)
        return (parent.first, match) if match else None


class BrokenFrontmatter(Invalid):
    """The file starts like frontmatter, but has to be read as plain text."""


def parse_frontmatter(text: str) -> Frontmatter | None:
    opening = _OPENING.match(text)
    if opening is None:
        return None
    start = opening.end()
    closing = _CLOSING.search(text, start)
    block = text[start : closing.start() if closing else None]
    if closing is None or len(block) > limits.FRONTMATTER_CHARACTERS:
        if not _ENTRY.match(block):
            return None
        cause = "is larger than 64 KiB" if closing else "has no closing --- line"
        raise BrokenFrontmatter(f"Its frontmatter {cause}, so it is read as plain text.")
    lines = tuple(split_lines(block))
    entries = _entries(lines)
    first_word = next((n for n, line in enumerate(lines) if not _is_filler(line, False)), None)
    has_key = any(_ENTRY.match(entry.lead) for entry in entries)
    if block.strip() and not (has_key and entries[0].first == first_word):
        return None  # prose between two horizontal rules
    return Frontmatter(opening[0], lines, closing[0], entries)


def empty_frontmatter(end: str) -> Frontmatter:
    return Frontmatter(f"---{end}", (), f"---{end}", ())


def _entries(lines: tuple[str, ...]) -> tuple[Entry, ...]:
    bare = [line.rstrip("\r\n") for line in lines]
    entries = _level(bare, 0, len(bare), nested=False)
    for parent in tuple(entries):
        if parent.opens_map:
            entries += _level(bare, parent.first + 1, parent.last, nested=True)
    return tuple(entries)


def _level(lines: list[str], start: int, stop: int, *, nested: bool) -> list[Entry]:
    """The entries that are indented like the first. Any other line continues a value."""
    starts: list[tuple[int, re.Match[str]]] = []
    for number in range(start, stop):
        match = _ENTRY.fullmatch(lines[number]) or _ODD_ENTRY.fullmatch(lines[number])
        if match and (not starts or _is_sibling(match[1], starts[0][1][1])):
            starts.append((number, match))
    entries = []
    for position, (first, match) in enumerate(starts, 1):
        last = starts[position][0] if position < len(starts) else stop
        in_block = match[4].strip().startswith(("|", ">"))
        while last > first + 1 and _is_filler(lines[last - 1], in_block):
            last -= 1
        value = read_scalar(match[4], lines[first + 1 : last])
        lead = lines[first][: match.start(4)]
        entries.append(Entry(match[3].lower(), nested, first, last, lead, match[4], value))
    return entries


def _is_sibling(indent: str, first_indent: str) -> bool:
    """A tab and two spaces may look alike, so an indent is deeper only if it adds to the first."""
    return indent == first_indent or not indent.startswith(first_indent)


def _is_filler(line: str, in_block: bool) -> bool:
    return not line.strip() or (line if in_block else line.lstrip()).startswith("#")
