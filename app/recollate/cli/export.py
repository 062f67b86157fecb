"""`recollate export`."""

import os
from typing import Annotated

import typer

from recollate.cli.options import AsJson, InScope
from recollate.cli.plumbing import current_workspace, say_json
from recollate.cli.terminal import remark, say
from recollate.plurals import counted


def export(
    path: Annotated[
        str,
        typer.Argument(
            metavar="[FILE]", help="The zip to write, or a folder for it.", show_default=False
        ),
    ] = ".",
    scope: InScope = None,
    full: Annotated[
        bool, typer.Option("--full", help="With all history, pins and reviews: a backup.")
    ] = False,
    with_withheld: Annotated[
        bool, typer.Option("--with-withheld", help="With the memories that look secret.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write memories to a zip of Markdown files, or with --full a backup."""
    from recollate.curate.references import scope_id
    from recollate.transfer.export.selection import Selection
    from recollate.transfer.export.writing import FileExists, export_to, suggested_name

    with current_workspace() as workspace:
        wanted = Selection(scope_id(workspace, scope) if scope else None, full, with_withheld)
        if os.path.isdir(path):
            path = os.path.join(path, suggested_name(workspace, wanted))
        try:
            exported = export_to(workspace, wanted, path, overwrite=force)
        except FileExists as refusal:
            refusal.add_note("Give --force to replace it.")
            raise
    path = os.path.abspath(path)
    if as_json:
        say_json(
            {
                "path": path,
                "full": full,
                "memories": exported.memories,
                "withheld": exported.exposure.left_out,
                "secrets": exported.exposure.count,
                "warnings": exported.warnings,
            }
        )
        return
    history = ", with all history," if full else ""
    say(f"Exported {counted(exported.memories, 'memory')}{history} to {path}")
    for warning in exported.warnings:
        remark(warning)
