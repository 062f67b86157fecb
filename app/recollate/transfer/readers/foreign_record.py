"""One record of another store, whose values may be spelled in any way, as a memory's fields."""

import json
import re
from collections.abc import Mapping
from typing import Any

from recollate.files.dates import UnclearDate, parse_date
from recollate.files.document import one_line
from recollate.files.encoding import text_of
from recollate.files.lines import storable

_NAME_CHARACTERS = 60
_DESCRIPTION_CHARACTERS = 200
_EPOCH = re.compile(r"\d{9,13}(?:\.\d+)?")
_LATEST_SECONDS = 3e10  # above it, a number counts milliseconds
_FIRST_LINE = re.compile(r"[\s#>]*+(?:[-*+] )?([^\r\n]*)")
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]")


class Record:
    """`created_at`, `createdAt` and `Created At` are one key."""

    def __init__(self, values: Mapping[str, Any], label: str) -> None:
        self._values = {plain_key(key): value for key, value in values.items()}
        self.label = label
        self.remarks: list[str] = []  # on what could not be read

    def value(self, key: str) -> Any:
        return self._values.get(plain_key(key))

    def text(self, key: str) -> str:
        value = self.value(key)
        if isinstance(value, bytes):
            value = text_of(value)
        elif isinstance(value, float) and value.is_integer():
            value = int(value)  # 2.0 is the id 2
        return storable(str(value)).strip() if isinstance(value, str | int | float) else ""

    def number(self, key: str) -> float | None:
        try:
            return float(self.text(key))
        except ValueError:
            return None

    def is_set(self, key: str) -> bool:
        return is_yes(self.text(key))

    def items(self, key: str) -> list[str]:
        """Of a list, or of JSON text that holds one. Any other text is one item."""
        value = self.value(key)
        if not isinstance(value, list):
            text = self.text(key)
            value = parsed(text)
            if not isinstance(value, list):
                value = [] if text == "null" else [text]
        texts = (each if isinstance(each, str) else as_json(each) for each in value if each)
        return [storable(text).strip() for text in texts if text.strip()]

    def date(self, key: str) -> float | None:
        if not (written := self.text(key)):
            return None
        if _EPOCH.fullmatch(written):
            number = float(written)
            return number / 1000 if number > _LATEST_SECONDS else number
        try:
            return parse_date(written)
        except UnclearDate as unclear:
            self.remarks.append(f"The {key} of {self.label} {unclear}, so it is left out.")
            return None


def plain_key(key: str) -> str:
    return "".join(filter(str.isalnum, key)).lower()


def is_yes(written: str) -> bool:
    return written.partition(" #")[0].strip().lower() in ("1", "1.0", "true", "t", "yes", "y", "on")


def parsed(text: str) -> Any:
    """None for what is no JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def as_json(value: object) -> str:
    return storable(json.dumps(value, ensure_ascii=False))


def name_from(text: str) -> str:
    """For a record that has no title: the start of its first sentence."""
    sentence = _SENTENCE_END.split(_opening(text), maxsplit=1)[0]
    return _cut(sentence, _NAME_CHARACTERS, "").rstrip(" ,;:") or "note"


def description_from(text: str) -> str:
    return _cut(_opening(text), _DESCRIPTION_CHARACTERS, "…")


def _opening(text: str) -> str:
    first = _FIRST_LINE.match(text)
    return one_line(first[1][: 2 * _DESCRIPTION_CHARACTERS]) if first else ""


def _cut(line: str, length: int, mark: str) -> str:
    if len(line) <= length:
        return line
    words = line[: length + 1].rpartition(" ")[0]
    return (words if len(words) > length // 2 else line[:length]) + mark
