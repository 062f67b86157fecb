"""A name that the code has lost."""

from dataclasses import dataclass

from recollate.files.git_past import Removal


@dataclass(frozen=True)
class Gone:
    removal: Removal
    today: str | None  # its new name, as the note would write it
    is_vague: bool = False  # the note may well mean something else by it
