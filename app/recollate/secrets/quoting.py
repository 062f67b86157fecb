"""Where a value begins and ends, inside the quotes and markup around it."""

import re
import sys
from typing import NamedTuple

_QUOTED = re.compile(
    r"""
      (?:`["']|["']`)([^\r\n"'`]{1,256}+)(?:["']`|`["'])
    | \\"([^\r\n"\\]{1,4096}+)\\"
    | b?"((?:[^\r\n"\\]|\\.){1,4096}+)"
    | b?'((?:[^\r\n']|''){1,4096}+)'
    | ``\ ?([^\s]{1,256}?)\ ?``
    | `([^\r\n`]{1,4096}+)`
    | [“‘「]([^\r\n“‘「”’」]{1,256}+)[”’」]
    | \*\*([^\s*`][^\s`]{0,256}?)\*\*
    """,
    re.VERBOSE,
)
# CJK prose runs on without a space. Some punctuation ends a value only before another field.
_BARE = re.compile(
    r"""
    (?: [^\s"'`&;,\\<|\u2014\u2e80-\uffff]
      | [&;,](?![\w ]{1,32}=|amp;)
      | \\(?![nr"])
      | <(?!/|br)
      | ['|](?=\w)
    )++
    """,
    re.VERBOSE,
)
_BRACKETS = {")": "(", "]": "[", "}": "{"}


class Value(NamedTuple):
    start: int
    end: int
    quoted: bool


def read_value(text: str, position: int, longest: int = sys.maxsize // 2) -> Value | None:
    """The value that begins at a position, less its quotes or the punctuation after it."""
    if (quoted := _QUOTED.match(text, position)) and quoted.lastindex:
        return Value(*quoted.span(quoted.lastindex), quoted=not quoted[0].startswith("*"))
    # A quote that is never closed.
    start = position + 1 if text.startswith(('"', "'"), position) else position
    bare = _BARE.match(text, start, start + longest)
    if not bare:
        return None
    if bare[0].isalnum():
        return Value(start, bare.end(), quoted=False)
    value = bare[0].rstrip(".,;:") if not bare[0].endswith("...") else bare[0]
    unopened = "".join(closer for closer, opener in _BRACKETS.items() if opener not in value)
    if not value.endswith(("***", "...")):
        value = value.removesuffix("**").rstrip(unopened + ".,;:")
    return Value(start, start + len(value), quoted=False)
