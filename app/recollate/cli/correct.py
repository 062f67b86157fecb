"""The command that corrects a claim in every copy."""

import os
import textwrap
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.terminal import remark, say
from recollate.plurals import counted

if TYPE_CHECKING:
    from recollate.shapes.corrections import CorrectionCheck, CorrectionResult

_Many = list[str] | None
_INSERTING = ("correction", "new memory", "note", "addition")


def correct(
    wrong: Annotated[str, typer.Argument(metavar="WRONG", help="The claim, in its own words.")],
    *,
    right: Annotated[str, typer.Option(metavar="TEXT", help="What is right.")],
    source: Annotated[str, typer.Option(metavar="TEXT", help="How you know.")],
    summary: Annotated[
        str, typer.Option(metavar="TEXT", help="Shorter, for titles, descriptions and pointers.")
    ] = "",
    mode: Annotated[
        str | None,
        typer.Option(
            metavar="M",
            help="in-place, replace or supersede. Else memories are corrected in place, and "
            "lines of instruction files are replaced.",
        ),
    ] = None,
    scope: Annotated[
        str | None, typer.Option(metavar="S", help="`user`, or another project than this folder's.")
    ] = None,
    everywhere: Annotated[bool, typer.Option("--everywhere", help="In every project.")] = False,
    tick: Annotated[
        _Many, typer.Option(metavar="EDIT", help="Make an offered edit too: its id, or its file.")
    ] = None,
    leave_out: Annotated[
        _Many, typer.Option(metavar="EDIT", help="Skip an edit: its id, or its file.")
    ] = None,
    text: Annotated[
        _Many, typer.Option(metavar="ID=TEXT", help="Your own words for an edit.")
    ] = None,
    add_to: Annotated[
        _Many, typer.Option(metavar="AGENT", help="Put the right fact in its instruction file.")
    ] = None,
    seen: Annotated[
        str | None,
        typer.Option(metavar="MARK", help="Refuse if a file changed since that preview."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Make the edits.")] = False,
    as_json: AsJson = False,
) -> None:
    """Correct a wrong claim in every copy, and check each agent. Without --yes, only preview."""
    if scope and everywhere:
        raise typer.BadParameter("Give --scope or --everywhere, not both.")
    if any("=" not in each for each in text or ()):
        raise typer.BadParameter("--text takes an edit's id, then =, then its words.")

    from recollate.curate.correct import correct as action
    from recollate.curate.correct.choices import Choices
    from recollate.curate.correct.coverage import coverage_for
    from recollate.curate.correct.fact import Fact, parse_mode
    from recollate.curate.correct.record import Correcting
    from recollate.errors import Invalid
    from recollate.next_session.arrival import check_correction
    from recollate.shapes.corrections import CorrectionResult

    try:
        way = parse_mode(mode)
    except Invalid as refusal:
        raise typer.BadParameter(str(refusal), param_hint="--mode") from None
    texts = dict(each.split("=", 1) for each in text or ())
    choices = Choices(tick or (), leave_out or (), texts, add_to or (), seen)
    with current_workspace() as workspace:
        coverage = coverage_for(workspace, scope, everywhere=everywhere, folder=os.curdir)
        wanted = Correcting(Fact(wrong, right, source, summary), coverage, way)
        if yes:
            done = action.correct(workspace, author_in(workspace), wanted, choices)
            change_id = done.outcome.change_id
            check = check_correction(workspace, change_id) if change_id else None
            result = CorrectionResult.of(done.proposal, done.outcome.warnings, check)
        else:
            proposal = action.propose(workspace, wanted, choices)
            result = CorrectionResult.of(proposal, proposal.warnings)
    answer(result, as_json, _say_result if yes else _say_preview)


def _say_preview(result: "CorrectionResult") -> None:
    _say_edits(result)
    count = sum(edit.ticked for edit in result.edits)
    if count:
        edits = counted(count, "edit")
        remark(f"Nothing was changed. To make the {edits} marked [x], add --yes.")
    elif result.not_corrected or any(edit.part != "addition" for edit in result.edits):
        remark("No edit is ticked. To make one, add --tick with its id, and --yes.")
    else:
        remark("No memory or instruction file makes that claim without a correction above it.")


def _say_edits(result: "CorrectionResult") -> None:
    for path, edits in groupby(result.edits, lambda edit: edit.path):
        say(path)
        for edit in edits:
            line = f", line {edit.line}" if edit.line else ""
            box = "[x]" if edit.ticked else "[ ]"
            say(f"  {box} {edit.id}  {edit.part}{line}  {edit.doubt}".rstrip())
            if edit.before:
                sign = " " if edit.part in _INSERTING else "-"
                say(textwrap.indent(edit.before, f"      {sign} "))
            say(textwrap.indent(edit.after, "      + "))
    for path in result.followers:
        say(f"{path}\n  Its links or pointers follow.")
    for left in result.not_corrected:
        say(f"{left.path}\n  Not corrected. {left.cause}")
    for warning in result.warnings:
        remark(warning)


def _say_result(result: "CorrectionResult") -> None:
    if result.check is None:
        _say_edits(result)
        say("No ticked edit was left to make, so nothing was changed.")
        return
    # A note leaves its file as it is. The warnings say that one was sent.
    paths = dict.fromkeys(e.path for e in result.edits if e.ticked and e.part != "note")
    files = counted(len(paths), "file")
    say(f"Corrected {files}. To undo: recollate revert {result.change}")
    for path in paths:
        say(f"  {path}")
    _say_check(result.check)
    for warning in result.warnings:
        remark(warning)


def _say_check(check: "CorrectionCheck") -> None:
    from recollate.curate.correct.additions import COPILOT_SETTINGS

    say(f"\nThe next session in {check.folder}:")
    for each in check.agents:
        if each.add_to:
            say(f"{each.title}: the right fact does not load. {each.right.cause}")
            say(f"  To put it in {each.add_to}, run this again with --add-to {each.agent}.")
        else:
            say(f"{each.title}: the right fact loads, from {each.right.path}.")
        for wrong in each.wrong:
            fate = "still loads" if wrong.fate == "loads" else "can still be read"
            say(f"  The wrong claim {fate}, from {wrong.path}. {wrong.cause}")
        if each.note:
            say(f"  {each.note} {COPILOT_SETTINGS}")
    for left in check.left:
        say(f"Not corrected: {left.path}. {left.cause}")
    for note in check.notes:
        say(note)
