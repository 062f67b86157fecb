"""How Claude Code and Qwen Code name the folder that they keep for a project."""

import re
from functools import lru_cache

from recollate.agents.index_limits import utf16_units

_LONGEST_SLUG = 200


@lru_cache(maxsize=8192)
def slug(path: str) -> str:
    """Claude Code's. It is lossy, so it is never turned back into a path."""
    name = plain_slug(path)
    if len(name) <= _LONGEST_SLUG:
        return name
    hashed = 0
    for unit in utf16_units(path):
        hashed = (hashed * 31 + unit) % 2**32
    number, digits = min(hashed, 2**32 - hashed), ""  # its size as a signed 32-bit number
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_SLUG]}-{digits or 0}"


@lru_cache(maxsize=8192)
def plain_slug(path: str) -> str:
    """Qwen Code's, which is never shortened."""
    units = path if path.isascii() else "".join(map(chr, utf16_units(path)))
    return re.sub(r"[^A-Za-z0-9]", "-", units)
