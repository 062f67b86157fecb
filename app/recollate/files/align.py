"""Line up two sequences of lines or words, in time that grows with their length.

difflib alone is cubic on repeated items. Here items that occur once on each side pin the
sequences together (patience diff), and difflib sees only the small gaps that have none.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

Opcode = tuple[str, int, int, int, int]
_Run = tuple[int, int, int]  # start in a, start in b, length

# A gap without unique items is one "replace" when more pairs of its items than this are equal.
MAX_EQUAL_PAIRS = 40_000
# So is every gap that is left when the whole alignment has used up its steps.
BASE_STEPS = 100_000
STEPS_PER_ITEM = 12


def align(a: Sequence[str], b: Sequence[str]) -> list[Opcode]:
    """Opcodes that turn `a` into `b`, as `SequenceMatcher.get_opcodes` gives them."""
    opcodes: list[Opcode] = []
    i = j = 0
    for run in sorted(_equal_runs(a, b)):
        a_start, b_start, length = run
        # Among repeated items a change fits in several places. Always taking the last lets a
        # merge recognise the same change on both of its sides.
        while length and (i == a_start or j == b_start) and a[i] == b[j]:
            step = length if (i, j) == (a_start, b_start) else 1
            _append(opcodes, ("equal", i, i + step, j, j + step))
            i, j, length = i + step, j + step, length - step
            a_start, b_start = a_start + step, b_start + step
        if length:
            _append(opcodes, _change(i, a_start, j, b_start))
            i, j = a_start + length, b_start + length
            _append(opcodes, ("equal", a_start, i, b_start, j))
    if i < len(a) or j < len(b):
        _append(opcodes, _change(i, len(a), j, len(b)))
    return opcodes


def _change(i1: int, i2: int, j1: int, j2: int) -> Opcode:
    if i1 == i2:
        return "insert", i1, i2, j1, j2
    return "delete" if j1 == j2 else "replace", i1, i2, j1, j2


def _append(opcodes: list[Opcode], opcode: Opcode) -> None:
    tag, i1, i2, j1, j2 = opcode
    if opcodes and opcodes[-1][0] == tag:
        _, i1, _, j1, _ = opcodes.pop()
    opcodes.append((tag, i1, i2, j1, j2))


def _equal_runs(a: Sequence[str], b: Sequence[str]) -> Iterator[_Run]:
    steps = BASE_STEPS + STEPS_PER_ITEM * (len(a) + len(b))
    gaps = [(0, len(a), 0, len(b))]
    while gaps:
        i1, i2, j1, j2 = gaps.pop()
        head = tail = 0
        shorter = min(i2 - i1, j2 - j1)
        while head < shorter and a[i1 + head] == b[j1 + head]:
            head += 1
        while head + tail < shorter and a[i2 - tail - 1] == b[j2 - tail - 1]:
            tail += 1
        if head:
            yield i1, j1, head
        if tail:
            yield i2 - tail, j2 - tail, tail
        if head + tail == shorter or steps <= 0:
            continue
        i1, i2, j1, j2 = i1 + head, i2 - tail, j1 + head, j2 - tail
        anchors, cost = _anchors(a[i1:i2], b[j1:j2])
        steps -= cost
        i, j = i1, j1
        for a_offset, b_offset, length in anchors:
            a_start, b_start = i1 + a_offset, j1 + b_offset
            yield a_start, b_start, length
            if i < a_start and j < b_start:
                gaps.append((i, a_start, j, b_start))
            i, j = a_start + length, b_start + length
        if anchors:
            gaps.append((i, i2, j, j2))


def _anchors(a: Sequence[str], b: Sequence[str]) -> tuple[list[_Run], int]:
    """Equal runs, in order, that split a gap, and the steps it took to find them."""
    cost = len(a) + len(b)
    in_a, in_b = Counter(a), Counter(b)
    unique = {item: j for j, item in enumerate(b) if in_b[item] == 1 and in_a.get(item) == 1}
    if unique:
        runs = [(i, unique[item], 1) for i, item in enumerate(a) if item in unique]
        return _longest_in_order(runs), cost
    equal_pairs = sum(count * in_b.get(item, 0) for item, count in in_a.items())
    if not 0 < equal_pairs <= MAX_EQUAL_PAIRS:
        return [], cost
    return [SequenceMatcher(None, a, b, autojunk=False).find_longest_match()], cost + equal_pairs


def _longest_in_order(runs: list[_Run]) -> list[_Run]:
    """The most runs that ascend in b as they do in a, by patience sorting."""
    tops: list[int] = []
    piles = []
    for _, j, _ in runs:
        pile = bisect_left(tops, j)
        tops[pile : pile + 1] = [j]
        piles.append(pile)
    chosen: list[_Run] = []
    for run, pile in zip(reversed(runs), reversed(piles), strict=True):
        if pile == len(tops) - len(chosen) - 1:
            chosen.append(run)
    return chosen[::-1]
