"""Bytes to text and back, such that writing what was read gives the same bytes."""

import codecs
import re
from dataclasses import dataclass
from functools import lru_cache

from recollate.errors import Invalid

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LONG = 100_000  # bytes
_TITLES = {"cp1252": "Windows-1252"}
# In Windows-1252 a word's last letter and the mark after it, as in CAFÉ”, can be valid UTF-8.
_SURELY_UTF8 = (
    "[\x80-\udc7f\udd00-\U0010ffff](?:(?<=[\x80-\xff\u2000-\u2fff])|(?<![A-Za-z].)|(?=[A-Za-z]))"
)


class NotText(Invalid):
    pass


class CannotHold(Invalid):
    def __init__(self, file: str, encoding: str, what: str) -> None:
        super().__init__(
            f"{file} is saved as {encoding}, which cannot hold {what}. "
            "Leave that out, or save the file as UTF-8 first."
        )


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    bom: bytes = b""

    @property
    def title(self) -> str:
        return _TITLES.get(self.name) or self.name[:6].upper()

    def encode(self, text: str, file: str = "This file") -> bytes:
        """Only such that `decode` gives the text back. `file` is what a refusal calls it."""
        if "\0" in text:
            raise Invalid("The text holds a NUL character, which no text file may. Leave it out.")
        try:
            data = self.bom + text.encode(self.name, "surrogateescape")
        except UnicodeEncodeError as error:
            character = text[error.start]
            shown = f"“{character}” " if character.isprintable() else ""
            raise CannotHold(file, self.title, f"{shown}(U+{ord(character):04X})") from None
        if self.bom or self.name == "utf-8" or text_of(data) == text:
            return data
        if self.name == "cp1252":
            raise CannotHold(file, self.title, "letters that pass for UTF-8, as in “Ã©”")
        return "\ufeff".encode(self.name) + data  # nothing else tells that it is UTF-16 any more


def decode(data: bytes) -> tuple[str, Encoding]:
    """Bytes that are not valid become lone surrogates, which `Encoding.encode` turns back."""
    return _decode_long(data) if len(data) > _LONG else _decode(data)


def _decode(data: bytes) -> tuple[str, Encoding]:
    encoding = _declared(data)
    try:
        text = data[len(encoding.bom) :].decode(encoding.name)
    except UnicodeDecodeError as error:
        if encoding.name != "utf-8":
            raise NotText(f"It is not valid {encoding.title} at byte {error.start}.") from None
        text = data[len(encoding.bom) :].decode("utf-8", "surrogateescape")
        if not encoding.bom and not re.search(_SURELY_UTF8, text):
            encoding = Encoding("cp1252")
            text = data.decode("cp1252", "surrogateescape")
    if "\0" in text:
        raise NotText("It holds NUL bytes, so it is not a text file.")
    return text, encoding


# A save reads a long index many times: as it was reviewed, as it is, and as it will be.
_decode_long = lru_cache(maxsize=3)(_decode)


def _declared(data: bytes) -> Encoding:
    for bom, name in _BOMS:
        if data.startswith(bom):
            return Encoding(name, bom)
    # Without a mark, UTF-16 shows as a NUL beside each of the first two characters.
    zeros = [byte == 0 for byte in data[:4]]
    if zeros == [False, True, False, True]:
        return Encoding("utf-16-le")
    if zeros == [True, False, True, False]:
        return Encoding("utf-16-be")
    return Encoding()


def text_of(data: bytes | None) -> str:
    """Empty for a file that is absent or not text."""
    try:
        return decode(data)[0] if data else ""
    except NotText:
        return ""


def legible(data: bytes) -> str:
    """What can be made out of a file that is no text, as when PowerShell has appended UTF-16."""
    return data.replace(b"\0", b"").decode("utf-8", "replace")
