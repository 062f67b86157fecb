"""The diff that a reviewer reads."""

from dataclasses import replace

from recollate.curate.guard import Guard
from recollate.files.diff import Diff, Row
from recollate.web.views.change import masked_diff

_FENCE = "---"


def review_diff(
    guard: Guard, old: bytes | None, new: bytes | None, name: str, most_rows: int
) -> Diff:
    """Of a new file, the rows that say nothing go: its fences, and the name that stands above."""
    shown = masked_diff(guard, old, new, most_rows)
    if old is not None or len(shown.hunks) != 1:
        return shown
    [rows] = shown.hunks
    lines = [_new_line(row) for row in rows]
    if lines[0] != _FENCE or _FENCE not in lines[1:]:
        return shown
    end = lines.index(_FENCE, 1)
    fields = [row for row in rows[1:end] if _new_line(row) != f"name: {name}"]
    body = rows[end + 2 :] if lines[end + 1 : end + 2] == [""] else rows[end + 1 :]
    return replace(shown, hunks=[part for part in (fields, body) if part] or [rows])


def _new_line(row: Row) -> str:
    return "".join(piece.text for piece in row.after.pieces) if row.after else ""
