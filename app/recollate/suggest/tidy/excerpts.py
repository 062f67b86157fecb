"""Finding a model's quote in a memory. Only spacing and our own quote marks may differ."""

import re
from itertools import islice

from recollate.files.lines import plain

_WORD = re.compile(r"\S+")
_QUOTE_MARK = re.compile(r"(?m)^>(?: |$)")


def without_marks(text: str) -> str:
    return _QUOTE_MARK.sub("", plain(text))


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where it first stands."""
    for wanted in (plain(quote), without_marks(quote)):
        if wanted.strip() and (at := text.find(wanted)) >= 0:
            return at, at + len(wanted)
    flat = " ".join(text.split())
    for wanted in (" ".join(plain(quote).split()), " ".join(without_marks(quote).split())):
        if wanted and (at := flat.find(wanted)) >= 0:
            return _unflattened(at, flat, text), _unflattened(at + len(wanted) - 1, flat, text) + 1
    return None


def _unflattened(at: int, flat: str, text: str) -> int:
    [word] = islice(_WORD.finditer(text), (before := flat.count(" ", 0, at)), before + 1)
    return word.start() + at - (flat.rfind(" ", 0, at) + 1)
