"""Bytes to text and back, such that writing what was read gives the same bytes."""

import codecs
import re
from dataclasses import dataclass

from recollate.errors import Invalid

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DECODED_NON_ASCII = re.compile("[\x80-\udc7f\udd00-\U0010ffff]")


class NotText(Invalid):
    pass


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        if "\0" in text:
            raise Invalid("The text holds a NUL character, which no text file may. Leave it out.")
        try:
            return self.bom + text.encode(self.name, "surrogateescape")
        except UnicodeEncodeError as error:
            raise Invalid(
                f"This file is saved as {self.name}, which cannot hold the character "
                f"U+{ord(text[error.start]):04X}. Leave it out, or convert the file to UTF-8."
            ) from None


def decode(data: bytes) -> tuple[str, Encoding]:
    """Bytes that are not valid become lone surrogates, which `Encoding.encode` turns back."""
    encoding = _declared(data)
    try:
        text = data[len(encoding.bom) :].decode(encoding.name)
    except UnicodeDecodeError as error:
        if encoding.name != "utf-8":
            raise NotText(f"It is not valid {encoding.name} at byte {error.start}.") from None
        text = data[len(encoding.bom) :].decode("utf-8", "surrogateescape")
        if not encoding.bom and not _DECODED_NON_ASCII.search(text):
            encoding = Encoding("cp1252")
            text = data.decode("cp1252", "surrogateescape")
    if "\0" in text:
        raise NotText("It holds NUL bytes, so it is not a text file.")
    return text, encoding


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
