"""Functions, classes and constants that a working tree once defined."""

import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from recollate import limits
from recollate.files.git_past import Head, Removal, removed_lines
from recollate.suggest.code.gone import Gone
from recollate.suggest.code.trees import Tree
from recollate.suggest.phrases import Phrase

_CODE = "py js jsx mjs cjs ts tsx vue svelte go rs java kt scala cs swift rb php ex dart lua sh"
_SUFFIXES = (*_CODE.split(), "c", "h", "cc", "cpp", "hpp")
_NOT_OURS = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party|dist|build|\.?venv)/")
_PROSE = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".txt", ".adoc")
_MODIFIER = (
    r"(?:export|default|public|private|protected|internal|static|abstract|final|sealed|open|data"
    r"|async|suspend|override|inline|extern|unsafe|typedef|pub(?:\(\w+\))?)"
)
_DEFINITION = re.compile(
    rf"\s*+(?:{_MODIFIER}\s++)*+(?:(?:defp?|class|function\*?|fn|fun|func(?: \([^)]*+\))?|struct"
    r"|enum|trait|interface|type|object|record|module|#define)\s++(?:self\.)?(\w++)"
    r"(?![ ,]++[a-z]+ [a-z]+ )"  # a comment that starts with such a word
    r"|(?:[\w<>\[\],*&:?]++\s++){0,2}\*?(\w++)\s*+\([^()]*+\)[^=;(){]*+\{\s*+$)"
    rf"|(?:{_MODIFIER}\s++)*+(?:const|let|var|val)\s++(\w++)|([A-Z][A-Z\d]*+_\w++)\s*+[:=]",
    re.ASCII,
)
_NAME = re.compile(
    r"(?<![\w/-])(?:(?<=`)[A-Za-z_]\w{3,}+(?=[`(.])|(?=\w*?(?:[a-z\d]_|[A-Z]_|[a-z][A-Z]|\())\w{4,}+)"
    r"(?![/-])",
    re.ASCII,
)
_COMPOUND = re.compile(r"[A-Za-z\d]_+[A-Za-z\d]|[a-z][A-Z]")
_WORDS = re.compile(rb"\w+")
_FEW = 30  # names are faster to look for one by one than by splitting a file into words
_SEARCH_SECONDS = 5
_MOST_RENAMES = 10


def symbol_mentions(text: str) -> Iterator[Phrase]:
    for match in _NAME.finditer(text):
        suffix = re.match(r"\.(\w+)", text[match.end() : match.end() + 8])
        if not (suffix and suffix[1] in (*_SUFFIXES, "md")):  # that is a file
            yield Phrase(text, *match.span())


class GoneSymbols:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._removals = _lost_definitions(tree.head)

    def __bool__(self) -> bool:
        return bool(self._removals)

    def look_up(self, written: set[str]) -> dict[str, Gone]:
        lines = {name: self._renames(name) for name in written & self._removals.keys()}
        in_use = self._in_use({name for line in lines.values() for name in line})
        if in_use is None:
            return {}
        return {
            name: Gone(
                self._removals[name],
                next((later for later in line if later in in_use), None),
                is_vague=not _COMPOUND.search(name),
            )
            for name, line in lines.items()
            if name not in in_use
        }

    def _renames(self, name: str) -> list[str]:
        """The name, and each that it has had since."""
        names = [name]
        while (removal := self._removals.get(names[-1])) and len(names) < _MOST_RENAMES:
            if removal.successor is None or removal.successor in names:
                break
            names.append(removal.successor)
        return names

    def _in_use(self, names: set[str]) -> set[str] | None:
        """None when there is more code than can be read in time."""
        head = self._tree.head
        # Work that is not yet committed is likeliest to bring one back where it stood.
        homes = {self._removals[name].path for name in names & self._removals.keys()}
        found = _search(head.root, homes, names)
        if found is None or found == names:
            return found
        if self._tree.files is None:
            return None
        elsewhere = _search_once(head, tuple(self._tree.files), frozenset(names - found))
        return None if elsewhere is None else found | elsewhere


@lru_cache(maxsize=8)
def _search_once(head: Head, files: tuple[str, ...], names: frozenset[str]) -> set[str] | None:
    return _search(head.root, files, names)


def _search(root: str, files: Iterable[str], names: Iterable[str]) -> set[str] | None:
    """Which of the names stand in any file but prose, where a changelog would name them."""
    wanted = {name.encode() for name in names}
    left, deadline = set(wanted), time.monotonic() + _SEARCH_SECONDS
    for file in files:
        if not left:
            break
        if time.monotonic() > deadline:
            return None
        data = b"" if file.lower().endswith(_PROSE) else _read(os.path.join(root, file))
        if len(left) > _FEW or any(name in data for name in left):
            left.difference_update(_WORDS.findall(data))
    return {name.decode() for name in wanted - left}


def _read(path: str) -> bytes:
    """No symlink is followed: it could lead out of the repository."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > limits.FILE_BYTES:
            return b""
        with open(path, "rb") as file:
            return file.read(limits.FILE_BYTES)
    except OSError:
        return b""


@lru_cache(maxsize=32)
def _lost_definitions(head: Head) -> dict[str, Removal]:
    """Where each name's definition was last taken out. It may have been put in elsewhere."""
    lost: dict[str, Removal] = {}
    for hunk in removed_lines(head, _SUFFIXES):
        if _NOT_OURS.search(hunk.removal.path):
            continue
        removed = _definitions(hunk.removed)
        added = _definitions(hunk.added) if removed else {}
        for name in removed.keys() - added.keys() - lost.keys():
            lost[name] = replace(hunk.removal, successor=_successor(name, removed, added))
    return lost


def _definitions(lines: list[str]) -> dict[str, str]:
    """Each name, with the rest of its line."""
    matches = filter(None, map(_DEFINITION.match, lines))
    named = ((match[match.lastindex or 0], match.string) for match in matches)
    return {name: line.replace(name, "").strip() for name, line in named}


def _successor(name: str, removed: dict[str, str], added: dict[str, str]) -> str | None:
    """A rename changes nothing else in its line."""
    alike = [new for new, rest in added.items() if rest == removed[name] and new not in removed]
    rivals = [old for old, rest in removed.items() if rest == removed[name] and old not in added]
    return alike[0] if len(alike) == len(rivals) == 1 else None
