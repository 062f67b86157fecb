"""What every command does: open the workspace, catch up, and print an answer or a refusal."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import wraps
from typing import TYPE_CHECKING, TypeVar

import typer

from recollate.cli.terminal import indexing_progress, remark, say
from recollate.errors import Mended, Refusal

if TYPE_CHECKING:
    from pydantic import BaseModel

    from recollate.curate.authors import Author
    from recollate.curate.workspace import Workspace

Shape = TypeVar("Shape", bound="BaseModel")


@contextmanager
def workspace_as_it_is() -> Iterator[Workspace]:
    from recollate.curate.safekeeping.upkeep import back_up_soon
    from recollate.curate.workspace import Workspace

    with closing(Workspace()) as workspace:
        try:
            yield workspace
        finally:
            tell_of_recovery(workspace)
        back_up_soon(workspace.file)


def tell_of_recovery(workspace: Workspace) -> None:
    from recollate.curate.safekeeping.recovery_news import news_for_a_command

    if news := news_for_a_command(workspace):
        remark(news)


@contextmanager
def current_workspace() -> Iterator[Workspace]:
    """The workspace, caught up with the disk."""
    with workspace_as_it_is() as workspace:
        catch_up_visibly(workspace)
        yield workspace


@contextmanager
def readable_workspace() -> Iterator[Workspace]:
    """For a command that only reads, and so goes on if outside changes cannot be recorded."""
    from recollate.files.faults import Unwritable

    with workspace_as_it_is() as workspace:
        try:
            catch_up_visibly(workspace)
        except Unwritable as cause:
            remark(f"{cause} This is what was last recorded.")
        yield workspace


def catch_up_visibly(workspace: Workspace) -> None:
    from recollate.curate.catching_up.catch_up import catch_up

    with indexing_progress() as progress:
        try:
            catch_up(workspace, progress)
        except Mended:
            catch_up(workspace, progress)


def author_in(workspace: Workspace) -> Author:
    from recollate.curate.authors import at_command_line

    return at_command_line(workspace.owner_id)


def answer(shape: Shape, as_json: bool, in_words: Callable[[Shape], None]) -> None:
    if as_json:
        say_json(shape.model_dump(mode="json"))
    else:
        in_words(shape)


def say_json(value: object) -> None:
    """In ASCII, which every encoding carries unharmed and no terminal acts on."""
    say(json.dumps(value))


def again_once_mended(command: Callable[..., None]) -> Callable[..., None]:
    """For a command that only reads."""

    @wraps(command)
    def run(**arguments: object) -> None:
        try:
            command(**arguments)
        except Mended:
            command(**arguments)

    return run


def answering_refusals(command: Callable[..., None]) -> Callable[..., None]:
    """A refusal's notes (`add_note`) are advice for a person, such as an option to give."""

    @wraps(command)
    def run(**arguments: object) -> None:
        try:
            try:
                command(**arguments)
            except OSError as error:
                from recollate.files.faults import as_refusal

                raise as_refusal(error) from None
        except Refusal as refusal:
            if arguments.get("as_json"):
                say_json(refusal.as_json())
            else:
                remark(" ".join([str(refusal), *getattr(refusal, "__notes__", ())]))
            raise typer.Exit(1) from None

    return run
