"""The command that has the endpoint's model read memory and draft suggestions."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson, InScope
from recollate.cli.plumbing import answer, current_workspace, say_json
from recollate.cli.terminal import can_ask, confirm, remark, say
from recollate.plurals import counted

if TYPE_CHECKING:
    from recollate.curate.workspace import Workspace
    from recollate.shapes.tidy import Run, Runs, Tidying
    from recollate.suggest.tidy.outgoing import Outgoing


def tidy(
    scope: InScope = None,
    yes: Annotated[bool, typer.Option("--yes", help="Send it without asking.")] = False,
    show: Annotated[bool, typer.Option("--show", help="Print the text, and send none.")] = False,
    status: Annotated[bool, typer.Option("--status", help="List the last runs.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Stop the run under way.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say what a tidy-up would send to the endpoint and, once you agree, run it.

    Exit status 1 when it fails or is cancelled.
    """
    if yes + show + status + cancel > 1:
        raise typer.BadParameter("give only one of --yes, --show, --status and --cancel")
    with current_workspace() as workspace:
        if status:
            answer(_runs(workspace), as_json, _say_runs)
        elif cancel:
            _cancel(workspace, as_json)
        else:
            _offer(workspace, _prepare(workspace, scope), yes=yes, show=show, as_json=as_json)


def _prepare(workspace: Workspace, scope: str | None) -> Outgoing:
    from recollate.recall.tidy import endpoint_reach
    from recollate.store.scopes import find_scope
    from recollate.suggest.findings import refresh
    from recollate.suggest.tidy.endpoint import required_endpoint
    from recollate.suggest.tidy.outgoing import prepare

    with workspace.reading() as session:
        required_endpoint(session)
        scope_id = find_scope(session, scope).id if scope else None
    refresh(workspace, scope_ids=[scope_id] if scope_id else None)
    return prepare(workspace, endpoint_reach, scope_id)


def _offer(
    workspace: Workspace, outgoing: Outgoing, *, yes: bool, show: bool, as_json: bool
) -> None:
    from recollate.shapes.tidy import Tidying

    shape = Tidying.of(outgoing)
    if show:
        shape.texts = outgoing.texts(workspace)
    if not as_json:
        _say_plan(shape)
    if outgoing.topics and not show:
        if yes or (can_ask(as_json) and confirm("Send it?")):
            shape.run = _run(workspace, outgoing, is_quiet=as_json)
        elif not as_json:
            remark("Nothing was sent. --yes sends it, and --show prints the text.")
    answer(shape, as_json, _say_outcome)
    if shape.run and shape.run.state not in ("finished", "partial"):
        raise typer.Exit(1)


def _run(workspace: Workspace, outgoing: Outgoing, *, is_quiet: bool) -> Run:
    from recollate.shapes.tidy import Run
    from recollate.store.suggestion_tables import TidyRun
    from recollate.suggest.tidy.reading import Reading

    def progress(run: TidyRun) -> None:
        if not is_quiet:
            remark(f"Read {run.topics_read:,} of {run.topics:,}, with {run.tokens:,} tokens…")

    return Run.of(Reading(workspace, outgoing).finish(progress))


def _runs(workspace: Workspace) -> Runs:
    from recollate.shapes.tidy import Run, Runs
    from recollate.suggest.tidy.runs import recent_runs
    from recollate.suggest.tidy.schedule import next_run

    with workspace.reading() as session:
        due = next_run(session)
    runs = list(map(Run.of, recent_runs(workspace)))
    return Runs(runs=runs, next_run=datetime.fromtimestamp(due, UTC) if due else None)


def _cancel(workspace: Workspace, as_json: bool) -> None:
    from recollate.suggest.tidy.runs import cancel

    was_running = cancel(workspace)
    if as_json:
        say_json({"cancelled": was_running})
    else:
        say("Cancelled. Its drafts so far are kept." if was_running else "No tidy-up is running.")


def _say_plan(shape: Tidying) -> None:
    if not shape.topics:
        say("No topic is left to read.")
        return
    say("\n".join(shape.texts or shape.paths))
    remark(
        f"The text of {counted(len(shape.paths), 'file')}, in "
        f"{counted(shape.topics, 'topic')}, would go to {shape.model} at {shape.url}: "
        f"about {shape.estimated_tokens:,} tokens. A run stops at {shape.token_budget:,}."
    )


def _say_outcome(shape: Tidying) -> None:
    if shape.run:
        say(_in_words(shape.run))
        if shape.run.drafts:
            remark("`recollate check --all` lists the drafts.")


def _say_runs(shape: Runs) -> None:
    for run in shape.runs:
        say(f"{run.started.astimezone():%Y-%m-%d %H:%M}  {run.reader}  {_in_words(run)}")
    if not shape.runs:
        say("No tidy-up has run yet.")
    if shape.next_run:
        say(f"Next: {shape.next_run.astimezone():%Y-%m-%d %H:%M}, if the console is running.")


def _in_words(run: Run) -> str:
    of_all = f" of {run.topics:,}" if run.topics else ""
    facts = [f"{counted(run.topics_read, 'topic')} read{of_all}"]
    if run.tokens:
        facts.append(counted(run.tokens, "token"))
    facts.append(counted(run.drafts, "draft"))
    sentences = [f"{run.state.capitalize()}: {', '.join(facts)}."]
    if run.dropped:
        dropped = ", ".join(f"{count:,} {cause}" for cause, count in run.dropped.items())
        sentences.append(f"Dropped: {dropped}.")
    if run.problem:
        sentences.append(run.problem)
    return " ".join(sentences)
