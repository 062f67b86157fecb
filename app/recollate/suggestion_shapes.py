"""The JSON of suggestions, which commands and the API share. Keys are only ever added."""

from typing import Self

from pydantic import BaseModel, Field
from sqlmodel import Session

from recollate.curate.secrecy import withheld_files
from recollate.store import memories, suggestion_tables
from recollate.store.memories import MemoryFilter
from recollate.suggest.listing import SuggestionFilter, fixes_of, list_suggestions


class Suggestion(BaseModel):
    id: str
    rule: str
    paths: list[str] = Field(description="Absolute, the file to mend first.")
    message: str
    fix: str | None = Field(description="What its first fix does. Null where none is safe.")
    is_doubtful: bool

    @classmethod
    def of(cls, row: suggestion_tables.Suggestion) -> Self:
        first = next((fix.label for fix in fixes_of(row)[:1] if fix.is_approvable), None)
        return cls(**row.model_dump(), fix=first)


class SuggestionList(BaseModel):
    suggestions: list[Suggestion]
    checked: int = Field(description="How many memories the rules looked at.")
    withheld_paths: list[str] = Field(description="The files that look secret.")

    @classmethod
    def of(cls, session: Session, wanted: SuggestionFilter) -> Self:
        suggestions = [Suggestion.of(row) for row in list_suggestions(session, wanted)]
        checked = memories.count_memories(
            session, *MemoryFilter(scope_id=wanted.scope_id).conditions(), memories.PRESENT
        )
        withheld = [file.path for file in withheld_files(session, wanted.scope_id)]
        return cls(suggestions=suggestions, checked=checked, withheld_paths=withheld)


class Dismissed(BaseModel):
    dismissed: str = Field(description="The suggestion's id.")
