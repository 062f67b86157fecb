"""Which files belong to a source: those under its folder, or its instruction files."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

from sqlmodel import Session, col, select

from recollate.agents.dialect import Dialect
from recollate.agents.registry import DIALECTS
from recollate.files.disk import (
    Unreadable,
    is_unchanged,
    read_file,
    signature_at,
    stands_for_a_file,
)
from recollate.files.encoding import text_of
from recollate.files.paths import RealPaths, is_markdown, is_storable, is_within, relative_link
from recollate.files.patterns import matches_glob, matching
from recollate.files.prose import prose_only
from recollate.files.walk import Found, Listing, look_at, walk
from recollate.store.memories import PRESENT
from recollate.store.tables import Memory, Source

_IMPORT = re.compile(r"(?<![^\s(])@((?:\\ |[^\s\\\0#]){1,1000}?\.md)\b", re.IGNORECASE)
_LARGEST_STUB = 1024
_MOST_FILES = 2_000  # of one source's instructions, however they import each other


class _SourceFolders:
    """Of all sources, and so loaded only when a listing asks. It contains their real paths."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __contains__(self, real_path: object) -> bool:
        return real_path in self._real_paths

    @cached_property
    def dialects(self) -> dict[str, Dialect]:
        return {folder: DIALECTS[key] for *folders, key in self._rows for folder in folders}

    @cached_property
    def _real_paths(self) -> set[str]:
        return {real_path for _, real_path, _ in self._rows}

    @cached_property
    def _rows(self) -> list[tuple[str, str, str]]:
        query = select(Source.path, Source.real_path, Source.dialect).where(Source.tracked)
        rows = self._session.exec(query.order_by(col(Source.id)))
        return [row for row in rows if not DIALECTS[row[2]].is_instructions]


class Lister:
    """For one look at several sources. No file is listed for two of them."""

    def __init__(self, session: Session, home: str) -> None:
        self._session = session
        self._home = home
        self._folders = _SourceFolders(session)
        self._claimed: set[str] = set()
        self._real = RealPaths()

    def files_of(self, source: Source, recorded: Mapping[str, str]) -> Listing:
        """`recorded` are the signatures of the files that it had."""
        dialect = DIALECTS[source.dialect]
        if dialect.is_instructions:
            return self._instructions(source, recorded)
        listing = walk(
            source.path,
            source.boundary,
            self._folders,
            dialect.endings,
            dot_files=dialect.reads_dot_files,
            known=recorded if _holds_all(dialect, source, recorded) else None,
            real_root=self._real.of(source.path),
        )
        start = len(source.path) + 1
        for path in list(listing.files):
            if not dialect.holds(path[start:].replace(os.sep, "/")):
                del listing.files[path]
            elif dialect.stub and is_stub(dialect, path):
                listing.marks[path] = listing.files.pop(path).signature
        return listing

    def _instructions(self, source: Source, recorded: Collection[str]) -> Listing:
        """A file stays one for as long as it exists, even once nothing imports it."""
        listing = Listing(named=matching(source.path, source.patterns or (), source.boundary))
        named = dict.fromkeys(listing.named)
        waiting = [*named, *recorded][::-1]
        seen: set[str] = set()
        while waiting and len(listing.files) < _MOST_FILES:
            if (path := waiting.pop()) in seen:
                continue
            seen.add(path)
            listing.marks[path] = signature_at(path)
            if self._may_list(source, path, recorded) and (found := look_at(path, source.boundary)):
                self._claimed.add(path)
                listing.files[path] = found if path in named else replace(found, is_imported=True)
                waiting += self._imports(found)
        folders = {source.path, *map(os.path.dirname, listing.files)}
        listing.folders = [self._real.of(folder) for folder in folders if os.path.isdir(folder)]
        return listing

    def _may_list(self, source: Source, path: str, recorded: Collection[str]) -> bool:
        if path in self._claimed or not (is_storable(path) and stands_for_a_file(path)):
            return False
        if source.boundary and not is_within(path, source.boundary):
            return False
        folder = path
        while folder != (folder := os.path.dirname(folder)):
            dialect = self._folders.dialects.get(folder)
            if dialect and dialect.holds(relative_link(folder, path)):
                return False
        if path in recorded:
            return True
        holder = select(Memory.key).where(Memory.path == path, PRESENT)
        return is_markdown(path) and self._session.exec(holder).first() is None

    def _imports(self, found: Found) -> Iterable[str]:
        if found.problem:
            return ()
        is_settled = is_unchanged(found.signature, found.signature)
        names = (_imported if is_settled else _imported.__wrapped__)(found.path, found.signature)
        folder = os.path.dirname(found.path)
        paths = (self._home + name[1:] if name.startswith("~/") else name for name in names)
        return [os.path.normpath(os.path.join(folder, path)) for path in paths]


def _holds_all(dialect: Dialect, source: Source, recorded: Collection[str]) -> bool:
    """A quick yes for most sources. One that has another dialect now may not hold them all."""
    if dialect.stub or type(dialect).holds is not Dialect.holds or ".md" not in dialect.endings:
        return False
    start = len(source.path)
    names = "\0".join([path[start:] for path in recorded]) + "\0"
    return f"{os.sep}." not in names and names.count(".md\0") == len(recorded)


def would_list(source: Source, path: str) -> bool:
    """Whether a file at that path would be the source's. No import is followed."""
    dialect, relative = DIALECTS[source.dialect], relative_link(source.path, path)
    if dialect.is_instructions:
        return any(matches_glob(relative, pattern) for pattern in source.patterns or ())
    return relative.lower().endswith(dialect.endings) and dialect.holds(relative)


def is_stub(dialect: Dialect, path: str) -> bool:
    """Whether the file only stands in for one that was taken away."""
    if dialect.stub is None:
        return False
    try:
        return dialect.is_stub(read_file(path, _LARGEST_STUB) or b"")
    except Unreadable:
        return False


@lru_cache(maxsize=8192)
def _imported(path: str, _signature: str) -> list[str]:
    """What any agent would import. The loaders know which agent does."""
    try:
        text = text_of(read_file(path))
    except Unreadable:
        return []
    names = _IMPORT.findall(prose_only(text.replace("<!--", "<!.."))) if "@" in text else []
    return [name.replace("\\ ", " ") for name in names]
