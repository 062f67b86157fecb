"""Reading TOML, with each fault in words."""

import re
import tomllib
from typing import Any

from recollate.files.json_spans import Malformed

_PLACE = re.compile(r"line (\d+), column (\d+)")


def load_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _in_words(error, text.split("\n")) from None
    except RecursionError:
        raise Malformed("it is nested too deeply") from None
    except ValueError:
        raise Malformed("a number in it has thousands of digits") from None


def _in_words(error: tomllib.TOMLDecodeError, lines: list[str]) -> Malformed:
    cause, _, where = str(error).rpartition(" (at ")
    cause = cause[:1].lower() + cause[1:]
    if not (place := _PLACE.match(where)):
        return Malformed(cause, len(lines))
    line, column = map(int, place.groups())
    found = lines[line - 1][column - 1 : column]
    if not (found.isascii() or found.isprintable()):  # such as a web page's no-break space
        cause += f": column {column} has the invisible U+{ord(found):04X}"
    return Malformed(cause, line)
