"""Private temporary folders, for an upload or a copy of another program's database."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from recollate.curate.workspace import Workspace
from recollate.curate.workspace_folders import SCRATCH
from recollate.errors import Unavailable
from recollate.files.disk import cause_of

_LONGEST_USE_SECONDS = 6 * 3600


@contextmanager
def scratch_folder(workspace: Workspace) -> Iterator[Path]:
    """In the workspace's folder, where a purge finds what a killed process has left."""
    parent = workspace.folder / SCRATCH
    try:
        parent.mkdir(mode=0o700, exist_ok=True)
        for left in parent.iterdir():
            with suppress(FileNotFoundError):
                if left.stat().st_mtime < time.time() - _LONGEST_USE_SECONDS:
                    shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise Unavailable(f"A temporary file could not be used: {cause_of(error)}.") from None


def clear_scratch(workspace: Workspace) -> None:
    shutil.rmtree(workspace.folder / SCRATCH, ignore_errors=True)
