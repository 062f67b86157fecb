"""A memory file as name, description, type and body, and edits that touch nothing else."""

import re
from dataclasses import dataclass
from functools import cached_property

from recollate.files.encoding import Encoding, decode
from recollate.files.frontmatter import (
    BrokenFrontmatter,
    Frontmatter,
    empty_frontmatter,
    parse_frontmatter,
)
from recollate.files.lines import line_end, plain, rewrite, with_bytes_of, with_newlines

_DESCRIPTION_KEYS = ("description", "abstract", "summary")
_HEADING = re.compile(r"\s*+#{1,6}[ \t]++([^\r\n]*[^\s])")
_LEADING_BLANK_LINES = re.compile(r"(?:[ \t]*+(?:\r\n|\n|\r))*+")


@dataclass(frozen=True)
class Fields:
    """What a person edits. None leaves a field as it is."""

    name: str | None = None
    description: str | None = None
    type: str | None = None
    text: str | None = None


class Document:
    def __init__(self, text: str, stem: str, encoding: Encoding = Encoding()) -> None:  # noqa: B008
        self.text = text
        self.stem = stem
        self.encoding = encoding
        self.note: str | None = None
        self.front: Frontmatter | None = None
        try:
            self.front = parse_frontmatter(text)
        except BrokenFrontmatter as broken:
            self.note = str(broken)
        self._head_end = len(self.front.text) if self.front else 0
        gap = _LEADING_BLANK_LINES.match(text, self._head_end)
        self._body_start = gap.end() if gap else self._head_end

    @classmethod
    def from_bytes(cls, data: bytes, stem: str) -> "Document":
        text, encoding = decode(data)
        return cls(text, stem, encoding)

    def to_bytes(self) -> bytes:
        return self.encoding.encode(self.text)

    def with_text(self, text: str) -> "Document":
        return Document(with_bytes_of(self.text, text), self.stem, self.encoding)

    def with_frontmatter(self, block: str) -> "Document":
        return self.with_text(block + self.text[self._head_end :])

    def value(self, key: str) -> str:
        written = self.front.get(key) if self.front else ""
        return written and one_line(written)

    @cached_property
    def name(self) -> str:
        heading = self._heading()
        return self.value(self.name_key) or (one_line(heading[1]) if heading else self.stem)

    @cached_property
    def description(self) -> str:
        return self.value(self._description_key)

    @property
    def name_key(self) -> str:
        return "title" if self.value("title") and not self.value("name") else "name"

    @property
    def _description_key(self) -> str:
        return next(filter(self.value, _DESCRIPTION_KEYS), _DESCRIPTION_KEYS[0])

    @cached_property
    def type(self) -> str:
        return self.value("type").lower()

    @cached_property
    def body(self) -> str:
        return plain(self.text[self._body_start :])

    @property
    def exact_body(self) -> str:
        """A span of `body` fits it. Edit this one to keep the undecodable bytes of a line."""
        return with_newlines(self.text[self._body_start :])

    @property
    def body_line(self) -> int:
        """The line of the file on which the body starts, from 1."""
        return plain(self.text[: self._body_start]).count("\n") + 1

    @property
    def fields(self) -> Fields:
        return Fields(self.name, self.description, self.type, self.body)

    def edited(self, wanted: Fields, *, nest_type: bool = False) -> "Document":
        """A name that comes from the file's own name is not written: the file moves instead."""
        edited = self
        if wanted.text is not None and plain(wanted.text) != self.body:
            edited = edited._with_body(wanted.text)
        if wanted.name is not None and one_line(wanted.name) != one_line(self.name):
            edited = edited._with_name(one_line(wanted.name))
        if wanted.description is not None and one_line(wanted.description) != self.description:
            edited = edited.with_value(self._description_key, one_line(wanted.description))
        if wanted.type is not None and one_line(wanted.type).lower() != self.type:
            edited = edited.with_value("type", one_line(wanted.type), nest_new=nest_type)
        return edited

    def with_value(self, key: str, value: str, *, nest_new: bool = False) -> "Document":
        end = line_end(self.text)
        front = self.front or empty_frontmatter(end)
        block = front.with_value(key, value, nest_new=nest_new)
        return self.with_frontmatter(block if self.front else block + end)

    def _with_body(self, body: str) -> "Document":
        end = line_end(self.text)
        head = self.text[: self._body_start]
        if head and not head.endswith(("\n", "\r")):
            head += end
        return self.with_text(head + rewrite(self.text[self._body_start :], body, end))

    def _with_name(self, name: str) -> "Document":
        heading = self._heading()
        if heading and not self.value(self.name_key):
            start, stop = heading.span(1)
            return self.with_text(self.text[:start] + name + self.text[stop:])
        if self.front:
            return self.with_value(self.name_key, name)
        return Document(self.text, name, self.encoding)

    def _heading(self) -> re.Match[str] | None:
        return _HEADING.match(self.text, self._body_start)


def one_line(text: str) -> str:
    """Names and descriptions are shown, edited and loaded as single lines."""
    return " ".join(filter(None, (line.strip() for line in plain(text).splitlines())))
