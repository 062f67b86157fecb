"""An index file's pointers. Each edit changes one pointer and leaves every other byte."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from recollate.files.document import Document, one_line
from recollate.files.lines import line_end, plain, split_lines
from recollate.files.links import Link, file_links, quote_target, replace_spans
from recollate.files.outline import Outline, outline_of
from recollate.files.paths import relative_link
from recollate.files.phrases import Span
from recollate.files.prose import holds_any, prose_only, unclosed_fence

LIST_ITEM = re.compile(r"[ \t>]*+(?:[-*+•]|\d{1,9}[.)])[ \t]")
_EMPHASIS_END = re.compile(r"[*_]{0,3}")
_HOOK_LEAD = re.compile(r"\s*+(?:[—–―→:：]++|--?>?(?=\s))\s*+")
_NEXT_CELL = re.compile(r"[ \t]*+\| ?((?:[^|\\]|\\.)*+)")
_SEPARATOR = r"(?:[ \t]*+[/,;|·•&+][ \t]*+|[ \t]++(?:and|or)[ \t]++|[ \t]++)"
_SEPARATOR_AFTER = re.compile(_SEPARATOR)
_SEPARATOR_BEFORE = re.compile(_SEPARATOR + r"\Z")
_ESCAPED = re.compile(r"\\([\[\]\\])")
_PREAMBLE = re.compile(r"\s*+\Z|#(?!#)")
_PAIRING_MARK = re.compile(r"[`()\[\]]|-->")
_NEARBY = 1_000  # characters; a line can have millions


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
    def outline(self) -> Outline:
        return outline_of(self.text, self.folder)

    @cached_property
    def lines(self) -> list[str]:
        return self.outline.lines

    @cached_property
    def _offsets(self) -> list[int]:
        return self.outline.offsets

    @property
    def targets(self) -> Sequence[tuple[int, str]]:
        """Each pointer's first line and path, in a fraction of the time that `pointers` takes."""
        return self.outline.targets

    @cached_property
    def by_line(self) -> dict[int, list[Pointer]]:
        return {number: self.pointers_on(number) for number in self.outline.by_line}

    @cached_property
    def pointers(self) -> list[Pointer]:
        return [pointer for on_line in self.by_line.values() for pointer in on_line]

    def find(self, paths: Collection[str]) -> list[Pointer]:
        return [p for on_line in self._lines_with(paths) for p in on_line if p.path in paths]

    def pointers_on(self, number: int) -> list[Pointer]:
        links = self.outline.links_on(number)
        return [self._pointer(number, links, at) for at in range(len(links))]

    def other_lines(self, start: int) -> Iterator[str]:
        """Those from `start` on that belong to no pointer."""
        is_taken = False
        for number, line in enumerate(self.lines):
            if on_line := self.outline.by_line.get(number):
                is_taken = len(on_line) == 1 and bool(LIST_ITEM.match(line))
            else:
                is_taken = is_taken and self._continues_item(number)
                if not is_taken and number >= start:
                    yield line

    def text_of(self, pointer: Pointer) -> str:
        """The pointer as lines of its own, without the last line end."""
        if pointer.owns_lines:
            return "".join(self.lines[pointer.first : pointer.last]).rstrip("\r\n")
        link = self.text[pointer.link.start : pointer.link.end]
        return f"- {link} — {pointer.hook}" if pointer.hook else f"- {link}"

    def without(self, paths: Collection[str]) -> "Index":
        index = self
        # A line's only remaining pointer may take the line with it, in a second round.
        while spans := [
            span for each in index._lines_with(paths) for span in index._removals(each, paths)
        ]:
            index = index._edited([(span, "") for span in spans])
        return index._ending_like(self)

    def inserted(self, number: int, text: str) -> "Index":
        """With `text` as new lines above line `number`, counted from 0."""
        end = line_end(self.text)
        text = end.join(line.rstrip("\r\n") for line in split_lines(text))
        offset = len(self.text) if number == len(self.lines) else self._offsets[number]
        text = self._closing_no_comment(offset, text)
        unended = offset == len(self.text) and self.text and self.text[-1] not in "\r\n"
        return self._edited([((offset, offset), end + text if unended else text + end)])

    def appended(self, text: str) -> "Index":
        has_fences = holds_any(self.text, "```", "~~~")
        if has_fences and (number := unclosed_fence(self.lines)) is not None:
            # Below it, a link is no pointer.
            return self.inserted(number, text)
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
        front = Document(self.text, "").front
        number = len(split_lines(front.text)) if front else 0
        while number < len(self.lines) and _PREAMBLE.match(self.lines[number]):
            if number in self.outline.by_line:
                break
            number += 1
        return number

    def retargeted(self, paths: Collection[str], new_path: str) -> "Index":
        target = quote_target(relative_link(self.folder, new_path))
        edits = []
        for pointer in self.find(paths):
            lead = "./" if pointer.link.target.startswith("./") else ""
            edits.append((pointer.link.target_span, lead + target))
        return self._edited(edits)

    def retitled(self, pointers: Collection[Pointer], title: str) -> "Index":
        return self._edited(
            [self._fitted(p, p.link.title_span, escape_title(title)) for p in pointers]
        )

    def with_hook(self, pointer: Pointer, hook: str) -> "Index":
        start, stop = pointer.hook_span
        if self._is_table_row(pointer):
            hook = as_hook(hook).replace("|", "\\|")
            lead = " | " if start == pointer.link.end and hook else ""
            return self._edited([self._fitted(pointer, (start, stop), lead + hook)])
        link_end = self._end_of(pointer.link)
        if not hook:
            return self._edited([((link_end, stop), "")]) if pointer.hook else self
        if not pointer.hook:
            return self._edited([self._fitted(pointer, (link_end, stop), f" — {as_hook(hook)}")])
        return self._edited([self._fitted(pointer, (start, stop), as_hook(hook))])

    def _fitted(self, pointer: Pointer, span: Span, words: str) -> tuple[Span, str]:
        """A mark in `words` could pair with a lone one on the line, and hide or make a link."""
        start, stop = span
        if _PAIRING_MARK.search(words):
            before = self.text[max(self._offsets[pointer.first], start - _NEARBY) : start]
            after = self.text[stop : min(self._offsets[pointer.last], stop + _NEARBY)]
            then, now = (file_links(before + x + after) for x in (self.text[start:stop], words))
            if [link.target for link in then] != [link.target for link in now]:
                words = _PAIRING_MARK.sub("'", words)
        return span, self._closing_no_comment(start, words)

    def _closing_no_comment(self, offset: int, words: str) -> str:
        """One that was left open above would swallow every pointer in between."""
        if "-->" not in words:
            return words
        is_open = self.text.rfind("<!--", 0, offset) > self.text.rfind("-->", 0, offset)
        return words.replace("-->", "-- >") if is_open else words

    def _edited(self, edits: list[tuple[tuple[int, int], str]]) -> "Index":
        return Index(replace_spans(self.text, edits), self.folder)

    def _ending_like(self, other: "Index") -> "Index":
        if other.text.endswith(("\n", "\r")) or not self.text.endswith(("\n", "\r")):
            return self
        text = self.text.removesuffix("\n").removesuffix("\r")
        # A blank last line is nothing but its end.
        return self if text.endswith(("\n", "\r")) else Index(text, self.folder)

    def _lines_with(self, paths: Collection[str]) -> Iterator[list[Pointer]]:
        numbers = dict.fromkeys(number for number, path in self.targets if path in paths)
        return map(self.pointers_on, numbers)

    def _pointer(self, number: int, on_line: list[Link], at: int) -> Pointer:
        link, line, last = on_line[at], self.lines[number], number + 1
        owns_lines = is_item = is_row = False
        if len(on_line) == 1:
            is_item, is_row = bool(LIST_ITEM.match(line)), line.lstrip().startswith("|")
            starts_line = not line[: link.start - self._offsets[number]].strip("*_ \t#>")
            owns_lines = is_item or is_row or starts_line
        while is_item and last not in self.outline.by_line and self._continues_item(last):
            last += 1
        if at + 1 < len(on_line):
            start, hook = self._hook(link, self._start_of(on_line[at + 1]), is_row)
            hook = hook.rstrip(" \t/,;|·•")
        else:
            stop = self._offsets[last - 1] + len(self.lines[last - 1].rstrip())
            start, hook = self._hook(link, stop, is_row)
        title = one_line(_ESCAPED.sub(lambda match: match[1], self.text[slice(*link.title_span)]))
        path = self.outline.by_line[number][at].path
        span = (start, start + len(hook))
        shown = " ".join(plain(hook).split())
        return Pointer(path, title, shown, number, last, link, span, owns_lines)

    def _hook(self, link: Link, stop: int, is_row: bool) -> tuple[int, str]:
        """Where the hook starts, and the hook as written."""
        link_end = self._end_of(link)
        if is_row:
            cell = _NEXT_CELL.match(self.text, link_end, stop)
            return (cell.start(1), cell[1].rstrip()) if cell else (link.end, "")
        lead = _HOOK_LEAD.match(self.text, link_end, stop)
        return (lead.end(), self.text[lead.end() : stop]) if lead else (link_end, "")

    def _end_of(self, link: Link) -> int:
        """Past the marks that close a bold or italic link."""
        marks = _EMPHASIS_END.match(self.text, link.end)
        return marks.end() if marks else link.end

    def _start_of(self, link: Link) -> int:
        marks = self.text[link.end : self._end_of(link)]
        is_opened = self.text.endswith(marks[::-1], 0, link.start)
        return link.start - len(marks) if is_opened else link.start

    def _is_table_row(self, pointer: Pointer) -> bool:
        return pointer.owns_lines and self.lines[pointer.first].lstrip().startswith("|")

    def _continues_item(self, number: int) -> bool:
        line = self.lines[number] if number < len(self.lines) else ""
        return bool(line.strip()) and line[0] in " \t" and not LIST_ITEM.match(line)

    def _removals(
        self, on_line: list[Pointer], paths: Collection[str]
    ) -> Iterator[tuple[int, int]]:
        """Each pointer goes with the separator on the side where another pointer stays."""
        staying = [at for at, pointer in enumerate(on_line) if pointer.path not in paths]
        if not staying and len(on_line) > 1:
            staying = [0]  # until the next round
        last_staying = staying[-1] if staying else -1
        for at, pointer in enumerate(on_line):
            if pointer.path not in paths or at == last_staying:
                continue
            start, stop = self._start_of(pointer.link), pointer.hook_span[1]
            if pointer.owns_lines:
                yield self._offsets[pointer.first], self._offsets[pointer.last]
            elif at < last_staying:
                after = _SEPARATOR_AFTER.match(self.text, stop)
                yield start, after.end() if after else stop
            else:
                nearby = max(self._offsets[pointer.first], start - 16)
                before = _SEPARATOR_BEFORE.search(self.text, nearby, start)
                yield before.start() if before else start, stop


def pointer_line(folder: str, path: str, title: str, hook: str) -> str:
    link = f"[{escape_title(title)}]({quote_target(relative_link(folder, path))})"
    return f"- {link} — {as_hook(hook)}" if hook else f"- {link}"


def escape_title(title: str) -> str:
    """A lone backtick or comment mark could pair with one in the hook and hide the link."""
    title = one_line(title).replace("<!--", "<! --")
    if "`" in prose_only(f"[{title}]"):
        title = title.replace("`", "'")
    return re.sub(r"([\[\]\\])", r"\\\1", title)


def as_hook(text: str) -> str:
    """A link in a hook would be a second pointer, and a comment would swallow the next."""
    text = "— " + one_line(text).replace("<!--", "<! --")  # as it will stand: never a fence
    while links := file_links(text):
        titles = [((link.start, link.end), text[slice(*link.title_span)]) for link in links]
        text = replace_spans(text, titles)
    return text.removeprefix("— ")
