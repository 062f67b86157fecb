"""Show or rewrite a text without its secrets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

from recollate.secrets.finding import LINE_BREAK, Finding, combine

MASK = "•" * 8
REDACTED = "[redacted]"

_CONTEXT = 76
_LINE_CONTENT = re.compile(r"[^\r\n]+")


def mask(text: str, findings: Sequence[Finding]) -> str:
    """Hide each secret's characters and length, keeping line numbers as they are."""
    return _substitute(text, findings, lambda secret: _LINE_CONTENT.sub(MASK, secret))


def redact(text: str, findings: Sequence[Finding]) -> str:
    """Replace each secret with "[redacted]"."""
    return _substitute(text, findings, lambda _: REDACTED)


def excerpt(text: str, finding: Finding, findings: Sequence[Finding]) -> str:
    """The finding's line, masked and cut to about 160 characters around it.

    `findings` must be sorted and must not overlap, as `scan` and `combine` return them.
    """
    start = max(0, finding.start - _CONTEXT)
    end = min(len(text), finding.end + _CONTEXT)
    opening = "…" if start > 0 else ""
    closing = "…" if end < len(text) else ""
    for line_break in LINE_BREAK.finditer(text, max(0, start - 1), finding.start):
        start, opening = line_break.end(), ""
    if next_break := LINE_BREAK.search(text, finding.start, end + 1):
        end, closing = next_break.start(), ""

    first = bisect_right(findings, start, key=lambda found: found.end)
    last = bisect_left(findings, end, key=lambda found: found.start)
    visible = [
        replace(found, start=max(found.start, start) - start, end=min(found.end, end) - start)
        for found in (finding, *findings[first:last])
    ]
    return opening + mask(text[start:end], visible).strip() + closing


def _substitute(text: str, findings: Sequence[Finding], cover: Callable[[str], str]) -> str:
    pieces: list[str] = []
    position = 0
    for finding in combine(findings):
        pieces += text[position : finding.start], cover(text[finding.start : finding.end])
        position = finding.end
    return "".join([*pieces, text[position:]])
