"""The command that reverts all that one agent did."""

from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.terminal import can_ask, remark, require_consent, say, say_table

if TYPE_CHECKING:
    from recollate.shapes.sweep import AgentRevert


def revert_agent(
    author: Annotated[str, typer.Argument(metavar="AUTHOR", help="As `changes` names it.")],
    since: Annotated[
        str, typer.Option(metavar="T", help="As 2026-03-01, 2026-03-01T14:30, or 2h for ago.")
    ],
    until: Annotated[str | None, typer.Option(metavar="T", help="Else until now.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Revert without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """Revert all that one agent did in a span of time, as one change.

    Without --yes it asks on a terminal, and elsewhere only previews.
    """
    from recollate.review import sweep
    from recollate.review.sweep_span import Span
    from recollate.shapes.sweep import AgentRevert

    with current_workspace() as workspace:
        with workspace.reading() as session:
            span = Span.of(session, author, since, until)
        preview = AgentRevert.of(sweep.preview_sweep(workspace, span))
        if not as_json:
            _say_preview(preview)
        if not preview.files or not (yes or can_ask(as_json)):
            answer(preview, as_json, _say_how)
            return
        if not yes:
            require_consent("History keeps today's text.", "Revert these?")
        done = sweep.revert_agent(workspace, author_in(workspace), span, preview.previewed_at)
    answer(AgentRevert.of(done), as_json, _say_reverted)


def _say_preview(preview: "AgentRevert") -> None:
    rows = [
        (each.action, each.name, "keeps later work" if each.keeps_later_work else "")
        for each in preview.files
    ]
    say_table(rows + [("leave", each.name, each.why) for each in preview.left])
    if not preview.files:
        say(f"Nothing that {preview.author} did then is left to revert.")


def _say_how(preview: "AgentRevert") -> None:
    if preview.files:
        remark("Nothing was changed. To revert these, give --yes.")


def _say_reverted(done: "AgentRevert") -> None:
    say(f"Reverted {len(done.files):,} of the files. To undo: recollate revert {done.change}")
    for warning in done.warnings:
        remark(warning)
