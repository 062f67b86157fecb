"""Links in Markdown: `[[name]]` between memories, and `[title](file.md)` to files."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from recollate.files.lines import plain
from recollate.files.prose import prose_only

_WIKI = re.compile(r"\[\[(?![\s:])([^\[\]\r\n\0]{1,200}+)(?<!\s)\]\](?!\()")
_FILE = re.compile(
    r"""(?<![!\\])\[(?P<title>(?:[^\[\]\\\r\n]|\\[^\r\n]
            |\[[^\[\]\r\n]{0,200}+\](?!\([^()\r\n]{1,1000}?\.md\b)  # of two links, the inner counts
        ){0,2000}+)\]
        \([ \t]*+<?(?P<target>(?:[^()<>\r\n\0]|(?<!\])\([^()\r\n]{0,200}+\)){1,1000}?\.md)
        (?:\#[^\s()<>]{0,200}+)?>?(?:[ \t]++["'][^\r\n)]{0,500}+)?[ \t]*+\)""",
    re.VERBOSE | re.IGNORECASE,
)
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:|//")
_SEPARATORS = re.compile(r"[\W_]+")
_TYPE_PREFIX = re.compile(r"^(?:user|feedback|project|reference)-(?=.)")
_UNSAFE_IN_TARGET = re.compile(r"[\s()<>%#:\[\]`]")


@dataclass(frozen=True, slots=True)
class Link:
    start: int
    end: int
    target: str
    target_span: tuple[int, int]
    title_span: tuple[int, int]  # empty when a [[link]] has no label

    def moved(self, by: int) -> "Link":
        target, title = ((a + by, b + by) for a, b in (self.target_span, self.title_span))
        return Link(self.start + by, self.end + by, self.target, target, title)


def wiki_links(text: str) -> list[Link]:
    if "[[" not in text:
        return []
    links = []
    for match in _WIKI.finditer(prose_only(text)):
        address, _, label = match[1].partition("|")
        target = address.partition("#")[0].rstrip("\\ ")
        if target:
            start, stop = match.span(1)
            spans = (start, start + len(target)), (stop - len(label), stop)
            links.append(Link(match.start(), match.end(), plain(target), *spans))
    return links


def file_links(text: str) -> list[Link]:
    """Links to Markdown files on this machine, with their targets percent-decoded."""
    return file_links_in_prose(prose_only(text)) if "](" in text else []


def file_links_in_prose(prose: str) -> list[Link]:
    """For what `prose_only` has left, or for some lines of that: no link spans two."""
    return [
        Link(
            *match.span(),
            plain(unquote(match["target"])),
            match.span("target"),
            match.span("title"),
        )
        for match in _FILE.finditer(prose)
        if not _URL.match(match["target"])
    ]


def quote_target(path: str) -> str:
    def percent(match: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in match[0].encode())

    return _UNSAFE_IN_TARGET.sub(percent, path)


def link_stem(target: str) -> str:
    """`notes/a.md` and `a` both name the file `a.md`."""
    return target.rpartition("/")[2][:-3] if target.lower().endswith(".md") else target


def loose_key(name: str) -> str:
    """What spellings of one name share: no case, no separators, no type prefix."""
    folded = unicodedata.normalize("NFC", link_stem(name)).casefold()
    return _TYPE_PREFIX.sub("", _SEPARATORS.sub("-", folded).strip("-")) or folded


def replace_spans(text: str, edits: Iterable[tuple[tuple[int, int], str]]) -> str:
    pieces, done = [], 0
    for (start, stop), replacement in sorted(edits):
        pieces += [text[done:start], replacement]
        done = stop
    return "".join(pieces) + text[done:]
