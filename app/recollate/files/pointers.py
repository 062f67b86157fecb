"""An index file's pointers. Each edit changes one pointer and leaves every other byte."""

import re
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from recollate.files.document import Document
from recollate.files.lines import line_end, split_lines
from recollate.files.links import Link, file_links, quote_target, replace_spans
from recollate.files.paths import relative_link, resolve_link

LIST_ITEM = re.compile(r"[ \t>]*+(?:[-*+•]|\d{1,9}[.)])[ \t]")
_HOOK_LEAD = re.compile(r"[*_]{0,2}[ \t]*+(?:[—–:]|--?(?=\s))[ \t]*+")
_SEPARATOR = r"(?:[ \t]*+[/,;|·•&+][ \t]*+|[ \t]++(?:and|or)[ \t]++|[ \t]++)"
_SEPARATOR_AFTER = re.compile(_SEPARATOR)
_SEPARATOR_BEFORE = re.compile(_SEPARATOR + r"\Z")
_PREAMBLE = re.compile(r"\s*+\Z|#(?!#)")


@dataclass(frozen=True)
class Pointer:
    path: str  # absolute
    title: str
    hook: str
    first: int  # lines[first:last] hold it; a hook may wrap
    last: int
    link: Link
    hook_span: tuple[int, int]
    owns_lines: bool  # false in prose, and on a line with other pointers


