"""Commands on what an agent's next session loads."""

import os
import shlex
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, current_workspace, readable_workspace
from recollate.cli.terminal import remark, say
from recollate.plurals import counted

if TYPE_CHECKING:
    from recollate.agents.loading.context import Skipped
    from recollate.shapes.context import SessionContext

Agent = Annotated[
    str, typer.Argument(metavar="AGENT", help="claude, codex, gemini, qwen, opencode or copilot.")
]
Folder = Annotated[str, typer.Option(metavar="DIR", help="Where the session starts.")]

_FILES_A_CAUSE = 5


class State(StrEnum):
    ON = "on"
    OFF = "off"


def context(agent: Agent, cwd: Folder = ".", as_json: AsJson = False) -> None:
    """Print the text that an agent's next session loads, in order, with secrets masked.

    For OpenCode it takes the version that is installed; opencode1 and opencode2 choose one.
    """
    from recollate.next_session.foresee import foresee
    from recollate.shapes.context import SessionContext

    with readable_workspace() as workspace:
        shown = SessionContext.of(foresee(workspace, agent, cwd))
    answer(shown, as_json, _say_context)


def auto_memory(
    agent: Agent,
    state: Annotated[State | None, typer.Argument(help="Without it, nothing changes.")] = None,
    cwd: Folder = ".",
    as_json: AsJson = False,
) -> None:
    """Switch an agent's own memory off or on for a project, or say how it stands."""
    from recollate.next_session.auto_memory import set_auto_memory, switch_of
    from recollate.shapes.context import AutoMemory

    cwd = os.path.abspath(os.path.expanduser(cwd))
    with current_workspace() as workspace:
        changes = set_auto_memory(workspace, agent, cwd, on=state == State.ON) if state else []
        switch = switch_of(workspace.machine, agent, cwd)
    word, other = ("on", "off") if switch.is_on else ("off", "on")
    sentence = "" if switch.is_on is None else f"Its auto memory is {word} here. "
    sentence += switch.why_not
    if changes:
        sentence += f"{switch.path} was {changes[0].action}d. "
        if changes[0].action != "delete":
            sentence += f"{switch.note} "
        sentence += f"To undo: recollate auto-memory {agent} {other} --cwd {shlex.quote(cwd)}"
    shown = AutoMemory(
        agent=agent,
        on=switch.is_on,
        why_not=switch.why_not,
        path=switch.path,
        changed=bool(changes),
    )
    answer(shown, as_json, lambda _: say(sentence.strip()))


def _say_context(shown: "SessionContext") -> None:
    """Only what loads goes to standard output, so that a search of it tells the truth."""
    for file in shown.files:
        remark(f"==> {file.path} ({file.note})" if file.note else f"==> {file.path}")
        say(file.text.rstrip("\r\n"))
        if file.lost:
            remark(f"--- cut here, past {file.cut}")
        if file.tail:
            say(file.tail)
    remark("")
    _say_not_loaded(shown.not_loaded)
    for note in (*shown.notes, *(f"{label}: {url}" for label, url in shown.links.items())):
        remark(note)
    for meter in shown.meters:
        remark(f"{meter.label}: {meter.used:,} of {meter.limit:,} {meter.unit}.")
    tokens = counted(shown.tokens, "token")
    remark(f"{counted(len(shown.files), 'file')}, about {tokens}.")
    restart = "A running session needs a restart to see a change. " if shown.needs_restart else ""
    remark(
        f"Measured on {shown.title} {shown.measured_on}. {restart}"
        f"To ask the agent itself: {shown.own_check}"
    )


def _say_not_loaded(skipped: list["Skipped"]) -> None:
    from recollate.next_session.foresee import by_cause

    for group in by_cause(skipped):
        remark(f"Not loaded ({group[0].fate}): {group[0].cause} {group[0].fix}".strip())
        for each in group[:_FILES_A_CAUSE]:
            remark(f"  {each.path}")
        if len(group) > _FILES_A_CAUSE:
            remark(f"  and {len(group) - _FILES_A_CAUSE:,} more, which --json lists")
