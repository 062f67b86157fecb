"""Arguments and options that several commands share."""

from typing import Annotated

import typer

from recollate import limits

AsJson = Annotated[bool, typer.Option("--json", help="Answer in JSON.")]
Reference = Annotated[
    str, typer.Argument(metavar="REF", help="A memory's id, its file's path, or a unique name.")
]
Limit = Annotated[
    int | None,
    typer.Option(min=1, max=limits.LARGEST_NUMBER, metavar="N", help="At most this many."),
]
InScope = Annotated[
    str | None, typer.Option(metavar="S", help="Only `user`, or one project by name or path.")
]
ToScope = Annotated[str, typer.Option(metavar="S", help="`user`, or a project's name or path.")]
ToSource = Annotated[
    str | None,
    typer.Option(metavar="LABEL", help="Which of the scope's folders, such as 'Shared store'."),
]
