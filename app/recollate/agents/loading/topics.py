"""The files beside an index. None loads at the start; an agent reads those that it hears of."""

import os

from recollate.agents.loading.context import Context, Fate
from recollate.files.paths import fold
from recollate.files.pointers import Index
from recollate.files.walk import walk


def skip_topics(
    context: Context, folder: str, whole: str, loaded: str, unlisted: Fate = Fate.NEVER
) -> None:
    heard_of, listed = ({fold(p.path) for p in Index(t, folder).pointers} for t in (loaded, whole))
    for path in sorted(walk(folder, None).files):
        if fold(path) in heard_of:
            context.skip(
                path,
                "Only its pointer loads. The agent reads it if that looks useful.",
                Fate.ON_DEMAND,
            )
        elif fold(path) in listed:
            context.skip(
                path,
                "Its pointer lies past the index's cut.",
                Fate.CUT_OFF,
                "Pin it, or shorten the index.",
            )
        else:
            context.skip(path, "No pointer in the index leads to it.", unlisted, "Add a pointer.")


def skip_folder(context: Context, folder: str, cause: str, fix: str = "") -> None:
    for path in sorted(
        walk(folder, None).files, key=lambda path: os.path.basename(path) != "MEMORY.md"
    ):
        context.skip(path, cause, fix=fix)
