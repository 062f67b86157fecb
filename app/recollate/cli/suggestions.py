"""Commands that find faults, and mend or dismiss them."""

from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.receipts import report_change
from recollate.cli.terminal import counted, remark, say

if TYPE_CHECKING:
    from recollate.suggestion_shapes import SuggestionList

SuggestionId = Annotated[str, typer.Argument(metavar="ID", help="A suggestion's, from `check`.")]


def check(
    path: Annotated[
        str | None,
        typer.Argument(metavar="[PATH]", help="Check this folder alone, and store nothing."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Doubtful suggestions too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List suggestions. Exit status 1 when there are any."""
    from recollate.suggest.check import scratch_workspace
    from recollate.suggest.findings import refresh
    from recollate.suggest.listing import SuggestionFilter
    from recollate.suggestion_shapes import SuggestionList

    with current_workspace() if path is None else scratch_workspace(path) as workspace:
        refresh(workspace)
        with workspace.reading() as session:
            found = SuggestionList.of(
                session, SuggestionFilter(doubtful=None if everything else False)
            )
    answer(found, as_json, lambda _: _say_suggestions(found, are_stored=path is None))
    if found.suggestions:
        raise typer.Exit(1)


def fix(suggestion: SuggestionId, as_json: AsJson = False) -> None:
    """Apply a suggestion's fix, as a change that can be reverted."""
    from recollate.files.lines import plain
    from recollate.suggest.decide import Choice, approve

    with current_workspace() as workspace:
        outcome = approve(workspace, author_in(workspace), [Choice(plain(suggestion))])
        paths = ", ".join(memory.path for memory in outcome.memories)
        report_change(workspace, outcome, f"Mended {paths}.", as_json)


def dismiss(suggestion: SuggestionId, as_json: AsJson = False) -> None:
    """Hide a suggestion until its evidence changes."""
    from recollate.files.lines import plain
    from recollate.suggest.decide import reject
    from recollate.suggest.findings import refresh
    from recollate.suggestion_shapes import Dismissed

    with current_workspace() as workspace:
        refresh(workspace)
        reject(workspace, author_in(workspace), [plain(suggestion)])
    sentence = "Dismissed. `recollate check --all` still lists it."
    answer(Dismissed(dismissed=suggestion), as_json, lambda _: say(sentence))


def _say_suggestions(found: "SuggestionList", *, are_stored: bool) -> None:
    """The ids of suggestions that were not stored lead nowhere, so they are left out."""
    for each in found.suggestions:
        label = [each.rule, *[each.id] * are_stored, *["doubtful"] * each.is_doubtful]
        say(f"{each.paths[0]}\n  {each.message} [{', '.join(label)}]")
        if each.fix and are_stored:
            say(f"  {each.fix}: recollate fix {each.id}")
    count = len(found.suggestions)
    verdict = f"{counted(count, 'suggestion', 'suggestions')}." if count else "Nothing to mend."
    remark(f"{verdict} Checked {counted(found.checked, 'memory', 'memories')}.")
    for path in found.withheld_paths:
        remark(f"{path} looks secret, so it was not checked.")
