"""Show people the characters that an agent reads but a screen does not draw."""

import re
from collections.abc import Iterator

_INVISIBLE = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufff0-\ufffc"  # controls
    r"\xad\u034f\u17b4\u17b5\u200b-\u200d\u2060-\u2065\ufeff"  # zero width
    r"\u115f\u1160\u3164\uffa0\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"  # fillers, notation
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # direction
    r"\u180b-\u180f\ufe00-\ufe0f\U000e0000-\U000e0fff"  # variation selectors and tags
    r"\ud800-\udfff"  # bytes that could not be decoded
)
_EMOJI = (
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf"
    r"\u2934\u2935\u2b05-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
# Arabic, Syriac, the Indic scripts, Myanmar, Khmer and Mongolian, less their invisible marks.
_JOINING = r"[\u0620-\u0dff\u1000-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18aa]"
_HAN = r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
# Tags can spell any text after a black flag, so only the three real flags keep theirs.
_FLAG_TAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
# Each is allowed once, straight after what it shapes: a run of them can carry a message.
_NEEDED = re.compile(
    "|".join(
        [
            rf"(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])",
            r"(?<=[0-9#*])\ufe0f(?=\u20e3)",
            rf"(?<=\U0001f3f4)(?:{_FLAG_TAGS})",
            rf"(?<={_JOINING})[\u200c\u200d]",
            r"(?<=[\u1820-\u18aa])[\u180b-\u180f]",
            rf"(?<={_HAN})[\ufe00-\ufe02\U000e0100-\U000e011f]",
        ]
    )
)
_INVISIBLE_RUN = re.compile(rf"[{_INVISIBLE}]+(?!(?<=\r)\n)")  # short of a CRLF


def reveal(text: str) -> str:
    """The text with each invisible character spelled out, as in ⟨U+202E⟩.

    Tabs, line ends and the joiners and selectors that an emoji or a script needs are left alone.
    """
    return _INVISIBLE_RUN.sub(_spell_out, text)


def without_invisible(text: str) -> str:
    """The text less what `reveal` would spell out."""
    return _INVISIBLE_RUN.sub(_needed_of, text)


def invisible_in(text: str) -> Iterator[int]:
    """The position of each character that `reveal` would spell out."""
    for run in _INVISIBLE_RUN.finditer(text):
        yield from range(run.start() + len(_needed_of(run)), run.end())


def _needed_of(run: re.Match[str]) -> str:
    needed = _NEEDED.match(run.string, run.start())
    return needed[0] if needed else ""


def _spell_out(run: re.Match[str]) -> str:
    kept = _needed_of(run)
    return kept + "".join(f"⟨U+{ord(character):04X}⟩" for character in run[0][len(kept) :])
