"""The files beside an index. None loads at the start; an agent reads those that it hears of."""

import os
import re
from collections.abc import Callable

from recollate.agents.dialect import INDEX_NAME
from recollate.agents.loading.context import Context, Fate, Remedy
from recollate.files.paths import fold, is_within
from recollate.files.pointers import Index
from recollate.files.walk import walk

_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]{1,255}\.md\b", re.IGNORECASE)


def skip_topics(
    context: Context,
    folder: str,
    whole: str,
    loaded: str,
    unlisted: Fate = Fate.NEVER,
    *,
    by_name: bool = False,
    is_generated: bool = False,
) -> None:
    """`by_name` is for an agent that prescribes no form of pointer: naming the file will do.

    An index that `is_generated` at the start cannot be mended by editing it.
    """
    if not (paths := _files(context, folder)):
        return
    heard_of, listed = (_pointer_lines(text, folder, by_name) for text in (loaded, whole))
    index = os.path.join(folder, INDEX_NAME)
    limit = next((each.cut for each in context.loaded if each.path == index), "")
    lift, point = (None, None) if is_generated else (Remedy.LIFT, Remedy.POINT)
    for path in paths:
        if line := heard_of(path):
            cause = "Only its pointer loads. The agent reads it if that looks useful."
            context.skip(path, cause, Fate.ON_DEMAND, pointer_line=line)
        elif line := listed(path):
            cause = f"Its pointer lies past the index's cut at {limit}."
            fix = "Pin it, or shorten the index." if lift else "Forget or merge some memories."
            context.skip(path, cause, Fate.CUT_OFF, fix, remedy=lift, pointer_line=line)
        elif os.path.basename(path) != INDEX_NAME:
            cause = "No pointer in the index leads to it."
            context.skip(path, cause, unlisted, "Add a pointer." if point else "", remedy=point)
        elif path != index:
            context.skip(path, "Only the index at the top of the memory folder loads.")


def skip_folder(
    context: Context, folder: str, cause: str, fix: str = "", remedy: Remedy | None = None
) -> None:
    for path in sorted(_files(context, folder), key=lambda p: os.path.basename(p) != INDEX_NAME):
        context.skip(path, cause, fix=fix, remedy=remedy)


def _files(context: Context, folder: str) -> list[str]:
    if context.only is None:
        return sorted(walk(folder, context.boundary_of(folder)).files)
    real_folder = os.path.realpath(folder)
    if is_within(context.only, real_folder):
        return [os.path.join(folder, os.path.relpath(context.only, real_folder))]
    return [context.only] if is_within(context.only, folder) else []


def _pointer_lines(text: str, folder: str, by_name: bool) -> Callable[[str], int | None]:
    """For a path, the first line that points to it, from 1."""
    linked = {fold(path): number + 1 for number, path in reversed(Index(text, folder).targets)}
    named: dict[str, int] = {}
    for number, line in enumerate(text.split("\n") if by_name else (), 1):
        for name in _FILE_NAME.findall(line):
            named.setdefault(fold(name), number)

    def line_of(path: str) -> int | None:
        name = os.path.basename(path)
        if by_name and not _FILE_NAME.fullmatch(name) and (at := text.find(name)) >= 0:
            return text.count("\n", 0, at) + 1  # a name with spaces or brackets is no one word
        return linked.get(fold(path)) or named.get(fold(name))

    return line_of
