"""Checking one folder, as in a repository's CI. Nothing is stored."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from recollate.agents.agent import Machine
from recollate.curate.catch_up import catch_up
from recollate.curate.sources import add_folder
from recollate.curate.workspace import Workspace


@contextmanager
def scratch_workspace(path: str) -> Iterator[Workspace]:
    """One that knows this folder alone, and is gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="recollate-check-") as scratch:
        no_agents = Machine(str(Path(scratch, "home")))
        with closing(Workspace(Path(scratch), no_agents)) as workspace:
            add_folder(workspace, path)
            catch_up(workspace)
            yield workspace
