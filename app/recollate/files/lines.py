r"""Lines as they are on disk, and as a browser shows and returns them.

A line ends at \n, \r\n or a lone \r. The other breaks of `str.splitlines` are ordinary text.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from recollate.files.align import align

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_OTHER_BREAKS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_UNREADABLE = re.compile(r"[\ud800-\udfff\ufffd]+")


def split_lines(text: str) -> list[str]:
    """The lines with their ends, so that joining them gives the text back."""
    is_plain = not any(map(text.__contains__, _OTHER_BREAKS))
    return text.splitlines(keepends=True) if is_plain else _LINE.findall(text)  # much the slower


def bare_lines(text: str) -> list[str]:
    """The lines without their ends."""
    lines = with_newlines(text).split("\n")
    return lines if lines[-1] else lines[:-1]


def line_end(text: str) -> str:
    r"""The commonest line end, or \n if there is none."""
    if "\r" not in text:
        return "\n"
    crlf = text.count("\r\n")
    counts = {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}
    return max(counts, key=counts.__getitem__)


def plain(text: str) -> str:
    r"""The text as a browser has it: every end is \n; NUL and undecodable bytes are U+FFFD."""
    return storable(with_newlines(text).replace("\0", "\ufffd"))


def storable(text: str) -> str:
    """With U+FFFD for each undecodable byte or half of a surrogate pair, which UTF-8 lacks."""
    if not text.isascii():
        try:
            text.encode("utf-8")  # several times faster than searching for surrogates
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text


def rewrite(original: str, wanted: str, end: str | None = None) -> str:
    """`wanted`, with each unchanged line exactly as it is in `original`.

    New lines end in `end`, by default the commonest end of `original`.
    """
    shown, wanted_shown = plain(original), plain(wanted)
    if shown == wanted_shown:
        return original
    end = end or line_end(original)
    old = split_lines(original)
    kept = dict(_unchanged(bare_lines(shown), bare_lines(wanted_shown)))
    lines: list[str] = []
    for number, bare in enumerate(bare_lines(wanted)):
        line = old[kept[number]] if number in kept else bare
        if not line.endswith(("\n", "\r")):
            line += end
        if line == "\n" and lines and lines[-1].endswith("\r"):
            # Side by side these two would read as one \r\n, so the newer one gives way.
            if number in kept and number - 1 not in kept:
                lines[-1] += "\n"
            else:
                line = "\r\n"
        lines.append(line)
    if lines and not wanted_shown.endswith("\n"):
        lines[-1] = lines[-1].rstrip("\r\n")
    return "".join(lines)


def with_bytes_of(original: str, wanted: str) -> str:
    """`wanted`, with the undecodable bytes that its changed lines show as U+FFFD put back.

    A run of them is known by its length and by the letters on either side.
    """
    if "\ufffd" not in wanted or not _SURROGATE.search(original):
        return wanted
    old, new = split_lines(original), split_lines(wanted)
    unchanged = set(old) & set(new)
    runs: defaultdict[tuple[str, int, str], deque[str]] = defaultdict(deque)
    for run in _UNREADABLE.finditer("".join(line for line in old if line not in unchanged)):
        runs[_setting_of(run)].append(run[0])

    def as_it_was(run: re.Match[str]) -> str:
        unused = runs[_setting_of(run)]
        earlier = unused.popleft() if unused else run[0]
        return run[0] if _SURROGATE.search(run[0]) else earlier

    return "".join(line if line in unchanged else _UNREADABLE.sub(as_it_was, line) for line in new)


def _setting_of(run: re.Match[str]) -> tuple[str, int, str]:
    text, (start, stop) = run.string, run.span()
    before, after = text[max(start - 1, 0) : start], text[stop : stop + 1]
    return before if before.isalnum() else "", stop - start, after if after.isalnum() else ""


def with_newlines(text: str) -> str:
    """As long as `plain` makes it, but with its undecodable bytes."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unchanged(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The new and the old position of every line that is in both."""
    for tag, i1, i2, j1, j2 in align(old, new):
        if tag == "equal":
            yield from zip(range(j1, j2), range(i1, i2), strict=True)
        elif tag == "replace":
            # A block too repetitive to align still holds unchanged lines.
            places: defaultdict[str, deque[int]] = defaultdict(deque)
            for i in range(i1, i2):
                places[old[i]].append(i)
            for j in range(j1, j2):
                if unused := places.get(new[j]):
                    yield j, unused.popleft()
