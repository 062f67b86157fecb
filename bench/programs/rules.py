"""rules.py [FILE...]: runs the suggestion rules where they are due.

With files, it times a run over everything, and then one after an edit to each, as the console's
worker would make them. One that is not there is made. It prints those seconds as JSON.
"""

import json
import sys
import time
from contextlib import closing
from pathlib import Path

from sqlmodel import select

from recollate.agents.dialect import INDEX_NAME
from recollate.curate.catching_up.catch_up import catch_up, catch_up_sources
from recollate.curate.workspace import Workspace
from recollate.store.suggestion_tables import Suggestion
from recollate.store.tables import Memory
from recollate.suggest.failures import rule_failures
from recollate.suggest.findings import is_behind, look_at_everything_again, refresh


def run_rules(workspace: Workspace) -> float:
    started = time.perf_counter()
    refresh(workspace)
    seconds = time.perf_counter() - started
    with workspace.reading() as session:
        if is_behind(session) or rule_failures(session, None):
            sys.exit("The rules did not all get through.")
    return seconds


def after_edit(workspace: Workspace, path: Path) -> float:
    """The edit adds a link that leads nowhere, which the rules must then find."""
    target = f"nowhere-{time.time_ns()}"
    with workspace.reading() as session:
        memory = session.exec(
            select(Memory).where(Memory.path == str(path.with_name(INDEX_NAME)))
        ).one()
        source_id, in_scope = memory.source_id, Suggestion.scope_id == memory.scope_id
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\nSee [[{target}]].\n")
    catch_up_sources(workspace, [source_id])
    seconds = run_rules(workspace)
    with workspace.reading() as session:
        messages = session.exec(select(Suggestion.message).where(in_scope))
        if not any(target in message for message in messages):
            sys.exit("The rules did not find the broken link that the edit made.")
    return seconds


def main(paths: list[Path]) -> None:
    with closing(Workspace()) as workspace:
        catch_up(workspace)
        if paths:
            look_at_everything_again(workspace)
        seconds = [run_rules(workspace), *(after_edit(workspace, path) for path in paths)]
    print(json.dumps(seconds))


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
