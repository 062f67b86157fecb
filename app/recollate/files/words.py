"""Split lines into words, and tell which new line is an edit of which old one."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

# Lines that share less than this part of their words are different lines, not an edit.
MIN_LIKENESS = 0.4
# How many added or removed lines may lie before an edited line that is still recognised.
LOOK_AHEAD = 24
# Likeness is judged on the start of a line.
SAMPLE_LENGTH = 5_000

_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
# Accents, vowel signs, joiners and skin tones are not \w, but belong to what they follow.
_MARKS = r"\u0300-\u036f\u064b-\u065f\u0900-\u0dff\u200c\u200d\ufe0f\U0001f3fb-\U0001f3ff"
_TOKEN = re.compile(rf"(?:[^\W{_CJK}]+|[{_MARKS}]+)++|\s+|.[{_MARKS}]*", re.DOTALL)


def tokens(line: str) -> list[str]:
    """Words, runs of space, and single CJK or other characters. Joined, they give the line."""
    return _TOKEN.findall(line)


def is_word(token: str) -> bool:
    return token[0].isalnum()


def similar_pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Positions in `old` and `new`, both ascending, of lines that read as edits of each other."""
    vocabulary = cache(_vocabulary)
    i = j = 0
    while i < len(old) and j < len(new):
        candidates = [(i, ahead) for ahead in range(j, min(j + LOOK_AHEAD + 1, len(new)))]
        candidates += [(ahead, j) for ahead in range(i + 1, min(i + LOOK_AHEAD + 1, len(old)))]
        best, best_score = None, 0.0
        for x, y in candidates:
            likeness = _likeness(vocabulary(old[x]), vocabulary(new[y]))
            # A far partner must be clearly better, as the lines on the way lose theirs.
            score = likeness * 0.95 ** (x - i + y - j)
            if likeness >= MIN_LIKENESS and score > best_score:
                best, best_score = (x, y), score
        if best:
            yield best
            i, j = best
        i, j = i + 1, j + 1


def _vocabulary(line: str) -> frozenset[str]:
    everything = frozenset(tokens(line[:SAMPLE_LENGTH].lower()))
    return frozenset(filter(is_word, everything)) or everything


def _likeness(a: frozenset[str], b: frozenset[str]) -> float:
    if not a or not b:
        return 0.0
    shared = len(a & b)
    # A short line that grew, or a long one cut down, is an edit too.
    return max(2 * shared / (len(a) + len(b)), 0.5 * shared / min(len(a), len(b)))
