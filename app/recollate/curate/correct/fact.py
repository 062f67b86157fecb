"""What a person says is wrong, what is right, and how they know."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from recollate import limits
from recollate.curate.guard import Guard
from recollate.curate.notes import checked_note
from recollate.errors import Invalid
from recollate.files.phrases import Phrase, comparable


class Mode(StrEnum):
    IN_PLACE = "in-place"
    REPLACE = "replace"
    SUPERSEDE = "supersede"


_SPELLINGS = {
    **dict.fromkeys(("inplace", "correctinplace", "correct", "block"), Mode.IN_PLACE),
    **dict.fromkeys(("replace", "rewrite"), Mode.REPLACE),
    **dict.fromkeys(("supersede", "supercede"), Mode.SUPERSEDE),
}


def parse_mode(typed: str | None) -> Mode | None:
    """None leaves the choice to each file: a block in a memory, else a new line for the old."""
    letters = re.sub(r"[\W_]", "", typed or "").lower()
    if letters in ("", "auto"):
        return None
    if letters not in _SPELLINGS:
        raise Invalid(f"There is no such mode. Choose one of: {', '.join(Mode)}.")
    return _SPELLINGS[letters]


@dataclass(frozen=True)
class Fact:
    wrong: str
    right: str
    source: str
    summary: str = ""
    outdated: tuple[str, ...] = ()  # what earlier corrections of this claim wrote
    wordings: tuple[str, ...] = ()  # what the person wrote in place of an edit

    @property
    def short(self) -> str:
        """For titles, descriptions and pointers."""
        return self.summary or self.right

    @cached_property
    def claim(self) -> Phrase:
        return self._phrase(self.wrong)

    @cached_property
    def comparable_right(self) -> str:
        return comparable(self.right)

    @cached_property
    def claims(self) -> list[Phrase]:
        return [self.claim, *map(self._phrase, self.outdated)]

    @cached_property
    def truths(self) -> list[Phrase]:
        return [self._phrase(text) for text in (self.right, self.summary, *self.wordings) if text]

    def _phrase(self, text: str) -> Phrase:
        """Case counts only where it is the very mistake, as in `-d` for `-D`."""
        is_about_case = Phrase(self.wrong).text.casefold() == Phrase(self.right).text.casefold()
        return Phrase(text, keeps_case=is_about_case)


def checked_fact(guard: Guard, typed: Fact) -> Fact:
    def checked(what: str, text: str, *, is_needed: bool = True) -> str:
        line = checked_note(guard, text, what, limits.DESCRIPTION_CHARACTERS)
        if (line or is_needed) and not Phrase(line).has_words:
            raise Invalid(f"Give the {what}, in words.")
        return line

    fact = Fact(
        checked("wrong claim", typed.wrong),
        checked("right fact", typed.right),
        checked("source", typed.source),
        checked("summary", typed.summary, is_needed=False),
    )
    if any(truth.text == fact.claim.text for truth in fact.truths):
        raise Invalid("That is the wrong claim again. Say what is right.")
    return fact
