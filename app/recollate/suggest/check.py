"""Checking one folder, as in a repository's CI. Nothing is stored."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from recollate.agents.agent import Machine
from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.preferences import (
    MODELS_FOLDER,
    RETIRED_TERMS,
    get_preference,
    set_preference,
)
from recollate.curate.sources import add_folder
from recollate.curate.workspace import Workspace
from recollate.curate.workspace_folders import (
    DATABASE,
    chosen_name,
    data_folder,
    existing_name,
    workspace_folder,
)
from recollate.errors import Unavailable


@contextmanager
def scratch_workspace(path: str, settings: Mapping[str, str] | None = None) -> Iterator[Workspace]:
    """One that knows this folder alone, and is gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="recollate-check-") as scratch:
        no_agents = Machine(str(Path(scratch, "home")))
        with closing(Workspace(Path(scratch), no_agents)) as workspace:
            for name, value in (settings or {}).items():
                set_preference(workspace, name, value)
            add_folder(workspace, path)
            catch_up(workspace)
            yield workspace


def own_settings() -> dict[str, str]:
    """What a check of one folder takes from the person's workspace, if they have one."""
    data = data_folder()
    if (workspace_folder(data, existing_name(data, chosen_name.get())) / DATABASE).exists():
        with suppress(Unavailable), closing(Workspace()) as own, own.reading() as session:
            return {name: get_preference(session, name) for name in (RETIRED_TERMS, MODELS_FOLDER)}
    return {}
