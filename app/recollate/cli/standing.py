"""Commands that decide how agents get a memory."""

from typing import Annotated

import typer

from recollate.cli.options import AsJson, Reference
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.receipts import report_memory
from recollate.cli.terminal import say
from recollate.standing import Standing, Verdict


def status(
    reference: Reference,
    new_status: Annotated[Standing, typer.Argument(metavar="STATUS", help=", ".join(Standing))],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Agents see it.")] = "",
    successor: Annotated[
        str | None, typer.Option(metavar="REF", help="The memory that supersedes it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Set a memory's status."""
    from recollate.curate.references import memory_id
    from recollate.curate.status import set_status

    with current_workspace() as workspace:
        subjects = [memory_id(workspace, reference)]
        successor_id = successor and memory_id(workspace, successor)
        outcome = set_status(
            workspace, author_in(workspace), subjects, new_status, reason, successor_id
        )
        report_memory(workspace, outcome, f"Now {new_status}:", as_json)


def rate(
    reference: Reference,
    verdict: Annotated[Verdict, typer.Argument(metavar="VERDICT", help=", ".join(Verdict))],
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why.")] = "",
    as_json: AsJson = False,
) -> None:
    """Rate a memory, or confirm that it is still true."""
    from recollate.curate.rate import rate
    from recollate.curate.references import memory_id
    from recollate.shapes.memories import RankedMemory

    with current_workspace() as workspace:
        memory = rate(
            workspace, author_in(workspace), memory_id(workspace, reference), verdict, note
        )
        answer(RankedMemory.of(workspace, memory), as_json, lambda ranked: say(ranked.rank))
