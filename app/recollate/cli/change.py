"""Commands that change one memory."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson, Reference, ToScope, ToSource
from recollate.cli.plumbing import author_in, current_workspace
from recollate.cli.receipts import report_memory
from recollate.cli.terminal import can_ask, require_consent

if TYPE_CHECKING:
    from recollate.curate.writing.commit import Outcome

_TEXT_FILE = typer.Option(metavar="F", help="The file that holds its text; - for standard input.")
_DESCRIPTION = typer.Option(metavar="D", help="One line, by which an agent decides to read it.")
Type = Annotated[
    str | None, typer.Option(metavar="T", help="Such as user, feedback, project or reference.")
]


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Its file is named after it.")],
    description: Annotated[str, _DESCRIPTION],
    text_file: Annotated[str, _TEXT_FILE],
    type: Type = None,
    scope: ToScope = "user",
    source: ToSource = None,
    as_json: AsJson = False,
) -> None:
    """Write a new memory, and its pointer."""
    from recollate.cli.text_file import read_text
    from recollate.curate.new import create
    from recollate.curate.references import destination
    from recollate.files.document import Fields

    fields = Fields(name, description, type, read_text(text_file))
    with current_workspace() as workspace:
        scope_id, source_id = destination(workspace, scope, source)
        save = partial(create, workspace, author_in(workspace), scope_id, fields, source_id)
        report_memory(workspace, _asking_before_cut(save, as_json), "Created", as_json)


def edit(
    reference: Reference,
    revision: Annotated[
        int, typer.Option(metavar="R", help="The revision that you read, as `show` prints it.")
    ],
    name: Annotated[str | None, typer.Option(metavar="N", help="Links to it follow.")] = None,
    description: Annotated[str | None, _DESCRIPTION] = None,
    type: Type = None,
    text_file: Annotated[str | None, _TEXT_FILE] = None,
    hook: Annotated[
        str | None, typer.Option(metavar="H", help="The words after its link in the index.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Change a memory, unless it has changed since you read it."""
    from recollate.cli.text_file import read_text
    from recollate.curate.edit import edit
    from recollate.curate.references import memory_id
    from recollate.files.document import Fields

    fields = Fields(name, description, type, None if text_file is None else read_text(text_file))
    with current_workspace() as workspace:
        subject = memory_id(workspace, reference)
        save = partial(edit, workspace, author_in(workspace), subject, revision, fields, hook)
        report_memory(workspace, _asking_before_cut(save, as_json), "Saved", as_json)


def _asking_before_cut(save: Callable[..., "Outcome"], as_json: bool) -> "Outcome":
    from recollate.curate.writing.load_limit import PastTheCut

    try:
        return save(asks_before_cut=can_ask(as_json))
    except PastTheCut as question:
        require_consent(str(question), "Save it anyway?")
        return save()


def pin(reference: Reference, as_json: AsJson = False) -> None:
    """Pin a memory: its pointer moves to the top of the index."""
    from recollate.curate.pin import pin
    from recollate.curate.references import memory_id

    with current_workspace() as workspace:
        outcome = pin(workspace, author_in(workspace), [memory_id(workspace, reference)])
        report_memory(workspace, outcome, "Pinned", as_json)


def unpin(reference: Reference, as_json: AsJson = False) -> None:
    """Unpin a memory: its pointer goes back to where it was."""
    from recollate.curate.pin import unpin
    from recollate.curate.references import memory_id

    with current_workspace() as workspace:
        outcome = unpin(workspace, author_in(workspace), [memory_id(workspace, reference)])
        report_memory(workspace, outcome, "Unpinned", as_json)


def forget(
    reference: Reference,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Never ask first.")] = False,
    passage: Annotated[
        str, typer.Option(metavar="TEXT", help="In Codex's store: ask it to forget just this.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Take a memory from its agent. History keeps every word.

    On a terminal it asks first if the memory is pinned, holds many facts or is tracked by git.
    An instruction file needs a yes there, or --yes anywhere else.
    """
    from recollate.curate.forget import NeedsConfirmation, forget, verb_for
    from recollate.curate.references import memory_id

    with current_workspace() as workspace:
        author, subjects = author_in(workspace), [memory_id(workspace, reference)]
        try:
            outcome = forget(workspace, author, subjects, confirmed=yes, passage=passage)
        except NeedsConfirmation as needed:
            caution = needed.cautions[0]
            if can_ask(as_json):
                require_consent(f"“{caution.name}”: {' '.join(caution.reasons)}", "Forget it?")
            elif caution.is_grave:
                needed.add_note("Give --yes to go ahead.")
                raise
            outcome = forget(workspace, author, subjects, confirmed=True)
        report_memory(workspace, outcome, verb_for(outcome), as_json)


def unforget(reference: Reference, as_json: AsJson = False) -> None:
    """Bring back a forgotten or missing memory, and its pointer."""
    from recollate.curate.references import memory_id
    from recollate.curate.unforget import unforget

    with current_workspace() as workspace:
        subject = memory_id(workspace, reference, gone_first=True)
        outcome = unforget(workspace, author_in(workspace), [subject])
        report_memory(workspace, outcome, "Brought back", as_json)


def move(
    reference: Reference, scope: ToScope, source: ToSource = None, as_json: AsJson = False
) -> None:
    """Move a memory to another scope or source."""
    from recollate.curate.move import move
    from recollate.curate.references import destination, memory_id

    with current_workspace() as workspace:
        subjects, place = [memory_id(workspace, reference)], destination(workspace, scope, source)
        outcome = move(workspace, author_in(workspace), subjects, *place)
        report_memory(workspace, outcome, "Moved", as_json)
