"""Commands that save, list and restore checkpoints."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson, InScope, Limit
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.terminal import can_ask, remark, require_consent, say, say_table

if TYPE_CHECKING:
    from recollate.shapes.checkpoints import CheckpointList, Restoration


def save(
    label: Annotated[str | None, typer.Argument(metavar="[LABEL]")] = None, as_json: AsJson = False
) -> None:
    """Mark this point in the history."""
    from recollate.curate.checkpoint import save_checkpoint
    from recollate.shapes.checkpoints import Checkpoint

    with current_workspace() as workspace:
        saved = Checkpoint.of(save_checkpoint(workspace, author_in(workspace), label))
    answer(saved, as_json, lambda _: say(f"Saved checkpoint {saved.id}: {saved.label}"))


def list_checkpoints(limit: Limit = None, as_json: AsJson = False) -> None:
    """List checkpoints, newest first."""
    from recollate.shapes.checkpoints import CheckpointList

    with current_workspace() as workspace, workspace.reading() as session:
        listed = CheckpointList.of(session, limit)
    answer(listed, as_json, _say_list)


def restore(
    checkpoint: Annotated[str, typer.Argument(metavar="CHECKPOINT", help="Its id or label.")],
    scope: InScope = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Restore without asking.")] = False,
    accept_secrets: Annotated[
        bool, typer.Option("--accept-secrets", help="Even if that puts a secret back on disk.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare a checkpoint with now, and restore it as one change.

    Without --yes it asks on a terminal, and elsewhere only compares.
    """
    from recollate.shapes.checkpoints import Restoration

    with current_workspace() as workspace:
        preview = Restoration.preview(workspace, checkpoint, scope)
        if not as_json:
            _say_preview(preview)
        if not preview.differences or not (yes or can_ask(as_json)):
            answer(preview, as_json, _say_how)
            return
        if not yes:
            require_consent("History keeps today's text.", "Restore it?")
        done = preview.carried_out(workspace, author_in(workspace), accept_secrets=accept_secrets)
    answer(done, as_json, _say_restored)


def _say_list(listed: "CheckpointList") -> None:
    say_table(
        [
            (
                str(c.id),
                f"{datetime.fromisoformat(c.time).astimezone():%Y-%m-%d %H:%M}",
                c.author,
                c.label,
            )
            for c in listed.checkpoints
        ]
    )
    if not listed.checkpoints:
        remark("No checkpoints yet. `recollate checkpoint save LABEL` makes one.")


def _say_preview(preview: "Restoration") -> None:
    say_table([(each.action, each.name, each.path) for each in preview.differences])
    if not preview.differences:
        say("The memory is as it was at that checkpoint.")


def _say_restored(done: "Restoration") -> None:
    say(f"Restored checkpoint {done.checkpoint.id}. To undo: recollate revert {done.change}")
    for warning in done.warnings:
        remark(warning)


def _say_how(preview: "Restoration") -> None:
    if preview.differences:
        remark("Nothing was changed. To restore it, give --yes.")
