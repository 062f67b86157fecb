"""Private keys in PEM, OpenSSH, PGP and PuTTY form. A header with no body is no secret."""

import re
from collections.abc import Iterator

from recollate.secrets.finding import Span

# Between a key's lines: white space, block quotes, comments, string quotes, an escaped "\n".
_GAP = r"""(?:[\s>#"'`,]|\\+[rn]|\\(?=\s)|\+(?=\s+["'])|<br ?/?>)"""
_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment|Charset|Subject): [^\r\n\\]{0,120}+"
_BASE64 = r"[A-Za-z0-9+/=]"
_HEADER = re.compile(
    r"(?:BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-*+|Private-Lines: \d++)"
    rf"{_GAP}*+(?:{_FIELD}{_GAP}*+){{0,6}}"
    rf"(?P<body>{_BASE64}{{16,}}+)"
)
_FULL_LINES = re.compile(rf"(?:{_GAP}++{_BASE64}{{20,}}+)*+")
# With no END to go by, a short last line must be told from the prose that follows.
_LAST_LINE = re.compile(
    rf"(?:\r\n?|\n|\\+n)[ \t>]*+(?![A-Z]?[a-z]++(?!{_BASE64})){_BASE64}++"
    r"""(?=[ \t]*+(?:[\r\n"'`\\]|\Z))"""
    rf"| [A-Za-z0-9+/]++=++"
)
_UP_TO_END = re.compile(rf"(?:{_GAP}*+(?!END )(?:{_BASE64}|[.…])++)*+(?={_GAP}*+-++ ?END )")


def find_private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    end = 0
    while header := _HEADER.search(text, end):
        end = header.end()
        # A long word, or a row of x.
        if len(set(header["body"])) < 3 or (header["body"].isalpha() and header["body"].islower()):
            continue
        if rest := _UP_TO_END.match(text, end):
            end = rest.end()
        else:
            for pattern in (_FULL_LINES, _LAST_LINE):
                if rest := pattern.match(text, end):
                    end = rest.end()
        yield Span(header.start("body"), end, "Private key")
