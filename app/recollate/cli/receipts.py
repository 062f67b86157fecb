"""Saying what a write did, and how to undo it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recollate.cli.plumbing import answer
from recollate.cli.terminal import remark, say

if TYPE_CHECKING:
    from recollate.curate.workspace import Workspace
    from recollate.curate.writing.commit import Outcome


def report_memory(workspace: Workspace, outcome: Outcome, verb: str, as_json: bool) -> None:
    from recollate.shapes.memories import ChangedMemory

    memory = ChangedMemory.of(workspace, outcome)
    sentence = f"{verb} “{memory.name}” ({memory.path})."
    answer(memory, as_json, lambda _: _say_outcome(outcome, sentence))


def report_change(workspace: Workspace, outcome: Outcome, sentence: str, as_json: bool) -> None:
    """For a write that may touch any number of memories."""
    from recollate.shapes.memories import ChangedMemories

    changed = ChangedMemories.of(workspace, outcome)
    answer(changed, as_json, lambda _: _say_outcome(outcome, sentence))


def _say_outcome(outcome: Outcome, sentence: str) -> None:
    if outcome.change_id is None:
        say("It is that way already, so nothing was changed.")
    else:
        say(f"{sentence} To undo: recollate revert {outcome.change_id}")
    for warning in outcome.warnings:
        remark(warning)
