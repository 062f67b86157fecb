"""The command that shows what an agent's next session loads."""

from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, current_workspace
from recollate.cli.terminal import counted, remark, say

if TYPE_CHECKING:
    from recollate.context_shapes import SessionContext


def context(
    agent: Annotated[
        str,
        typer.Argument(metavar="AGENT", help="claude, codex, gemini, qwen, opencode or copilot."),
    ],
    cwd: Annotated[str, typer.Option(metavar="DIR", help="Where the session starts.")] = ".",
    as_json: AsJson = False,
) -> None:
    """Print the text that an agent's next session loads, in order, with secrets masked."""
    from recollate.context_shapes import SessionContext
    from recollate.next_session.foresee import foresee

    with current_workspace() as workspace:
        shown = SessionContext.of(foresee(workspace, agent, cwd))
    answer(shown, as_json, _say_context)


def _say_context(shown: "SessionContext") -> None:
    """Only what loads goes to standard output, so that a search of it tells the truth."""
    for file in shown.files:
        remark(f"==> {file.path}")
        say(file.text.rstrip("\n"))
        if file.lost:
            remark(f"--- cut here, past {file.cut}")
        if file.tail:
            say(file.tail)
    for skipped in shown.not_loaded:
        if skipped.fate != "on demand":
            remark(f"Not loaded: {skipped.path}. {skipped.cause}")
    for note in shown.notes:
        remark(note)
    remark(f"{counted(len(shown.files), 'file', 'files')}, about {shown.tokens:,} tokens.")
