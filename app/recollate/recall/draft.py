"""What an agent hands to `memory_save`, checked."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from recollate import limits
from recollate.agents.kinds import KINDS, kind_of, parse_kinds
from recollate.agents.tool_index import day
from recollate.errors import Invalid, TooLarge
from recollate.files.dates import UnclearDate, parse_date
from recollate.files.document import Document
from recollate.files.paths import is_storable

_KIND = re.compile(r"[a-z][a-z-]{0,39}")
_MOST_KINDS = 20


@dataclass(frozen=True)
class Draft:
    name: str
    description: str
    body: str
    type: str | None = None
    scope: str | None = None
    kind: str | None = None
    kinds: list[str] | None = None
    revision: int | None = None
    valid_from: str | None = None
    supersedes: str | None = None

    def check(self) -> None:
        texts = [value for value in vars(self).values() if isinstance(value, str)]
        check_text(*texts, *self.kinds or ())
        limits.check_length("name", self.name, limits.NAME_CHARACTERS)
        self._frontmatter()
        if not (self.body.strip() or self.description.strip()):
            raise Invalid("There is nothing to remember. Give a description and a body.")

    def stamped(self, document: Document, *, nest: bool) -> Document:
        """With what its author says of the memory. These are the only keys that a tool can set."""
        for key, value in self._frontmatter().items():
            if value != document.value(key) and not _same_meaning(key, value, document.value(key)):
                document = document.with_value(key, value, nest_new=nest)
        return document

    def _frontmatter(self) -> dict[str, str]:
        values = {}
        if self.kind is not None:
            values["kind"] = self.kind.strip().lower()
            if values["kind"] and not _KIND.fullmatch(values["kind"]):
                raise Invalid('The kind is one word, such as "fact", "decision" or "log".')
        if self.kinds is not None:
            values["kinds"] = _kinds(self.kinds)
        if self.valid_from:
            values["valid_from"] = _date(self.valid_from)
        return values


def check_text(*texts: str) -> None:
    if not all(is_storable(text) and "\0" not in text for text in texts):
        raise Invalid("The text holds a NUL or half of a surrogate pair. Send it without.")
    if sum(len(text.encode()) for text in texts) > limits.TOOL_TEXT_BYTES:
        raise TooLarge("One call takes at most 256 KiB of text. Keep one fact a memory.")


def _kinds(given: list[str]) -> str:
    if any(each.strip(" *") and not kind_of(each) for each in given):
        raise Invalid(f"A kind of agent is a name: {', '.join(KINDS)}, or another client's.")
    kinds = parse_kinds(",".join(given).replace("#", " "))
    if len(kinds) > _MOST_KINDS:
        raise TooLarge(f"Give at most {_MOST_KINDS} kinds, or none for every agent.")
    for kind in set(kinds) - set(KINDS):
        if meant := get_close_matches(kind, KINDS, n=1, cutoff=0.8):
            raise Invalid(f"No agent's kind is {kind}. Did you mean {meant[0]}?")
    return ", ".join(kinds)


def _date(written: str) -> str:
    try:
        return day(parse_date(written))
    except UnclearDate as unclear:
        raise Invalid(f"The valid_from date {unclear}. Write it as YYYY-MM-DD.") from None


def _same_meaning(key: str, new: str, old: str) -> bool:
    return parse_kinds(new) == parse_kinds(old) if key == "kinds" else new == old.lower()
