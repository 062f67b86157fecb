"""Files and folders that a working tree once had."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

from recollate.files.git_past import Head, Removal, ignored_among, removed_files
from recollate.suggest.code.gone import Gone
from recollate.suggest.code.trees import Tree
from recollate.suggest.phrases import Phrase

# In code any letter can be part of a name. In prose, CJK words touch it with no space between.
_PATH = re.compile(
    r"(?<=`)[\w./\\@+-]++(?=[`:#])|(?<![A-Za-z0-9_./\\@+~$}>-])[A-Za-z0-9_.@/][A-Za-z0-9_./\\@+-]*+"
)
_SHAPED = re.compile(r"[/\\]|\.\w")
_ANY_PROJECT_HAS = re.compile(r"(?i)(?:index|main|utils?|config|package|readme|__init__)\.\w+")
_MOST_RENAMES = 20


def path_mentions(text: str) -> Iterator[Phrase]:
    for match in _PATH.finditer(text):
        if _SHAPED.search(written := match[0].rstrip(".")) and not written.startswith("//"):
            is_pattern = text.startswith(("*", "{", "<", "$"), match.end())
            if not is_pattern or text.startswith("**", match.end()):
                yield Phrase(text, match.start(), match.start() + len(written))


class GonePaths:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._root = tree.head.root
        self._removals = _removals_by_name(tree.head)

    def __bool__(self) -> bool:
        return bool(self._removals)

    def look_up(self, written: set[str]) -> dict[str, Gone]:
        found = {each: gone for each in written if (gone := self._gone(each))}
        paths = {gone.removal.path for gone in found.values()}
        # What git was only told to ignore is still made, on some machine.
        asked = [path + end for path in paths for end in ("", "/")]
        ignored = {p.rstrip("/") for p in ignored_among(self._root, asked)} if paths else set()
        return {each: gone for each, gone in found.items() if gone.removal.path not in ignored}

    def _gone(self, written: str) -> Gone | None:
        path = written.replace("\\", "/")
        lead = next(x for x in (f"{self._root}/", "@./", "./", "@", "") if path.startswith(x))
        is_rooted = lead == f"{self._root}/"
        name = path.removeprefix(lead).removesuffix("/")
        alike = self._removals.get(posixpath.basename(name), ())
        fits = [r for r in alike if r.path == name or (not is_rooted and _ends(r.path, name))]
        if not fits or self._tree.files is None or self._is_there(name, is_rooted):
            return None
        if any(os.path.lexists(os.path.join(self._root, each.path)) for each in fits):
            return None
        removal = next((each for each in fits if each.path == name), fits[0])
        is_the_one = removal.path == name or len(fits) == 1
        today = self._today(removal) if is_the_one else None
        if today and "/" not in name and removal.path != name:
            today = posixpath.basename(today)
        elif today:
            today = today.removeprefix(removal.path.removesuffix(name))
        is_vague = "/" not in name and (
            bool(_ANY_PROJECT_HAS.fullmatch(name)) or (path.endswith("/") and removal.path != name)
        )
        slash = "/" if path.endswith("/") else ""
        return Gone(removal, today and lead + today + slash, is_vague)

    def _today(self, removal: Removal) -> str | None:
        """Where its renames lead, if that is still there."""
        path = removal.successor
        for _ in range(_MOST_RENAMES):
            if path is None or os.path.lexists(os.path.join(self._root, path)):
                return path
            later = self._removals.get(posixpath.basename(path), ())
            path = next((each.successor for each in later if each.path == path), None)
        return None

    def _is_there(self, name: str, is_rooted: bool) -> bool:
        """Notes often leave out the folders above, and are careless of letter case."""
        if is_rooted:
            return False
        alike = self._present.get(posixpath.basename(name).lower(), ())
        return any(path == name.lower() or _ends(path, name.lower()) for path in alike)

    @cached_property
    def _present(self) -> dict[str, set[str]]:
        by_name: dict[str, set[str]] = {}
        for file in self._tree.files or ():
            path = file.lower().rstrip("/")
            while path and path not in by_name.setdefault(posixpath.basename(path), set()):
                by_name[posixpath.basename(path)].add(path)
                path = posixpath.dirname(path)
        return by_name


def _ends(path: str, name: str) -> bool:
    return path.endswith(f"/{name}")


@lru_cache(maxsize=32)
def _removals_by_name(head: Head) -> dict[str, list[Removal]]:
    """Each path's last removal. A folder has gone where most of its files have."""
    latest: dict[str, Removal] = {}
    fates: dict[str, Counter[str | None]] = {}
    for removal in removed_files(head):
        latest.setdefault(removal.path, removal)
        folder = removal.path
        while folder := posixpath.dirname(folder):
            last = latest.setdefault(folder, replace(removal, path=folder, successor=None))
            if last.commit == removal.commit:
                inside, moved = removal.path.removeprefix(folder), removal.successor or ""
                fate = moved.removesuffix(inside) if moved.endswith(inside) else None
                fates.setdefault(folder, Counter())[fate] += 1
    by_name: dict[str, list[Removal]] = {}
    for path, removal in latest.items():
        votes = fates.get(path) or Counter([removal.successor])
        [(fate, count)] = votes.most_common(1)
        settled = replace(removal, successor=fate if 2 * count > votes.total() else None)
        by_name.setdefault(posixpath.basename(path), []).append(settled)
    return by_name
