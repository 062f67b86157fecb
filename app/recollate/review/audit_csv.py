"""The audit trail as CSV in which a spreadsheet finds no formula."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice

from recollate.files.visible import reveal
from recollate.review.audit import COLUMNS, Row

_BOM = "\ufeff"  # or Excel reads UTF-8 as the machine's code page
_ROWS_A_PIECE = 200
_FORMULA_STARTS = ("=", "+", "-", "@", "\u2212")
_BREAKS = {ord(each): f"⟨U+{ord(each):04X}⟩" for each in "\t\r\n"}
# Where a semicolon parts cells, as in much of Europe, a spreadsheet starts a new one there.
_CELL = re.compile(r"[^;]+")


def as_csv(rows: Iterable[Row]) -> Iterator[bytes]:
    lines = chain([COLUMNS], map(_cells, rows))
    yield _BOM.encode()
    while some := list(islice(lines, _ROWS_A_PIECE)):
        csv.writer(piece := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(some)
        yield piece.getvalue().encode()


def harmless(text: str) -> str:
    """One line, whose hidden characters are spelled out. An apostrophe makes a formula text."""
    return _CELL.sub(_as_text, reveal(text).translate(_BREAKS))


def _as_text(cell: re.Match[str]) -> str:
    start = "".join(unicodedata.normalize("NFKC", cell[0]).replace('"', "").split())
    return f"'{cell[0]}" if start.startswith(_FORMULA_STARTS) else cell[0]


def _cells(row: Row) -> list[str]:
    moment = datetime.fromtimestamp(row.time, UTC).isoformat(timespec="seconds")
    return [moment, *(harmless(str(getattr(row, name) or "")) for name in COLUMNS[1:])]
