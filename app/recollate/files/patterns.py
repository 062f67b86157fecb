"""Finding the files that some globs name, with few calls to the disk."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from recollate.files.disk import stands_for_a_file
from recollate.files.paths import is_within, relative_link
from recollate.files.walk import walk

_WILD = frozenset("*?")


def matching(folder: str, patterns: Iterable[str], boundary: str | None = None) -> list[str]:
    """In the patterns' order. A pattern may be absolute, and `[` in it is no wildcard.

    No folder is searched that a link places outside `boundary`.
    """
    names_in = _Names()
    found: dict[str, None] = {}
    for first_name, fixed, rest in map(_split, patterns):
        if first_name is not None and first_name not in names_in[folder]:
            continue
        top = os.path.normpath(os.path.join(folder, fixed))
        if not rest:
            paths = [top]
        elif boundary and not is_within(os.path.realpath(top), boundary):
            paths = []
        elif "/" not in rest:
            paths = [os.path.join(top, name) for name in names_in[top] if fnmatchcase(name, rest)]
        else:
            files = walk(top, boundary, dot_files=True).files
            paths = [path for path in files if matches_glob(relative_link(top, path), rest)]
        found |= dict.fromkeys(sorted(filter(stands_for_a_file, paths)))
    return list(found)


def matches_glob(path: str, pattern: str) -> bool:
    """`*` stays within one name, and `**` stands for any number of folders."""
    names, reached = path.replace(os.sep, "/").split("/"), {0}
    for part in pattern.split("/"):
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
    return len(names) in reached


@lru_cache(maxsize=1024)
def _split(pattern: str) -> tuple[str | None, str, str]:
    """The name that the folder must hold, if any; the part before any wildcard; and the rest."""
    parts = pattern.replace(os.sep, "/").split("/")
    fixed = next((at for at, part in enumerate(parts) if _WILD & set(part)), len(parts))
    needs_none = os.path.isabs(pattern) or fixed == 0 or parts[0] in (".", "..")
    rest = "/".join(parts[fixed:]).replace("[", "[[]")
    return None if needs_none else parts[0], "/".join(parts[:fixed]), rest


class _Names(dict[str, frozenset[str]]):
    """By folder, each listed at first use."""

    def __missing__(self, folder: str) -> frozenset[str]:
        try:
            self[folder] = frozenset(os.listdir(folder))
        except (OSError, ValueError):
            self[folder] = frozenset()
        return self[folder]
