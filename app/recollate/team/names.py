"""People's names. Changes carry them, so none may pass for another author."""

import unicodedata

from recollate import limits
from recollate.agents.registry import DIALECTS
from recollate.errors import Invalid
from recollate.files.visible import reveal

# No brackets: they mark programs, as in "codex (Ada)". The joiners are for Persian and Hindi.
_PUNCTUATION = " .,-_'\u2019@+\u00b7\u30fb\u200c\u200d"
_OUR_AUTHORS = ("you", "youconsole", "commandline", "api", "recollate")
_OUR_PREFIXES = ("outsideedit", "mcpclient")
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_LOOKALIKES = str.maketrans(
    "авекмнорстухіјѕԁһӏԛԝ" "αβεζηικμνορτυχ" "ıɑɡ",
    "abekmhopctyxijsdhlqw" "abezhikmnoptyx" "iag",
)  # fmt: skip


def name_key(name: str) -> str:
    """The same whatever the case, accents, punctuation, or alphabet of a look-alike letter."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    return "".join(filter(_is_of_a_word, folded.translate(_ACCENTS).translate(_LOOKALIKES)))


def checked_name(given: str) -> str:
    name = " ".join(given.split())
    limits.check_length("name", name, limits.PERSON_NAME_CHARACTERS)
    name = unicodedata.normalize("NFC", name)
    is_plain = all(_is_of_a_word(each) or each in _PUNCTUATION for each in name)
    if not (name[:1].isalnum() and is_plain and reveal(name) == name and name_key(name)):
        raise Invalid(
            "A name starts with a letter or digit, and holds only those, spaces and . , - _ ' @ +"
        )
    key = name_key(name)
    agents = {name_key(dialect.agent) for dialect in DIALECTS.values() if dialect.agent}
    if key in _OUR_AUTHORS or key in agents or key.startswith(_OUR_PREFIXES):
        raise Invalid(f"In the history, “{name}” would pass for a program. Choose another name.")
    return name


def _is_of_a_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"
