"""Secrets in a Markdown table, under a column heading such as "Password"."""

import re
from collections.abc import Iterator

from recollate.secrets.finding import Span
from recollate.secrets.quoting import read_value
from recollate.secrets.values import is_key, is_password

_HEADING = re.compile(
    r"\|[ *`]*+(?:[a-z]{1,12} )?(?:(?P<password>password)|secret|token|api[ _]key)[ *`]*+(?=\|)"
)
_RULE = re.compile(r"[\r\n][ \t]*+\|[ :]*+-[ :|-]*+")
_ROW = re.compile(r"(?:\r\n?|\n)[ \t]*+(\|[^\r\n]*+)")
_CELL = re.compile(r"\|[ \t]*+((?:[^|\\]|\\.?)*+)")
_LONGEST_HEADER = 1000


def find_in_tables(text: str, lowered: str) -> Iterator[Span]:
    if "|" not in text:
        return
    end = 0
    while rule := _RULE.search(text, end):
        header = lowered[max(end, rule.start() - _LONGEST_HEADER) : rule.start()].rstrip("\r")
        header = header[max(header.rfind("\n"), header.rfind("\r")) + 1 :]
        columns = {
            header.count("|", 0, heading.start()): "Password" if heading["password"] else "Secret"
            for heading in _HEADING.finditer(header)
        }
        end = rule.end()
        while columns and (row := _ROW.match(text, end)):
            end = row.end()
            for column, cell in enumerate(_CELL.finditer(text, *row.span(1))):
                if column in columns:
                    yield from _find_in_cell(text, cell, columns[column])


def _find_in_cell(text: str, cell: re.Match[str], kind: str) -> Iterator[Span]:
    value = read_value(text, cell.start(1), longest=len(cell[1]))
    if not value:
        return
    content = text[value.start : value.end]
    is_one = is_password(content, literal=value.quoted) if kind == "Password" else is_key(content)
    if is_one:
        yield Span(value.start, value.end, kind)
