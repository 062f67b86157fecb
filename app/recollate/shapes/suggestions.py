"""The JSON of suggestions, which commands and the API share. Keys are only ever added."""

from typing import Self

from pydantic import BaseModel, Field

from recollate.curate.secrecy import withheld_files
from recollate.curate.workspace import Workspace
from recollate.store import memories
from recollate.store.memories import MemoryFilter
from recollate.suggest.decide import get_suggestions
from recollate.suggest.failures import rule_failures
from recollate.suggest.listing import SuggestionFilter, list_suggestions, mark_of, state_of
from recollate.suggest.shown import Shown, shown


class Quote(BaseModel):
    memory: str = Field(description="Its id.")
    name: str
    path: str
    line: int | None = Field(description="Of the file, from 1.")
    label: str
    text: str


class Fix(BaseModel):
    number: int = Field(description="From 1.")
    label: str
    remedy: str
    is_approvable: bool = Field(description="Else a person carries on in the console.")


class Suggestion(BaseModel):
    id: str
    rule: str
    paths: list[str] = Field(description="Absolute, the file to mend first.")
    line: int | None = Field(description="In the first of `paths`, if the fault has one.")
    message: str
    quotes: list[Quote]
    fix: str | None = Field(description="What its first fix does. Null where none is safe.")
    fixes: list[Fix]
    is_doubtful: bool
    state: str
    mark: str = Field(description="Differs whenever its fixes might.")

    @classmethod
    def of(cls, each: Shown) -> Self:
        row = each.row
        lines = (quote.line for quote in each.quotes if quote.line and quote.path == row.paths[0])
        return cls(
            id=row.id,
            rule=row.rule,
            paths=row.paths,
            line=next(lines, None),
            message=each.message,
            quotes=[Quote.model_validate(quote, from_attributes=True) for quote in each.quotes],
            fix=next((fix.label for fix in each.fixes[:1] if fix.is_approvable), None),
            fixes=[
                Fix(number=n, label=fix.label, remedy=fix.remedy, is_approvable=fix.is_approvable)
                for n, fix in enumerate(each.fixes, 1)
            ],
            is_doubtful=row.is_doubtful,
            state=state_of(row),
            mark=mark_of(row),
        )


class SuggestionList(BaseModel):
    suggestions: list[Suggestion]
    checked: int = Field(description="How many memories the rules looked at.")
    withheld_paths: list[str] = Field(description="The files that look secret.")
    failures: list[str] = Field(description="The rules that could not run, and why.")

    @classmethod
    def of(cls, workspace: Workspace, wanted: SuggestionFilter) -> Self:
        in_scope = MemoryFilter(scope_id=wanted.scope_id).conditions()
        with workspace.reading() as session:
            listed = shown(session, workspace.guard(session), list_suggestions(session, wanted))
            return cls(
                suggestions=[Suggestion.of(each) for each in listed],
                checked=memories.count_memories(session, *in_scope, memories.PRESENT),
                withheld_paths=[file.path for file in withheld_files(session, wanted.scope_id)],
                failures=rule_failures(session, wanted.scope_id, wanted.rules),
            )


class Decision(BaseModel):
    id: str = Field(description="The suggestion's.")
    state: str
    until: float | None = Field(description="When a snooze ends, in seconds since 1970.")

    @classmethod
    def of(cls, workspace: Workspace, suggestion_id: str) -> Self:
        with workspace.reading() as session:
            [row] = get_suggestions(session, [suggestion_id])
        return cls(id=row.id, state=row.state, until=row.until)
