"""Commands that read and revert changes."""

import os
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson, Limit
from recollate.cli.plumbing import answer, author_in, current_workspace, readable_workspace
from recollate.cli.receipts import report_change
from recollate.cli.terminal import can_ask, remark, require_consent, say_bytes, say_table

if TYPE_CHECKING:
    from recollate.shapes.changes import Change, ChangeList

_MOST_NAMES = 3


def changes(
    reference: Annotated[
        str | None, typer.Argument(metavar="[REF]", help="Only the changes to this memory.")
    ] = None,
    limit: Limit = None,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="The audit trail, with reviews, for a spreadsheet.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List changes, newest first, those of agents too."""
    from recollate.shapes.changes import ChangeList
    from recollate.store.history import ChangeFilter
    from recollate.store.memories import find_memory

    if as_csv and as_json:
        raise typer.BadParameter("Give --csv or --json, not both.")
    with readable_workspace() as workspace:
        with workspace.reading() as session:
            key = None if reference is None else find_memory(session, reference).key
            wanted = ChangeFilter(memory_key=key)
            listed = None if as_csv else ChangeList.of(session, wanted, limit)
        if listed is None:
            from recollate.review import audit, audit_csv

            say_bytes(audit_csv.as_csv(islice(audit.audit_rows(workspace, wanted), limit)))
        else:
            answer(listed, as_json, _say_changes)


def revert(
    change: Annotated[int, typer.Argument(metavar="CHANGE", help="Its id, from `changes`.")],
    restore: Annotated[
        bool,
        typer.Option("--restore", help="Go back to the version before it, dropping later work."),
    ] = False,
    accept_secrets: Annotated[
        bool, typer.Option("--accept-secrets", help="Even if that puts a secret back on disk.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Undo one change, and keep the later ones."""
    from recollate.curate.guard import SecretFound
    from recollate.curate.revert import ChangedSince, Mode, revert

    mode = Mode.RESTORE if restore else Mode.ALONE
    with current_workspace() as workspace:
        author = author_in(workspace)
        try:
            outcome = revert(workspace, author, change, mode, accept_secrets=accept_secrets)
        except ChangedSince as refusal:
            refusal.add_note("For that, give --restore.")
            raise
        except SecretFound as refusal:
            if not can_ask(as_json):
                refusal.add_note("For that, give --accept-secrets.")
                raise
            findings = (f"  {s.kind}, in {s.place}: {s.excerpt}" for s in refusal.sightings)
            facts = "\n".join(["This would put back on disk what looks secret:", *findings])
            require_consent(facts, "Revert all the same?")
            outcome = revert(workspace, author, change, mode, accept_secrets=True)
        report_change(workspace, outcome, f"Reverted change {change}.", as_json)


def _say_changes(listed: "ChangeList") -> None:
    say_table([_row(change) for change in listed.changes])
    if not listed.changes:
        remark("No changes yet.")


def _row(change: "Change") -> tuple[str, ...]:
    """File names, since a whole path would not fit on the line. The JSON has the paths."""
    time = datetime.fromisoformat(change.time).astimezone().strftime("%Y-%m-%d %H:%M")
    names = list(dict.fromkeys(map(os.path.basename, change.paths)))
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    files = ", ".join(names[:_MOST_NAMES]) + more
    return str(change.id), time, change.operation, change.author, files
