"""What a side-by-side diff shows: rows of old and new lines, with the changed words marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice, zip_longest

from recollate.files.align import align
from recollate.files.lines import bare_lines, plain
from recollate.files.words import LOOK_AHEAD, similar_pairs, tokens

# One diff compares at most this many characters word by word; later rows get no highlights.
MAX_HIGHLIGHTED_LENGTH = 1_000_000


@dataclass(frozen=True)
class Piece:
    text: str
    changed: bool


@dataclass(frozen=True)
class Side:
    """One line, without its end. Numbers start at 1."""

    number: int
    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Row:
    before: Side | None
    after: Side | None
    changed: bool


@dataclass(frozen=True)
class Diff:
    """`added` and `removed` count all lines, also those in rows that were left out."""

    hunks: list[list[Row]]
    added: int
    removed: int
    omitted_rows: int


@dataclass(frozen=True)
class _Block:
    """Positions of old and new lines that are all the same, or all changed."""

    old: range
    new: range
    changed: bool


def diff(before: str, after: str, context: int = 2, max_rows: int = 2000) -> Diff:
    """The changed lines, each with `context` lines around it. Line ends are not compared.

    `omitted_rows` counts the rows past `max_rows`, taking their lines as paired by position.
    """
    old, new = bare_lines(plain(before)), bare_lines(plain(after))
    builder = _RowBuilder(old, new, max_rows + LOOK_AHEAD)
    hunks = []
    room = max_rows
    added = removed = omitted = 0
    for blocks in _hunks(old, new, context):
        rows: list[Row] = []
        for block in blocks:
            shown = list(islice(builder.rows(block), room))
            room -= len(shown)
            rows += shown
            omitted += max(
                len(block.old) - sum(row.before is not None for row in shown),
                len(block.new) - sum(row.after is not None for row in shown),
            )
            if block.changed:
                removed += len(block.old)
                added += len(block.new)
        if rows:
            hunks.append(rows)
    return Diff(hunks, added, removed, omitted)


def _hunks(old: list[str], new: list[str], context: int) -> Iterator[list[_Block]]:
    opcodes = align(old, new)
    hunk: list[_Block] = []
    for position, (tag, i1, i2, j1, j2) in enumerate(opcodes):
        trailing = context if position > 0 else 0
        leading = context if position < len(opcodes) - 1 else 0
        if tag != "equal" or i2 - i1 <= trailing + leading:
            hunk.append(_Block(range(i1, i2), range(j1, j2), tag != "equal"))
            continue
        if hunk:
            yield [*hunk, _Block(range(i1, i1 + trailing), range(j1, j1 + trailing), False)]
        hunk = [_Block(range(i2 - leading, i2), range(j2 - leading, j2), False)]
    if any(block.changed for block in hunk):
        yield hunk


@dataclass
class _RowBuilder:
    old: list[str]
    new: list[str]
    most_paired: int  # lines of a block: those further down are never shown
    compared: int = 0

    def rows(self, block: _Block) -> Iterator[Row]:
        """Edited lines face each other; the lines between them share rows from the top."""
        i, j = block.old.start, block.new.start
        if block.changed:
            old = [self.old[at] for at in block.old[: self.most_paired]]
            new = [self.new[at] for at in block.new[: self.most_paired]]
            for x, y in similar_pairs(old, new):
                yield from self._whole(range(i, block.old[x]), range(j, block.new[y]), True)
                yield self._edited(block.old[x], block.new[y])
                i, j = block.old[x] + 1, block.new[y] + 1
        yield from self._whole(range(i, block.old.stop), range(j, block.new.stop), block.changed)

    def _whole(self, old: range, new: range, changed: bool) -> Iterator[Row]:
        for i, j in zip_longest(old, new):
            yield Row(_unmarked(self.old, i), _unmarked(self.new, j), changed)

    def _edited(self, i: int, j: int) -> Row:
        length = len(self.old[i]) + len(self.new[j])
        if self.compared + length > MAX_HIGHLIGHTED_LENGTH:
            return Row(_unmarked(self.old, i), _unmarked(self.new, j), True)
        self.compared += length
        old, new = tokens(self.old[i]), tokens(self.new[j])
        opcodes = align(old, new)
        before, after = [], []
        for position, (tag, i1, i2, j1, j2) in enumerate(opcodes):
            was, now = "".join(old[i1:i2]), "".join(new[j1:j2])
            # The space between two changed words joins them into one highlight.
            changed = tag != "equal" or (was.isspace() and 0 < position < len(opcodes) - 1)
            before.append(Piece(was, changed))
            after.append(Piece(now, changed))
        return Row(Side(i + 1, _joined(before)), Side(j + 1, _joined(after)), True)


def _unmarked(lines: list[str], position: int | None) -> Side | None:
    return None if position is None else Side(position + 1, (Piece(lines[position], False),))


def _joined(pieces: list[Piece]) -> tuple[Piece, ...]:
    runs = groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.changed)
    return tuple(Piece("".join(piece.text for piece in run), changed) for changed, run in runs)


def signed_lines(shown: Diff) -> list[str]:
    """As plain text."""
    lines = []
    for hunk in shown.hunks:
        lines.append(f"@@ line {next(s for s in (hunk[0].after, hunk[0].before) if s).number}")
        for row in hunk:
            lines += _signed("-" if row.changed else " ", row.before)
            lines += _signed("+", row.after if row.changed else None)
    if shown.omitted_rows:
        lines.append(f"@@ {shown.omitted_rows:,} more lines")
    return lines


def _signed(sign: str, side: Side | None) -> list[str]:
    return [sign + "".join(piece.text for piece in side.pieces)] if side else []