class Index:
    """The text of an index file that lies in `folder`. Edits return a new Index."""

    def __init__(self, text: str, folder: str) -> None:
        self.text = text
        self.folder = folder

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    @cached_property
    def by_line(self) -> dict[int, list[Pointer]]:
        links: dict[int, list[Link]] = {}
        for link in file_links(self.text):
            links.setdefault(bisect_right(self._offsets, link.start) - 1, []).append(link)
        return {
            number: [self._pointer(number, on_line, at, links) for at in range(len(on_line))]
            for number, on_line in links.items()
        }

    @cached_property
    def pointers(self) -> list[Pointer]:
        return [pointer for on_line in self.by_line.values() for pointer in on_line]

    def find(self, paths: Collection[str]) -> list[Pointer]:
        return [pointer for pointer in self.pointers if pointer.path in paths]

    def text_of(self, pointer: Pointer) -> str:
        """The pointer as lines of its own, without the last line end."""
        if pointer.owns_lines:
            return "".join(self.lines[pointer.first : pointer.last]).rstrip("\r\n")
        link = self.text[pointer.link.start : pointer.link.end]
        return f"- {link} — {pointer.hook}" if pointer.hook else f"- {link}"

    def without(self, paths: Collection[str]) -> "Index":
        index = self
        while found := index.find(paths):
            # One a line in each round: a line's last pointer takes the line with it.
            last_on_line = {pointer.first: pointer for pointer in found}
            edits = [(index._removal(pointer), "") for pointer in last_on_line.values()]
            index = index._edited(edits)
        return index._ending_like(self)

    def inserted(self, number: int, text: str) -> "Index":
        """With `text` as new lines above line `number`, counted from 0."""
        end = line_end(self.text)
        text = end.join(line.rstrip("\r\n") for line in split_lines(text))
        offset = self._offsets[number]
        unended = offset == len(self.text) and self.text and self.text[-1] not in "\r\n"
        return self._edited([((offset, offset), end + text if unended else text + end)])

    def appended(self, text: str) -> "Index":
        number = len(self.lines)
        while number and not self.lines[number - 1].strip():
            number -= 1
        if number and number < len(self.lines) and self.lines[number - 1].startswith("#"):
            number += 1
        return self.inserted(number, text)

    def with_line(self, number: int, text: str) -> "Index":
        start = self._offsets[number]
        stop = start + len(self.lines[number].rstrip("\r\n"))
        return self._edited([((start, stop), text.rstrip("\r\n"))])

    def top_line(self) -> int:
        """The first line below the frontmatter and the title."""
        number = Document(self.text, "").body_line - 1
        while number < len(self.lines) and _PREAMBLE.match(self.lines[number]):
            if number in self.by_line:
                break
            number += 1
        return min(number, len(self.lines))

    def retargeted(self, paths: Collection[str], new_path: str) -> "Index":
        target = quote_target(relative_link(self.folder, new_path))
        return self._edited(
            [
                (pointer.link.target_span, "./" * pointer.link.target.startswith("./") + target)
                for pointer in self.find(paths)
            ]
        )

    def retitled(self, pointers: Collection[Pointer], title: str) -> "Index":
        return self._edited([(p.link.title_span, _escape_title(title)) for p in pointers])

    def with_hook(self, pointer: Pointer, hook: str) -> "Index":
        start, stop = pointer.hook_span
        if not hook:
            return self._edited([((pointer.link.end, stop), "")]) if pointer.hook else self
        lead = " — " if start == pointer.link.end else ""
        return self._edited([((start, stop), lead + _as_hook(hook))])

    def _edited(self, edits: list[tuple[tuple[int, int], str]]) -> "Index":
        return Index(replace_spans(self.text, edits), self.folder)

    def _ending_like(self, other: "Index") -> "Index":
        if other.text.endswith(("\n", "\r")) or not self.text.endswith(("\n", "\r")):
            return self
        return Index(self.text.removesuffix("\n").removesuffix("\r"), self.folder)

    def _pointer(
        self, number: int, on_line: list[Link], at: int, links: Collection[int]
    ) -> Pointer:
        link, line, last = on_line[at], self.lines[number], number + 1
        is_item = bool(LIST_ITEM.match(line))
        starts_line = not line[: link.start - self._offsets[number]].strip("*_ \t#>")
        owns_lines = len(on_line) == 1 and (is_item or starts_line or line.lstrip()[0] == "|")
        while owns_lines and is_item and last not in links and self._continues_item(last):
            last += 1
        if at + 1 < len(on_line):
            stop = on_line[at + 1].start
        else:
            stop = self._offsets[last - 1] + len(self.lines[last - 1].rstrip())
        lead = _HOOK_LEAD.match(self.text, link.end, stop)
        start = lead.end() if lead else link.end
        hook = self.text[start:stop] if lead else ""
        if at + 1 < len(on_line):
            hook = hook.rstrip(" \t/,;|·•")
        title = re.sub(r"\\([\[\]\\])", r"\1", self.text[slice(*link.title_span)])
        path = resolve_link(self.folder, link.target)
        span = (start, start + len(hook))
        return Pointer(path, title, " ".join(hook.split()), number, last, link, span, owns_lines)

    def _continues_item(self, number: int) -> bool:
        line = self.lines[number] if number < len(self.lines) else ""
        return bool(line.strip()) and line[0] in " \t" and not LIST_ITEM.match(line)

    def _removal(self, pointer: Pointer) -> tuple[int, int]:
        if pointer.owns_lines:
            return self._offsets[pointer.first], self._offsets[pointer.last]
        start, stop = pointer.link.start, pointer.hook_span[1]
        if pointer is not self.by_line[pointer.first][-1]:
            after = _SEPARATOR_AFTER.match(self.text, stop)
            return start, after.end() if after else stop
        nearby = max(self._offsets[pointer.first], start - 16)
        before = _SEPARATOR_BEFORE.search(self.text, nearby, start)
        return before.start() if before else start, stop


def pointer_line(folder: str, path: str, title: str, hook: str) -> str:
    link = f"[{_escape_title(title)}]({quote_target(relative_link(folder, path))})"
    return f"- {link} — {_as_hook(hook)}" if hook else f"- {link}"


def _escape_title(title: str) -> str:
    """A lone backtick or comment mark could pair with one in the hook and hide the link."""
    title = title if title.count("`") % 2 == 0 else title.replace("`", "'")
    return re.sub(r"([\[\]\\])", r"\\\1", title).replace("<!--", "<! --")


def _as_hook(text: str) -> str:
    """A link in a hook would be a second pointer, and a comment would swallow the next."""
    titles = [((link.start, link.end), text[slice(*link.title_span)]) for link in file_links(text)]
    return replace_spans(text, titles).replace("<!--", "<! --")
