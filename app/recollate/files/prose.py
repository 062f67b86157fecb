"""Tells Markdown prose from code and comments, in which a link is not a link."""

import re
from collections.abc import Sequence

from recollate.files.lines import split_lines

_FENCE = re.compile(r"[ \t>]*+(?:[-*+][ \t]++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_TICKS = re.compile(r"`+")
_IN_LINE = re.compile(r"[^\r\n]+")
# Only a comment that starts its line may run on to another.
_COMMENT = re.compile(r"(?<![^\r\n])[ \t]*+<!--(?s:.*?)(?:-->|\Z)|<!--[^\r\n]*?(?:-->|(?![^\r\n]))")
FILLER = "\0"  # no text that is read holds it


def holds_any(text: str, *marks: str) -> bool:
    """In a long text, one character is found many times faster than several."""
    return any(mark[0] in text and mark in text for mark in marks)


def prose_only(text: str) -> str:
    """`text` at its own length, with fences, code spans and comments blanked by FILLER."""
    if not holds_any(text, "`", "~~~", "<!--"):
        return text
    lines, fence = [], ""
    for line in split_lines(text):
        marker = _FENCE.match(line)
        hidden = bool(fence or marker)
        if marker:
            fence = _fence_after(marker, fence)
        lines.append(_blank(line) if hidden else _without_code_spans(line))
    prose = "".join(lines)
    return _COMMENT.sub(_blank_if_closed, prose) if "<!--" in prose else prose


def unclosed_fence(lines: Sequence[str]) -> int | None:
    """The line that opens a fence which never closes, from 0."""
    fence, opening = "", 0
    for number, line in enumerate(lines):
        if ("```" in line or "~~~" in line) and (marker := _FENCE.match(line)):
            opening = opening if fence else number
            fence = _fence_after(marker, fence)
    return opening if fence else None


def _fence_after(marker: re.Match[str], fence: str) -> str:
    if not fence:
        return marker[1]
    return "" if marker[1].startswith(fence) and not marker[2].strip() else fence


def _blank(text: str) -> str:
    return _IN_LINE.sub(lambda match: FILLER * len(match[0]), text)


def _without_code_spans(line: str) -> str:
    if "`" not in line:
        return line
    runs = [match.span() for match in _TICKS.finditer(line)]
    # A span ends at the next run of the same length.
    closers: dict[int, int] = {}
    latest: dict[int, int] = {}
    for start, stop in reversed(runs):
        if stop - start in latest:
            closers[start] = latest[stop - start]
        latest[stop - start] = stop
    pieces, done = [], 0
    for start, _ in runs:
        if start >= done and start in closers:
            pieces += [line[done:start], FILLER * (closers[start] - start)]
            done = closers[start]
    return "".join(pieces) + line[done:]


def _blank_if_closed(comment: re.Match[str]) -> str:
    """An open comment is matched too, so that the search does not start again inside it."""
    return _blank(comment[0]) if comment[0].endswith("-->") else comment[0]
