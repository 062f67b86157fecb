"""Tells Markdown prose from code and comments, in which a link is not a link."""

import re

from recollate.files.lines import split_lines

_FENCE = re.compile(r"[ \t>]*+(?:[-*+][ \t]++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_TICKS = re.compile(r"`+")
_NOT_LINE_END = re.compile(r"[^\r\n]")
FILLER = "\0"  # no text that is read holds it


def prose_only(text: str) -> str:
    """`text` at its own length, with fences, code spans and comments blanked by FILLER."""
    if "`" not in text and "~~~" not in text and "<!--" not in text:
        return text
    lines, fence = [], ""
    for line in split_lines(text):
        marker = _FENCE.match(line)
        hidden = bool(fence or marker)
        if marker and not fence:
            fence = marker[1]
        elif marker and marker[1].startswith(fence) and not marker[2].strip():
            fence = ""
        lines.append(_blank(line) if hidden else _without_code_spans(line))
    return _without_comments("".join(lines))


def _blank(text: str) -> str:
    return _NOT_LINE_END.sub(FILLER, text)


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


def _without_comments(text: str) -> str:
    pieces, done = [], 0
    while (start := text.find("<!--", done)) >= 0 and (stop := text.find("-->", start)) >= 0:
        pieces += [text[done:start], _blank(text[start : stop + 3])]
        done = stop + 3
    return "".join(pieces) + text[done:]
