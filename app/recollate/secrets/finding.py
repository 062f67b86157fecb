"""Where a secret lies in a text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

LINE_BREAK = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Finding:
    """One whole secret: `value` is `text[start:end]`, and `line` counts from 1."""

    kind: str
    line: int
    start: int
    end: int
    value: str = field(repr=False)


class Span(NamedTuple):
    """What a detector reports."""

    start: int
    end: int
    kind: str


def locate(text: str, spans: Iterable[Span]) -> list[Finding]:
    """Turn spans into sorted findings that do not overlap."""
    findings = []
    line, counted = 1, 0
    for start, end, kind in sorted(spans, key=lambda span: span.start):
        line += text.count("\n", counted, start) + text.count("\r", counted, start)
        line -= text.count("\r\n", counted, start + 1)
        counted = start
        findings.append(Finding(kind, line, start, end, text[start:end]))
    return combine(findings)


def combine(*groups: Iterable[Finding]) -> list[Finding]:
    """Sort findings of one text and join those that overlap, under the first one's kind."""
    return list(_joined(sorted(chain(*groups), key=lambda found: (found.start, -found.end))))


def _joined(ordered: list[Finding]) -> Iterator[Finding]:
    index = 0
    while index < len(ordered):
        first = ordered[index]
        end, pieces = first.end, [first.value]
        index += 1
        while index < len(ordered) and (other := ordered[index]).start < end:
            if other.end > end:
                pieces.append(other.value[end - other.start :])
                end = other.end
            index += 1
        yield first if end == first.end else replace(first, end=end, value="".join(pieces))
