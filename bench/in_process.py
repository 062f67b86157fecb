"""Recollate's first index, less Python's start and the imports below. Prints its own seconds."""

import time
from contextlib import closing

from recollate.curate.catch_up import catch_up
from recollate.curate.workspace import Workspace

if __name__ == "__main__":
    started = time.perf_counter()
    with closing(Workspace()) as workspace:
        catch_up(workspace)
    print(time.perf_counter() - started)
