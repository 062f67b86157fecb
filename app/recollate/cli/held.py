"""Commands that decide on held saves. `review list` lists them."""

from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.terminal import remark, say

if TYPE_CHECKING:
    from recollate.shapes.held import HeldInFull

HeldId = Annotated[int, typer.Argument(metavar="ID", help="From `review list`.")]


def show(held: HeldId, as_json: AsJson = False) -> None:
    """Print what approving a held save would change, with its risks and comments."""
    from recollate.shapes.held import HeldInFull

    with current_workspace() as workspace:
        answer(HeldInFull.read(workspace, held), as_json, _say_held)


def approve(held: HeldId, as_json: AsJson = False) -> None:
    """Carry a held save out, under its agent's name."""
    from recollate.review import held_decisions
    from recollate.shapes.held import HeldInFull

    with current_workspace() as workspace:
        outcome = held_decisions.approve(workspace, author_in(workspace), held)
        answer(HeldInFull.read(workspace, held, outcome.warnings), as_json, _say_decided)


def reject(held: HeldId, as_json: AsJson = False) -> None:
    """Turn a held save down."""
    from recollate.review import held_decisions
    from recollate.shapes.held import HeldInFull

    with current_workspace() as workspace:
        held_decisions.reject(workspace, author_in(workspace), held)
        answer(HeldInFull.read(workspace, held), as_json, _say_decided)


def undo(held: HeldId, as_json: AsJson = False) -> None:
    """Take the decision on a held save back, so that it waits again."""
    from recollate.review import held_decisions
    from recollate.shapes.held import HeldInFull

    with current_workspace() as workspace:
        held_decisions.undo_decision(workspace, author_in(workspace), held)
        answer(HeldInFull.read(workspace, held), as_json, lambda _: say("It is held again."))


def comment(
    held: HeldId, text: Annotated[str, typer.Argument(metavar="TEXT")], as_json: AsJson = False
) -> None:
    """Comment on a held save. No agent's tool shows it."""
    from recollate.review import held_decisions
    from recollate.shapes.held import HeldInFull

    with current_workspace() as workspace:
        held_decisions.comment_on_held(workspace, author_in(workspace), held, text)
        answer(HeldInFull.read(workspace, held), as_json, lambda _: say("Comment added."))


def _say_held(held: "HeldInFull") -> None:
    say(f"{held.author} asks to {held.operation} “{held.name}”.")
    notes = list(held.why)
    if held.obstacle:
        notes.append(held.obstacle)
    if held.is_token_revoked:
        notes.append("The token that sent this has been revoked since.")
    if held.decided_by:
        notes.append(f"{held.decided_by} has {held.state} it.")
    indented = [f"  {note}" for note in notes or ["Low risk"]]
    say("\n".join(indented + held.diff))
    for each in held.comments:
        say(f"{each.author}: {each.text}")


def _say_decided(held: "HeldInFull") -> None:
    say(f"{held.state.capitalize()} “{held.name}”. To undo: recollate held undo {held.id}")
    for warning in held.warnings:
        remark(warning)
