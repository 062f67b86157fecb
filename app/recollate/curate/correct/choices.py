"""What a person changed in a preview."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from recollate import limits
from recollate.curate.correct.blocks import blocks_in
from recollate.curate.correct.edits import Edit, Part
from recollate.curate.guard import Guard, SecretFound
from recollate.errors import Invalid, NotFound
from recollate.files.document import one_line
from recollate.files.lines import plain
from recollate.files.phrases import Phrase


@dataclass(frozen=True)
class Choices:
    """An edit is named by its id. A file's path stands for all the edits to that file."""

    tick: Sequence[str] = ()
    leave_out: Sequence[str] = ()
    texts: Mapping[str, str] = field(default_factory=dict)  # by id
    add_to: Sequence[str] = ()  # agents, whose instruction files get the right fact
    seen: str | None = None  # the preview's mark


def as_chosen(
    guard: Guard, edits: Sequence[Edit], choices: Choices
) -> tuple[list[Edit], list[str]]:
    """The edits, and the words that the person gave some of them."""
    ticked, left_out = _named(edits, choices.tick), _named(edits, choices.leave_out)
    if not choices.texts.keys() <= {edit.id for edit in edits}:
        raise NotFound("A text was given for an edit that this correction does not have.")
    chosen, wordings = [], []
    for edit in edits:
        is_ticked = (edit.is_ticked or edit.id in ticked) and edit.id not in left_out
        after = plain(choices.texts.get(edit.id, edit.after)) if is_ticked else edit.after
        if after != edit.after:
            _check(guard, edit, after)
            wordings += [block.right for block in blocks_in(after)] or [one_line(after)]
        chosen.append(replace(edit, is_ticked=is_ticked, after=after))
    return chosen, [words for words in wordings if Phrase(words).has_words]


def _named(edits: Sequence[Edit], references: Sequence[str]) -> set[str]:
    by_name: dict[str, list[str]] = {}
    for edit in edits:
        for name in (edit.id, edit.memory.real_path if edit.memory else edit.path):
            by_name.setdefault(name, []).append(edit.id)
    ids = set()
    for reference in references:
        is_path = reference not in by_name and "\0" not in reference
        name = os.path.realpath(os.path.expanduser(reference)) if is_path else reference
        if name not in by_name:
            raise NotFound(f"This correction has no edit “{reference}”. Give an id or a path.")
        ids.update(by_name[name])
    return ids


def _check(guard: Guard, edit: Edit, text: str) -> None:
    is_name = edit.part in (Part.NAME, Part.FILE_NAME, Part.POINTER_TITLE)
    limit = limits.NAME_CHARACTERS if is_name else limits.CORRECTION_TEXT_CHARACTERS
    limits.check_length(f"new {edit.label}", text, limit)
    if not text.strip() and edit.part != Part.LINE:
        raise Invalid(f"The new {edit.label} is empty. Give it words, or leave that edit out.")
    if sightings := guard.sightings(text.encode()):
        places = [replace(sighting, place=f"the new {edit.label}") for sighting in sightings]
        raise SecretFound(places, "take it out.")
