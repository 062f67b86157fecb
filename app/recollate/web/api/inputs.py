"""What a request may hold."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from recollate import limits
from recollate.curate.revert import Mode
from recollate.files.paths import is_storable
from recollate.standing import Standing, Verdict
from recollate.store.scopes import USER


def _whole_characters(text: str) -> str:
    """JSON can spell half of a surrogate pair, which neither SQLite nor a file can hold."""
    if not is_storable(text):
        raise ValueError("it holds half of a surrogate pair, which is not a character")
    return text


Text = Annotated[str, AfterValidator(_whole_characters)]
Number = Annotated[int, Field(ge=0, le=limits.LARGEST_NUMBER)]

Reference = Annotated[str, Path(description="A memory's id, its file's path, or a unique name.")]
Limit = Annotated[
    int | None, Query(ge=1, le=limits.LARGEST_NUMBER, description="Without it, all are listed.")
]
InScope = Annotated[str | None, Query(description="Only `user`, or one project by name or id.")]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")  # or a misspelt key would be dropped in silence


class Destination(_Body):
    scope: Text = Field(description="`user`, or a project's name or id.")
    source_id: Number | None = Field(default=None, description="One of the scope's sources.")


class NewMemory(Destination):
    scope: Text = Field(default=USER, description="`user`, or a project's name or id.")
    name: Text
    description: Text
    type: Text | None = None
    text: Text


class Edit(_Body):
    """What is left out stays as it is."""

    revision: Number = Field(description="The revision that the edit is based on.")
    name: Text | None = None
    description: Text | None = None
    type: Text | None = None
    text: Text | None = None
    hook: Text | None = Field(default=None, description="The words after its link in the index.")


class Confirmation(_Body):
    confirmed: bool = Field(default=False, description="Go ahead in spite of any cautions.")
    passage: Text = Field(default="", description="In Codex's store: ask it to forget just this.")


class Selection(_Body):
    ids: list[Text] = Field(description=f"At most {limits.BULK_MEMORIES:,}.")


class ConfirmedSelection(Selection, Confirmation):
    pass


class MovedSelection(Selection, Destination):
    pass


class Revert(_Body):
    mode: Mode = Field(
        default=Mode.ALONE,
        description="For a memory that has changed again: `alone` keeps the later work, "
        "`restore` drops it, and `ask` refuses and lists the modes that would work.",
    )
    accept_secrets: bool = Field(default=False, description="Even if a secret goes back on disk.")


class NewStatus(_Body):
    status: Standing
    reason: Text = Field(default="", description="Agents see it. `suspect` needs one.")
    successor: Text | None = Field(default=None, description="For `superseded`: an id or name.")


class Rating(_Body):
    verdict: Verdict
    note: Text = ""


class Label(_Body):
    label: Text | None = None


class Restore(_Body):
    scope: Text | None = Field(default=None, description="Only this scope.")
    previewed_at: Number | None = Field(
        default=None, description="Refuse if there is a later change."
    )
    accept_secrets: bool = Field(default=False, description="Even if a secret goes back on disk.")


class ChosenFix(_Body):
    fix: int = Field(default=1, ge=1, description="Its number.")
    text: Text | None = Field(default=None, description="In place of the fix's own text.")
    mark: Text | None = Field(default=None, description="Refuse if the suggestion has another.")


class Snooze(_Body):
    days: int = limits.SNOOZE_DAYS


class SeenRun(_Body):
    seen: Number = Field(description="The item's `seen`. If it has changed since, this is refused.")


class RunRevert(SeenRun):
    accept_secrets: bool = Field(default=False, description="Even if a secret returns to disk.")


class SeenItems(_Body):
    seen: dict[Text, Number] = Field(description="Each item's `seen`, by its `id`.")


class ReviewIds(_Body):
    reviews: list[Number]


class NewComment(_Body):
    text: Text
