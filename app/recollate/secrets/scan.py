"""Find the secrets in a text."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

from recollate.secrets.finding import Finding, Span, combine, locate
from recollate.secrets.labels import find_labelled
from recollate.secrets.logins import find_logins
from recollate.secrets.private_keys import find_private_keys
from recollate.secrets.tables import find_in_tables
from recollate.secrets.tokens import find_tokens
from recollate.secrets.values import is_distinctive

__all__ = ["Finding", "combine", "find_values", "is_distinctive", "scan"]

Found = TypeVar("Found")

# Beyond this many values, one pass in Python beats one `str.find` pass for each.
_FEW_VALUES = 200
_HEAD_LENGTH = 16
_WORTH_REMEMBERING = 500  # characters
_MOST_REMEMBERED = 4096
_PIECE = 32_768  # characters
_LONG = 500_000
# A save checks, describes and shows the same text. Here only its digest is kept.
_found_clean: set[tuple[object, bytes]] = set()


def scan(text: str) -> list[Finding]:
    """Every secret in the text, sorted and not overlapping, with repeats of distinctive ones."""
    if len(text) > _LONG:
        return list(_scan_long(text))
    return _scan(text) if len(text) < _WORTH_REMEMBERING else _unless_clean(_scan, text)


@lru_cache(maxsize=2)
def _scan_long(text: str) -> list[Finding]:
    """Kept whole, since even its digest would take milliseconds."""
    return _scan(text)


def _unless_clean(find: Callable[[str], Iterable[Found]], text: str) -> list[Found]:
    key = find, hashlib.sha256(text.encode(errors="surrogatepass")).digest()
    if key in _found_clean:
        return []
    if not (found := list(find(text))):
        if len(_found_clean) >= _MOST_REMEMBERED:
            _found_clean.clear()
        _found_clean.add(key)
    return found


def _scan(text: str) -> list[Finding]:
    spans = (
        _spans(text) if len(text) <= _PIECE else list(_piecewise(_spans, text, _before_a_pointer))
    )
    if not spans:
        return []
    kinds = {text[start:end]: kind for start, end, kind in reversed(spans)}
    distinctive = {value: kind for value, kind in kinds.items() if is_distinctive(value)}
    return combine(locate(text, spans), find_values(text, distinctive))


def _piecewise(
    find: Callable[[str], Iterable[Span]], text: str, seam: Callable[[str, int], int]
) -> Iterator[Span]:
    """So that a text that grows is searched only where it is new."""
    start = 0
    while start < len(text):
        stop = seam(text, start + _PIECE) or len(text)
        for span in _unless_clean(find, text[start:stop]):
            yield Span(start + span.start, start + span.end, span.kind)
        start = stop


def _after_a_line(text: str, start: int) -> int:
    """No token spans two. 0 where there is no such place."""
    return text.find("\n", start) + 1


def _before_a_pointer(text: str, start: int) -> int:
    """No secret or its label reaches into a line that starts so, unless a command goes on."""
    while (start := text.find("\n- [", start) + 1) and text.endswith(("\\\n", "\\\r\n"), 0, start):
        pass
    return start


def _tokens(text: str) -> Iterable[Span]:
    if len(text) <= 2 * _PIECE:
        return find_tokens(text)
    return _piecewise(find_tokens, text, _after_a_line)


def _spans(text: str) -> list[Span]:
    spaced = text.replace("\xa0", " ")  # word processors and web pages put no-break spaces
    # U+0130 is the one character that grows when lowered, which would shift the offsets.
    lowered = spaced.replace("İ", "i").lower()
    # Of two detectors that report the same span, the earlier one names it.
    return [
        *find_private_keys(spaced),
        *_tokens(spaced),
        *find_logins(spaced, lowered),
        *find_labelled(spaced, lowered),
        *find_in_tables(spaced, lowered),
    ]


def find_values(text: str, kinds: Mapping[str, str]) -> list[Finding]:
    """The literal occurrences of known values, each under the kind that it maps to."""
    if not kinds:
        return []
    search = _search_each if len(kinds) <= _FEW_VALUES else _search_together
    return locate(text, search(text, kinds))


def _search_each(text: str, kinds: Mapping[str, str]) -> Iterator[Span]:
    for value, kind in kinds.items():
        end = 0
        while value and (start := text.find(value, end)) >= 0:
            end = start + len(value)
            yield Span(start, end, kind)


def _search_together(text: str, kinds: Mapping[str, str]) -> Iterator[Span]:
    width = min(_HEAD_LENGTH, *(len(value) for value in kinds if value))
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for value in filter(None, kinds):
        lengths[value[:width]].add(len(value))
    last_end: dict[str, int] = {}
    for start in (at for at in range(len(text)) if text[at : at + width] in lengths):
        for length in lengths[text[start : start + width]]:
            value = text[start : start + length]
            if value in kinds and start >= last_end.get(value, 0):
                last_end[value] = start + len(value)
                yield Span(start, start + len(value), kinds[value])
