"""Instruction files around a project that a loader never looked at, and why they do not load."""

import os

from recollate.agents.instructions import below, instruction_files_in
from recollate.agents.loading.context import Context, Fate, Loader
from recollate.files.paths import is_within


def not_read_here(loader: Loader) -> str:
    return f"{loader.title} does not read a file of this name in this place."


def skip_bystanders(context: Context, loader: Loader) -> None:
    root = context.git_root or context.cwd
    for folder in context.upward()[::-1]:
        for path in instruction_files_in(folder, context.boundary_of(folder)):
            if is_within(path, root):
                context.skip(path, not_read_here(loader))
            elif folder != context.machine.home:
                context.skip(
                    path, f"It lies above the project, and {loader.title} does not read it there."
                )
    for folder in below(context.cwd) if context.only is None else ():
        for path in instruction_files_in(folder, context.boundary_of(folder)):
            if os.path.relpath(path, folder) in loader.reads_below:
                cause = (
                    "It lies below the working folder, and loads once the agent reads a file there."
                )
                context.skip(path, cause, Fate.ON_DEMAND)
            else:
                context.skip(path, "It lies below the working folder.")
