"""Frontmatter, read and changed by line. Loading and dumping YAML would reformat it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from recollate import limits
from recollate.errors import Invalid
from recollate.files.lines import line_end, split_lines
from recollate.files.scalars import comment_after, read_scalar, write_scalar

# What is pasted from a terminal or a chat brings colour codes and code fences along.
COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}+m")
_TINT = f"(?:{COLOUR.pattern})*+"
_FENCE = re.compile(r"(?:`{3,}+|~{3,}+)[ \t]*+(\w*+)[ \t]*+")
_OPENING = re.compile(rf"\s*+(?<![^\r\n]){_TINT}---{_TINT}[ \t]*(?:\r\n|\n|\r)")
_CLOSING = re.compile(rf"(?<=[\r\n]){_TINT}(?:---|\.\.\.){_TINT}[ \t]*(?:\r\n|\n|\r|\Z)")
_ENTRY = re.compile(r"""([ \t]*+)(["']?)(\w[\w.-]*+)\2[ \t]*+:(?!//)(.*)""")
# Any other key that YAML accepts, such as `last updated`. Alone, it may as well be prose.
_ODD_ENTRY = re.compile(r"""([ \t]*+)(["']?)([\w$][^:#"']*+)\2:((?:[ \t].*)?)""")
_FLOW_VALUE = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|[^,{}]*+)"""
_NESTING_KEY = "metadata"
_FIRST_KEY = 1_000  # characters
_KEYWORDS = ("type", "kind", "pinned")  # their values are no prose, so ` #` starts a comment


class Entry(NamedTuple):
    key: str  # lower case
    nested: bool  # under `metadata:`
    first: int  # lines[first:last] hold it
    last: int
    lead: str  # all of its first line up to and including the colon
    written: str  # the rest of that line
    value: str
    comment: str  # after the value, with the space before it

    @property
    def indent(self) -> str:
        return self.lead[: -len(self.lead.lstrip())]

    @property
    def opens_map(self) -> bool:
        """Whether it is a `metadata:` whose keys stand on the lines below."""
        is_bare = self.written.strip()[:1] in ("", "#")
        return is_bare and self.key == _NESTING_KEY and not self.nested

    @property
    def holds_map(self) -> bool:
        """Whether it is a `metadata:` whose keys stand in braces."""
        return self.key == _NESTING_KEY and self.value.startswith("{")


@dataclass(frozen=True)
class Frontmatter:
    opening: str
    lines: tuple[str, ...]
    closing: str

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Read at first use, since many a reader wants only the body."""
        return _entries(*_bared(self.lines))

    @property
    def fences(self) -> Collection[int]:
        """The lines that put a code fence around keys."""
        return _bared(self.lines)[1].wrapping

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
            line, old = COLOUR.sub("", lines[number]), match[1].rstrip()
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
        written = write_scalar(value, entry.written) + entry.comment
        return f"{entry.lead} {written}{end}"

    def _new_lines(self, line: str, *, nest: bool) -> tuple[int, list[str]]:
        """Where a new entry goes, and its lines, indented like their neighbours."""
        top = self.entries[0].indent if self.entries else ""
        parent = self.find(_NESTING_KEY)
        if nest and parent is None:
            return len(self.lines), [f"{top}{_NESTING_KEY}:", f"{top}  {line}"]
        if nest and parent and parent.opens_map:
            sibling = next((e for e in self.entries if parent.first < e.first < parent.last), None)
            if sibling:  # words above it would pass for the rest of the new value
                above = self.lines[parent.first + 1 : sibling.first]
                has_words = not all(_is_filler(each, False) for each in above)
                return sibling.first if has_words else parent.first + 1, [sibling.indent + line]
            if parent.last == parent.first + 1:
                return parent.last, [f"{top}  {line}"]
        return len(self.lines), [top + line]

    def _find_inline(self, key: str) -> tuple[int, re.Match[str]] | None:
        parent = self.find(_NESTING_KEY)
        if parent is None or not parent.holds_map:
            return None
        pattern = rf"""[{{,]\s*+["']?{re.escape(key)}["']?\s*+:\s*+({_FLOW_VALUE})"""
        line = COLOUR.sub("", self.lines[parent.first]).rstrip()
        match = re.search(pattern, line, re.IGNORECASE)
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
        if not _ENTRY.match(COLOUR.sub("", block[:_FIRST_KEY])):
            return None
        cause = "is larger than 64 KiB" if closing else "has no closing --- line"
        raise BrokenFrontmatter(f"Its frontmatter {cause}, so it is read as plain text.")
    front = Frontmatter(opening[0], tuple(split_lines(block)), closing[0])
    return None if block.strip() and _is_prose(front) else front


