"""Importing another store, or one of our exports."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.terminal import can_ask, remark, require_consent, say, say_table
from recollate.plurals import counted

if TYPE_CHECKING:
    from recollate.shapes.imports import ImportEntry, ImportResult

_MOST_LISTED = 50  # of each outcome; --json has them all
_FEW = 10


def import_(
    path: Annotated[
        str, typer.Argument(metavar="PATH", help="A folder, a zip, or a JSON or SQLite file.")
    ],
    format_key: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="F",
            help="If unclear: recollate, markdown, agent-fleet, mem0, claude-mem or cortex.",
        ),
    ] = None,
    scope: Annotated[
        str | None, typer.Option(metavar="S", help="Put all of it in this scope.")
    ] = None,
    with_sensitive: Annotated[
        bool, typer.Option("--with-sensitive", help="Also what its own store marks as sensitive.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Import without asking.")] = False,
    preview: Annotated[
        str | None, typer.Option(metavar="ID", help="Only if it is still as in this preview.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Import an export, Markdown, or another tool's memory, as one change.

    Without --yes it asks on a terminal, and elsewhere only previews.
    """
    from recollate.curate.scratch import scratch_folder
    from recollate.shapes.imports import ImportResult
    from recollate.transfer.jobs import job_for
    from recollate.transfer.parcel import open_parcel

    def say_entries(result: ImportResult) -> None:
        _say_entries(result)
        if result.sensitive and not with_sensitive:
            remark("To take what is marked as sensitive, add --with-sensitive.")

    with (
        current_workspace() as workspace,
        scratch_folder(workspace) as scratch,
        open_parcel(os.path.expanduser(path), scratch) as parcel,
    ):
        author = author_in(workspace)
        job = job_for(workspace, author, parcel, format_key, scope, with_sensitive=with_sensitive)
        if not yes:
            proposed = ImportResult.previewed(job)
            answer(proposed, as_json, say_entries)
            if not ((proposed.to_write or proposed.backup) and can_ask(as_json)):
                if not as_json:
                    _say_how(proposed)
                return
            if proposed.backup:
                require_consent("A restore has no revert.", "Restore this backup?")
            else:
                require_consent("One revert undoes it.", "Import the new and changed ones?")
            preview = preview or proposed.preview
        done = ImportResult.carried_out(job, author, preview)
    if yes and not as_json:
        say_entries(done)
    answer(done, as_json, _say_done)


def _say_entries(result: "ImportResult") -> None:
    if backup := result.backup:
        say(
            f"A backup of {backup.created.astimezone():%Y-%m-%d %H:%M}: "
            f"{counted(backup.memories, 'memory')}, "
            f"{backup.gone:,} more put away, "
            f"and {counted(backup.changes, 'change')}."
        )
        say("\n".join(result.warnings))
        return
    for outcome, count in result.counts.items():
        if not count:
            continue
        say(f"{outcome.capitalize()}: {count:,}")
        entries = result.having(outcome)[: _FEW if outcome == "same" else _MOST_LISTED]
        if outcome == "changed":
            say("\n".join(line for entry in entries for line in _with_diff(entry)))
        else:
            say_table([("", entry.name, entry.scope or "", entry.note) for entry in entries])
        if count > len(entries):
            say(f"  and {count - len(entries):,} more, which --json lists")
    for scope in result.scopes:
        known = f" (matched by {scope.found_by})" if scope.found_by else ""
        which = " (a new project)" if scope.is_new else known
        say(f"To {scope.title}{which}: {counted(scope.memories, 'memory')}")
    say(f"Read as {result.title}.")
    for warning in result.warnings:
        remark(warning)


def _with_diff(entry: "ImportEntry") -> Iterator[str]:
    from recollate.files.diff import diff

    yield f"  {entry.name}  {entry.scope}  {entry.note}".rstrip()
    changes = diff(entry.before or "", entry.after or "", context=0, max_rows=200)
    for hunk in changes.hunks:
        for sign, sides in (("-", [r.before for r in hunk]), ("+", [r.after for r in hunk])):
            for side in filter(None, sides):
                yield f"    {sign} {''.join(piece.text for piece in side.pieces)}"
    if changes.omitted_rows:
        yield f"    and {counted(changes.omitted_rows, 'more line')}"


def _say_how(result: "ImportResult") -> None:
    if result.to_write or result.backup:
        remark(f"Nothing was changed. To import this, add --yes --preview {result.preview}")
    else:
        remark("There is nothing new in it.")


def _say_done(result: "ImportResult") -> None:
    if result.backup:
        say("Restored the backup, with its history.")
    elif result.change is None:
        say("There is nothing new in it, so nothing was changed.")
    else:
        imported = counted(result.to_write, "memory")
        say(f"Imported {imported}. To undo: recollate revert {result.change}")
