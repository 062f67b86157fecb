"""One frontmatter value: read as its author meant it, written so that YAML agrees."""

import json
import re
from collections.abc import Sequence

from recollate.files.lines import storable

_BLOCK_HEADER = re.compile(r"[|>][-+0-9]{0,2}(?:\s+#.*)?")
_DOUBLE_QUOTED = re.compile(r'("(?:[^"\\]|\\.)*+")(?:\s+#.*)?', re.DOTALL)
_SINGLE_QUOTED = re.compile(r"'((?:[^']|'')*+)'(?:\s+#.*)?", re.DOTALL)
_COMMENT = re.compile(r"(?<![ \t])[ \t]++#.*")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_BREAKS_PLAIN = re.compile(r"""^(?:[,\[\]{}#&*!|>'"%@`]|[-?:](?:\s|$))|:(?:\s|$)|\s#""")
# YAML would hand these to the agent as a number, a date, a boolean or nothing.
_NOT_A_STRING = re.compile(
    r"(?i)true|false|yes|no|on|off|y|n|null|~|=|<<|[-+]?\.(?:inf|nan)|[-+.]*\d[-+\d_.:a-fotxz ]*"
)


def read_scalar(first: str, continuation: Sequence[str] = ()) -> str:
    """A plain value is the rest of its line, whatever YAML would make of `: ` or ` #`."""
    first = first.strip()
    rest = [line.strip() for line in continuation]
    if _BLOCK_HEADER.fullmatch(first):
        return ("\n" if first[0] == "|" else " ").join(filter(None, rest))
    value = " ".join(filter(None, [first, *rest]))
    if single := _SINGLE_QUOTED.fullmatch(value):
        return single[1].replace("''", "'")
    if double := _DOUBLE_QUOTED.fullmatch(value):
        return _unescape(double[1])
    return value


def write_scalar(value: str, like: str = "") -> str:
    """`like` is the value being replaced, as written: its quotes are kept."""
    like = like.strip()
    printable = not _UNPRINTABLE.search(value)
    if printable and _SINGLE_QUOTED.fullmatch(like):
        return "'" + value.replace("'", "''") + "'"
    if is_safe_plain(value) and not (
        _NOT_A_STRING.fullmatch(value) or _DOUBLE_QUOTED.fullmatch(like)
    ):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


def comment_after(written: str, *, is_keyword: bool = False) -> str:
    """The comment that follows a quoted value or a keyword. In prose, ` #` is part of the value."""
    if is_keyword and written.lstrip()[:1] not in "\"'" and (comment := _COMMENT.search(written)):
        return comment[0].rstrip()
    written = written.strip()
    if single := _SINGLE_QUOTED.fullmatch(written):
        return written[single.end(1) + 1 :]
    double = _DOUBLE_QUOTED.fullmatch(written)
    return written[double.end(1) :] if double else ""


def is_safe_plain(value: str) -> bool:
    """Whether YAML reads the whole of `value` when it stands unquoted."""
    return bool(
        value
        and value == value.strip()
        and not _BREAKS_PLAIN.search(value)
        and not _UNPRINTABLE.search(value)
    )


def _unescape(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted[1:-1]
    import yaml  # slow to load, and few values need it

    try:
        value: str = yaml.load(storable(quoted), yaml.BaseLoader)
        # JSON writers spell an emoji as two escapes.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    except (yaml.YAMLError, ValueError, OverflowError):
        return quoted[1:-1]  # such as "C:\Users": its author meant the backslash
