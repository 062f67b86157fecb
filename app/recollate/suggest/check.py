"""Checking one folder, as in a repository's CI. Nothing is stored."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from recollate.agents.agent import Machine
from recollate.curate.catch_up import catch_up
from recollate.curate.sources import add_folder
from recollate.curate.workspace import Workspace
from recollate.store.tables import Suggestion
from recollate.suggest.findings import list_suggestions, refresh


def check_folder(path: str) -> Sequence[Suggestion]:
    with tempfile.TemporaryDirectory(prefix="recollate-check-") as scratch:
        no_agents = Machine(str(Path(scratch, "home")))
        with closing(Workspace(Path(scratch), no_agents)) as workspace:
            add_folder(workspace, path)
            catch_up(workspace)
            refresh(workspace)
            with workspace.reading() as session:
                return list_suggestions(session)