def _is_prose(front: Frontmatter) -> bool:
    """As between two horizontal rules."""
    if _ENTRY.match(COLOUR.sub("", front.lines[0])):
        return False
    bare, _ = _bared(front.lines)
    first_word = next((n for n, line in enumerate(bare) if not _is_filler(line, False)), None)
    has_key = any(_ENTRY.match(entry.lead) for entry in front.entries)
    return not (has_key and front.entries[0].first == first_word)


def empty_frontmatter(end: str) -> Frontmatter:
    return Frontmatter(f"---{end}", (), f"---{end}")


class _Fences(NamedTuple):
    wrapping: Collection[int] = ()  # the marks around keys
    samples: Collection[int] = ()  # the lines of any other fenced code, which holds no key


def _bared(lines: tuple[str, ...]) -> tuple[list[str], _Fences]:
    """Without line ends, colours, and the fences around keys."""
    block, bare = "".join(lines), [line.rstrip("\r\n") for line in lines]
    if "\x1b" in block:
        bare = [COLOUR.sub("", line) for line in bare]
    fences = _fences(bare) if "```" in block or "~~~" in block else _Fences()
    for number in fences.wrapping:
        bare[number] = ""
    return bare, fences


def _fences(lines: list[str]) -> _Fences:
    marks = [(n, mark[1]) for n, line in enumerate(lines) if (mark := _FENCE.fullmatch(line))]
    top = next((n for n, line in enumerate(lines) if not _is_filler(line, False)), None)
    wrapping, samples = {n for n, _ in marks[:1] if n == top}, set[int]()
    for (first, language), (last, _) in zip(marks[::2], marks[1::2], strict=False):
        if first == top or language.lower() in ("yaml", "yml"):
            wrapping |= {first, last}
        else:
            samples.update(range(first, last))
    return _Fences(frozenset(wrapping), samples)


def _entries(bare: list[str], fences: _Fences) -> tuple[Entry, ...]:
    entries = _level(bare, range(len(bare)), fences, nested=False)
    for parent in tuple(entries):
        if parent.opens_map:
            entries += _level(bare, range(parent.first + 1, parent.last), fences, nested=True)
    return tuple(entries)


def _level(lines: list[str], span: range, fences: _Fences, *, nested: bool) -> list[Entry]:
    """The entries that are indented like the first. Any other line continues a value."""
    starts: list[tuple[int, re.Match[str]]] = []
    for number in span:
        match = _ENTRY.fullmatch(lines[number]) or _ODD_ENTRY.fullmatch(lines[number])
        if (
            match
            and number not in fences.samples
            and (not starts or _is_sibling(match[1], starts[0][1][1]))
        ):
            starts.append((number, match))
    entries = []
    for position, (first, match) in enumerate(starts, 1):
        last = starts[position][0] if position < len(starts) else span.stop
        if fences.wrapping:
            last = next((n for n in range(first, last) if n in fences.wrapping), last)
        in_block = match[4].strip().startswith(("|", ">"))
        while last > first + 1 and _is_filler(lines[last - 1], in_block):
            last -= 1
        key, written, lead = match[3].lower(), match[4], lines[first][: match.start(4)]
        comment = comment_after(written, is_keyword=key in _KEYWORDS) if "#" in written else ""
        said = written.rstrip().removesuffix(comment) if key in _KEYWORDS else written
        value = read_scalar(said, lines[first + 1 : last])
        entries.append(Entry(key, nested, first, last, lead, written, value, comment))
    return entries


def _is_sibling(indent: str, first_indent: str) -> bool:
    """A tab and two spaces may look alike, so an indent is deeper only if it adds to the first."""
    return indent == first_indent or not indent.startswith(first_indent)


def _is_filler(line: str, in_block: bool) -> bool:
    return not line.strip() or (line if in_block else line.lstrip()).startswith("#")
