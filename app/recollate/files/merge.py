"""Three-way merge of text, by line and then by word.

Written by hand on `align`, because the merge3 package is GPL and this project is MIT.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from recollate.files.align import align
from recollate.files.lines import bare_lines, plain, rewrite
from recollate.files.words import is_word, similar_pairs, tokens

# Two changes to one line merge only with this many untouched words between them.
MIN_WORDS_APART = 3
# One merge compares at most this many characters word by word; later clashes are conflicts.
MAX_WORD_MERGE_LENGTH = 300_000
# A side that replaced more lines than this is merged in whole blocks.
MAX_PAIRED_LINES = 10_000
# The same insertion is recognised on both sides across this many repeated lines.
MAX_ECHO_DISTANCE = 3


@dataclass(frozen=True)
class Merged:
    text: str
    conflicts: int


@dataclass(frozen=True)
class _Edit:
    """One side puts `items`, which are lines or tokens, in place of base[start:stop]."""

    start: int
    stop: int
    items: list[str]
    ours: bool


def merge(
    base: str, ours: str, theirs: str, labels: tuple[str, str] = ("yours", "on disk")
) -> Merged:
    """Both sides' changes to `base`, in the line ends of `theirs`."""
    if plain(ours) in (plain(base), plain(theirs)):
        return Merged(theirs, 0)
    if plain(theirs) == plain(base):
        return Merged(rewrite(theirs, ours), 0)
    old = bare_lines(plain(base))
    edits = [*_line_edits(old, ours, ours=True), *_line_edits(old, theirs, ours=False)]
    lines: list[str] = []
    done = conflicts = word_merged = 0
    ends_in_marker = False
    for group in _overlapping(_without_echoes(old, edits)):
        start, stop = group[0].start, max(edit.stop for edit in group)
        our_lines = _apply(old, start, stop, [edit for edit in group if edit.ours])
        their_lines = _apply(old, start, stop, [edit for edit in group if not edit.ours])
        settled = group[0].items if len(group) == 1 else None
        if settled is None:
            settled = _merge_lines(stop - start, our_lines, their_lines)
        if settled is None and stop - start == len(our_lines) == len(their_lines) == 1:
            word_merged += len(old[start]) + len(our_lines[0]) + len(their_lines[0])
            if word_merged <= MAX_WORD_MERGE_LENGTH:
                settled = _merge_words(old[start], our_lines[0], their_lines[0])
        ends_in_marker = settled is None and stop == len(old)
        if settled is None:
            conflicts += 1
            opening, closing = f"<<<<<<< {labels[0]}", f">>>>>>> {labels[1]}"
            settled = [opening, *our_lines, "=======", *their_lines, closing]
        lines += old[done:start] + settled
        done = stop
    lines += old[done:]
    text = "\n".join(lines)
    if lines and (ends_in_marker or not lines[-1] or _wants_final_newline(base, ours, theirs)):
        text += "\n"
    return Merged(rewrite(theirs, text), conflicts)


def _wants_final_newline(*versions: str) -> bool:
    base, ours, theirs = (text[-1:] in ("", "\n", "\r") for text in versions)
    return theirs if ours == base else ours


def _line_edits(old: list[str], text: str, *, ours: bool) -> Iterator[_Edit]:
    """What one side did, cut as finely as possible so that little of it overlaps."""
    exact, new = bare_lines(text), bare_lines(plain(text))
    changes = [opcode for opcode in align(old, new) if opcode[0] != "equal"]
    replaced = sum(i2 - i1 for tag, i1, i2, _, _ in changes if tag == "replace")
    for _, i1, i2, j1, j2 in changes:
        pairs = similar_pairs(old[i1:i2], new[j1:j2]) if replaced <= MAX_PAIRED_LINES else ()
        cuts = [(i1 + i + step, j1 + j + step) for i, j in pairs for step in (0, 1)]
        for (start, first), (stop, last) in pairwise([(i1, j1), *cuts, (i2, j2)]):
            items = exact[first:last]
            if not items or (len(items) == stop - start and replaced <= MAX_PAIRED_LINES):
                for offset, line in enumerate(range(start, stop)):
                    yield _Edit(line, line + 1, items[offset : offset + 1], ours)
            else:
                yield _Edit(start, stop, items, ours)


def _without_echoes(old: list[str], edits: list[_Edit]) -> list[_Edit]:
    """Drop an insertion that the other side made too, at the edge of one of its edits."""
    heads = {(edit.start, edit.ours): edit for edit in reversed(edits) if edit.items}
    tails = {(edit.stop, edit.ours): edit for edit in edits if edit.items}

    def is_echo(edit: _Edit) -> bool:
        place, items = edit.start, edit.items
        for moved in range(MAX_ECHO_DISTANCE + 1):
            for edges, edge in ((heads, slice(len(items))), (tails, slice(-len(items), None))):
                other = edges.get((place, not edit.ours))
                # Two insertions at one place are settled later, or each would drop the other.
                if (
                    other
                    and (moved or other.start < other.stop)
                    and _same(items, other.items[edge])
                ):
                    return True
            if place == 0 or old[place - 1] != items[-1]:
                break
            # "text, blank" after a blank line is the same as "blank, text" before it.
            place, items = place - 1, [items[-1], *items[:-1]]
        return False

    return [edit for edit in edits if edit.start < edit.stop or not is_echo(edit)]


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    """Edits in order, grouped where they touch the same line or insert at the same place."""
    groups: list[list[_Edit]] = []
    start = stop = -1
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.stop)):
        if edit.start < stop or start == stop == edit.stop:
            groups[-1].append(edit)
            stop = max(stop, edit.stop)
        else:
            groups.append([edit])
            start, stop = edit.start, edit.stop
    return groups


def _apply(old: list[str], start: int, stop: int, edits: list[_Edit]) -> list[str]:
    items: list[str] = []
    for edit in edits:
        items += old[start : edit.start] + edit.items
        start = edit.stop
    return items + old[start:stop]


def _same(a: list[str], b: list[str]) -> bool:
    return len(a) == len(b) and plain("\n".join(a)) == plain("\n".join(b))


def _merge_lines(replaced: int, ours: list[str], theirs: list[str]) -> list[str] | None:
    """What both sides put in place of `replaced` lines, or None if they disagree."""
    if _same(ours, theirs):
        return theirs
    short, long = sorted((ours, theirs), key=len)
    # With fewer lines than it replaced, the short side may have deleted what the other edited.
    if len(short) >= max(replaced, 1) and (
        _same(short, long[: len(short)]) or _same(short, long[-len(short) :])
    ):
        return long
    return ours + theirs if replaced == 0 else None


def _merge_words(base: str, ours: str, theirs: str) -> list[str] | None:
    """The one merged line, or None if the two sides changed words too near each other."""
    old = tokens(base)
    edits: dict[tuple[int, int, str], list[_Edit]] = {}
    for is_ours, line in ((False, theirs), (True, ours)):
        new = tokens(plain(line))
        for tag, i1, i2, j1, j2 in align(old, new):
            if tag != "equal":
                edit = _Edit(i1, i2, new[j1:j2], is_ours)
                edits.setdefault((i1, i2, "".join(edit.items)), []).append(edit)
    ordered = [edits[key] for key in sorted(edits)]
    own = [same[0] for same in ordered if len(same) == 1]
    for left, right in pairwise(own):
        between = old[left.stop : right.start]
        if left.ours != right.ours and sum(map(is_word, between)) < MIN_WORDS_APART:
            return None
    return ["".join(_apply(old, 0, len(old), [same[0] for same in ordered]))]
