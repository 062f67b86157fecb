"""Commands for the folders that Recollate does not find by itself."""

import os
from typing import Annotated, Literal

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, author_in, catch_up_visibly, current_workspace
from recollate.cli.terminal import say
from recollate.plurals import counted

Folder = Annotated[str, typer.Argument(metavar="PATH", help="The folder.")]


def add(
    path: Folder,
    kind: Annotated[
        Literal["project", "folder"] | None,
        typer.Option("--as", help="What it is, if the guess from its files is wrong."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a project, or a plain folder of memory files."""
    from recollate.curate.sources import FolderKind, add_folder
    from recollate.shapes.scopes import ScopeList

    with current_workspace() as workspace:
        row = add_folder(workspace, path, FolderKind(kind) if kind else None)
        catch_up_visibly(workspace)
        with workspace.reading() as session:
            scope = ScopeList.of(session, [row]).scopes[0]
    count = counted(scope.memories, "memory")
    sentence = f"Added {_whole(path)}. Its scope, “{scope.name}”, has {count}."
    answer(scope, as_json, lambda _: say(sentence))


def remove(path: Folder, as_json: AsJson = False) -> None:
    """Stop following an added folder. Its files and its history stay."""
    from recollate.curate.sources import remove_folder
    from recollate.shapes.scopes import Removed

    with current_workspace() as workspace:
        remove_folder(workspace, author_in(workspace), path)
    sentence = f"Removed {_whole(path)} from Recollate. Its files are as they were."
    answer(Removed(removed=_whole(path)), as_json, lambda _: say(sentence))


def relocate(
    old: Annotated[
        str, typer.Argument(metavar="OLD", help="Its old folder or name, or a memory folder.")
    ],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The project's folder today.")],
    as_json: AsJson = False,
) -> None:
    """Move the memory of a project that has moved to where its agents now look for it."""
    from recollate.cli.receipts import report_change
    from recollate.curate.stranded import relocate, stranded_at

    with current_workspace() as workspace:
        with workspace.reading() as session:
            source_ids = [source.id for source in stranded_at(session, old)]
        outcome = relocate(workspace, author_in(workspace), source_ids, new)
        count = counted(len(outcome.memories), "memory")
        report_change(workspace, outcome, f"Moved {count} to {_whole(new)}.", as_json)


def _whole(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
