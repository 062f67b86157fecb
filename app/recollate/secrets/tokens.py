"""Tokens that their vendor's format gives away, wherever they stand."""

import re
import string
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from recollate.secrets.finding import Span
from recollate.secrets.token_formats import FORMATS, TokenFormat
from recollate.secrets.values import is_sample_token

if TYPE_CHECKING:
    from detect_secrets.plugins.base import RegexBasedDetector

# Every format holds an unbroken run of this many token characters, and most notes hold none.
_RUN = b"x" * 20
_TOKEN_CHARACTERS = string.ascii_letters + string.digits + "_-"
_RUN_TABLE = bytes(ord("x" if chr(byte) in _TOKEN_CHARACTERS else " ") for byte in range(256))


def find_tokens(text: str) -> Iterator[Span]:
    if _RUN not in text.encode("ascii", "replace").translate(_RUN_TABLE):
        return
    for form in FORMATS:
        for prefix in form.prefixes:
            if prefix not in text:
                continue
            for match in _pattern(prefix, form.rest, form.lead).finditer(text):
                if not is_sample_token(match["rest"]) and _is_confirmed(form, match[0]):
                    start = match.start("rest") if form.public_prefix else match.start()
                    yield Span(start, match.end(), form.kind)


@cache
def _pattern(prefix: str, rest: str, lead: str) -> re.Pattern[str]:
    literal = re.escape(prefix)
    if lead:
        return re.compile(
            rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?P<rest>{lead}{literal}{rest})", re.ASCII
        )
    # The literal comes first, so that the engine skips to it. It must begin a word, which it
    # also does after an escape such as "\n" or "%3D".
    begins_word = rf"(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal})|(?<=%[0-9A-F]{{2}}{literal})"
    return re.compile(rf"{literal}(?:{begins_word})(?P<rest>{rest})", re.ASCII)


def _is_confirmed(form: TokenFormat, token: str) -> bool:
    if not form.plugin:
        return True
    plugin = _plugin(form.plugin)
    # Matching at the start first keeps the plugin's own search from going quadratic.
    if not any(pattern.match(token) for pattern in plugin.denylist):
        return False
    try:
        return any(plugin.analyze_string(token))
    except RecursionError:  # The JWT plugin parses JSON, which may nest without end.
        return False


@cache
def _plugin(name: str) -> "RegexBasedDetector":
    """An instance of our own, since detect-secrets' global settings are not thread-safe."""
    # Importing it takes a quarter of a second, so that waits for the first candidate. Threads
    # that race here all queue on the package first, whose modules import one another.
    import_module("detect_secrets")
    module, _, detector = name.partition(".")
    plugin: RegexBasedDetector = getattr(
        import_module(f"detect_secrets.plugins.{module}"), detector
    )()
    return plugin
