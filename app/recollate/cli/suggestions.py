"""Commands that find faults, and decide on them."""

from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from recollate import limits
from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.receipts import report_change
from recollate.cli.terminal import remark, say
from recollate.errors import Invalid
from recollate.plurals import counted

if TYPE_CHECKING:
    from recollate.curate.workspace import Workspace
    from recollate.shapes.suggestions import Suggestion, SuggestionList

SuggestionId = Annotated[str, typer.Argument(metavar="ID", help="A suggestion's, from `check`.")]

_LONGEST_QUOTE = 240


class Format(StrEnum):
    TEXT = "text"
    GITHUB = "github"


def check(
    path: Annotated[
        str | None,
        typer.Argument(metavar="[PATH]", help="Check this folder alone, and store nothing."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Doubtful suggestions too.")] = False,
    models: Annotated[bool, typer.Option("--models", help="Use the small local models.")] = False,
    rule: Annotated[
        list[str] | None, typer.Option(metavar="R", help="Only this rule. May be repeated.")
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="R", help="Not this rule. May be repeated.")
    ] = None,
    form: Annotated[
        Format, typer.Option("--format", metavar="F", help="`text`, or `github` for annotations.")
    ] = Format.TEXT,
    retired: Annotated[
        list[str] | None,
        typer.Option(metavar="TERM", help="With PATH: a retired term, `old` or `old = new`."),
    ] = None,
    models_folder: Annotated[
        str | None, typer.Option(metavar="DIR", help="With PATH: where the models lie.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List suggestions. Exit status 1 when there are any, or when a rule could not run."""
    from recollate.cli.annotations import annotations
    from recollate.curate.preferences import MODELS_FOLDER, RETIRED_TERMS
    from recollate.shapes.suggestions import SuggestionList
    from recollate.suggest.check import own_settings, scratch_workspace
    from recollate.suggest.findings import look_at_everything_again, refresh
    from recollate.suggest.listing import SuggestionFilter
    from recollate.suggest.registry import chosen_rules

    try:
        rules = chosen_rules(rule or [], skip or [])
    except Invalid as unknown:  # which must not pass for a finding
        raise typer.BadParameter(str(unknown)) from None
    given = {RETIRED_TERMS: "\n".join(retired or []), MODELS_FOLDER: models_folder}
    settings = {name: value for name, value in given.items() if value}
    if settings and path is None:
        raise typer.BadParameter(f"That needs a PATH. Without one, set {' and '.join(settings)}.")
    if as_json and form != Format.TEXT:
        raise typer.BadParameter("Give --json or --format, not both.")
    with (
        current_workspace() if path is None else scratch_workspace(path, own_settings() | settings)
    ) as workspace:
        look_at_everything_again(workspace)
        refresh(workspace, only=rules, models=models or None)
        wanted = SuggestionFilter(doubtful=None if everything else False, rules=rules or ())
        found = SuggestionList.of(workspace, wanted)
    if form == Format.GITHUB:
        for line in annotations(found):
            say(line)
        remark(_verdict(found))
    else:
        answer(found, as_json, lambda _: _say_suggestions(found, are_stored=path is None))
    if found.suggestions or found.failures:
        raise typer.Exit(1)


def fix(
    suggestion: SuggestionId,
    number: Annotated[
        int, typer.Option("--fix", min=1, metavar="N", help="Which of its fixes.")
    ] = 1,
    text: Annotated[
        str | None, typer.Option(metavar="T", help="In place of the fix's own text.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Apply a suggestion's fix, as a change that can be reverted."""
    from recollate.files.lines import plain
    from recollate.shapes.memories import ChangedMemories
    from recollate.suggest.decide import Choice, approve

    with current_workspace() as workspace:
        choice = Choice(plain(suggestion), number - 1, text and plain(text))
        outcome = approve(workspace, author_in(workspace), [choice])
        if outcome.change_id is None:
            sentence = "Approved. No file needed changing."
            answer(ChangedMemories.of(workspace, outcome), as_json, lambda _: say(sentence))
        else:
            mended = [memory.path for memory in outcome.memories]
            what = ", ".join(mended) if len(mended) < 4 else f"{len(mended):,} files"
            report_change(workspace, outcome, f"Mended {what}.", as_json)


def reject(suggestion: SuggestionId, as_json: AsJson = False) -> None:
    """Hide a suggestion until its evidence changes."""
    from recollate.files.lines import plain
    from recollate.suggest import decide

    with current_workspace() as workspace:
        decide.reject(workspace, author_in(workspace), [plain(suggestion)])
        _report(workspace, suggestion, f"Rejected. To undo: recollate reopen {suggestion}", as_json)


def snooze(
    suggestion: SuggestionId,
    days: Annotated[int, typer.Option(metavar="N", help="For how long.")] = limits.SNOOZE_DAYS,
    as_json: AsJson = False,
) -> None:
    """Hide a suggestion for a while."""
    from recollate.files.lines import plain
    from recollate.suggest import decide

    with current_workspace() as workspace:
        decide.snooze(workspace, author_in(workspace), [plain(suggestion)], days)
        _report(workspace, suggestion, f"Snoozed for {counted(days, 'day')}.", as_json)


def reopen(suggestion: SuggestionId, as_json: AsJson = False) -> None:
    """Take back the decision on a suggestion, with the change that it made."""
    from recollate.files.lines import plain
    from recollate.suggest.undo import undo

    with current_workspace() as workspace:
        warnings = undo(workspace, author_in(workspace), [plain(suggestion)])
        _report(workspace, suggestion, " ".join(["It is pending again.", *warnings]), as_json)


def _report(workspace: "Workspace", suggestion_id: str, sentence: str, as_json: bool) -> None:
    from recollate.shapes.suggestions import Decision

    answer(Decision.of(workspace, suggestion_id), as_json, lambda _: say(sentence))


def _say_suggestions(found: "SuggestionList", *, are_stored: bool) -> None:
    for each in found.suggestions:
        say("\n".join(_lines_of(each, is_stored=are_stored)))
    remark(_verdict(found))
    for path in found.withheld_paths:
        remark(f"{path} looks secret, so it was not checked.")
    for failure in found.failures:
        remark(failure)


def _lines_of(suggestion: "Suggestion", *, is_stored: bool) -> Iterator[str]:
    """The id of a suggestion that was not stored leads nowhere, so it is left out."""
    labels = [suggestion.rule]
    if is_stored:
        labels.append(suggestion.id)
    if suggestion.is_doubtful:
        labels.append("doubtful")
    yield _place(suggestion.paths[0], suggestion.line)
    yield f"  {suggestion.message} [{', '.join(labels)}]"
    for quote in suggestion.quotes:
        words = " ".join(quote.text.split())
        if len(words) > _LONGEST_QUOTE:
            words = words[:_LONGEST_QUOTE] + "…"
        yield f"  > {_place(quote.name, quote.line)}: {words}"
    for option in suggestion.fixes:
        if is_stored and option.is_approvable:
            which = f" --fix {option.number}" if option.number > 1 else ""
            yield f"  {option.label}: recollate fix {suggestion.id}{which}"


def _place(file: str, line: int | None) -> str:
    return f"{file}:{line}" if line else file


def _verdict(found: "SuggestionList") -> str:
    count = len(found.suggestions)
    is_sound = not (count or found.failures)
    verdict = "Nothing to mend" if is_sound else counted(count, "suggestion")
    return f"{verdict}. Checked {counted(found.checked, 'memory')}."
