"""Listing the Markdown files under a source's folder."""

import os
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from recollate import limits
from recollate.files.disk import cause_of, signature, signature_at, still_has
from recollate.files.paths import fold, is_storable, is_within

SKIPPED_FOLDERS = frozenset((".git", "node_modules", "__pycache__"))


@dataclass(slots=True)  # frozen, it would take as long to make as the file takes to look at
class Found:
    path: str
    real_path: str
    signature: str
    modified: float
    problem: str | None = None  # why it must not be read
    is_imported: bool = False  # it counts only since another file names it
    is_link: bool = False  # told only by a walk


@dataclass
class Listing:
    files: dict[str, Found] = field(default_factory=dict)
    unchanged: dict[str, str] = field(default_factory=dict)  # with their signatures
    folders: list[str] = field(default_factory=list)  # real paths, for watching
    unreadable: dict[str, str] = field(default_factory=dict)  # path to cause
    exists: bool = True
    has_hard_links: bool = False  # among the unchanged
    # What else the listing rests on: signatures of folders and of paths that led to no file,
    # and what its patterns matched.
    marks: dict[str, str] = field(default_factory=dict)
    named: list[str] = field(default_factory=list)

    def vouches_for(self, path: str) -> bool:
        """Whether a file's absence from this listing means that it is gone."""
        return self.exists and not any(is_within(path, folder) for folder in self.unreadable)


def walk(
    root: str,
    boundary: str | None,
    others: Container[str] = (),
    endings: tuple[str, ...] = (".md",),
    *,
    dot_files: bool = False,
    known: Mapping[str, str] | None = None,
    real_root: str | None = None,
) -> Listing:
    """Symlinks are followed, but not out of `boundary` nor into `others`' real folders.

    Most agents skip dot-files. A plain file that has its `known` signature goes to `unchanged`.
    """
    listing = Listing()
    seen: set[str] = set()
    direct = [(root, real_root or os.path.realpath(root), 0)]
    linked: list[tuple[str, str, int]] = []
    # Plain folders go first, so that a file is known by its own path and not by a link's.
    while direct or linked:
        folder, real, depth = (direct or linked).pop()
        listing.marks[folder] = signature_at(folder)
        if real in seen or (depth and real in others):
            continue
        seen.add(real)
        is_real = real == folder
        entries = _entries(listing, folder, real, depth, boundary)
        for entry in _changed(listing, folder, entries, known) if known else entries:
            name, path = entry.name, entry.path
            if (name[0] == "." and not dot_files) or name in SKIPPED_FOLDERS:
                continue
            if is_link := entry.is_symlink():
                listing.marks[path] = signature_at(path)
                target = os.path.realpath(path)
                is_folder = os.path.isdir(target)
            else:
                target, is_folder = path if is_real else f"{real}{os.sep}{name}", entry.is_dir()
            if not (is_folder or name.lower().endswith(endings)):
                continue
            if not (path.isascii() and target.isascii()) and not is_storable(name + target):
                shown = os.fsencode(path).decode(errors="backslashreplace")
                listing.unreadable[shown] = "its name is not valid UTF-8"
            elif is_folder:
                (linked if is_link else direct).append((path, target, depth + 1))
            elif found := look_at(path, boundary, target):
                found.is_link = is_link
                listing.files[path] = found
    if not listing.folders and not listing.unreadable:
        listing.exists = False
    return listing


def look_at(path: str, boundary: str | None, real_path: str | None = None) -> Found | None:
    """None when there is no such file."""
    real_path = real_path or os.path.realpath(path)
    if boundary and not is_within(real_path, boundary):
        problem = "It is a link that leads out of its repository, so it is not followed."
        return Found(path, path, "outside", 0, problem) if os.path.lexists(path) else None
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return Found(path, path, "error", 0, f"It cannot be read: {cause_of(error)}.")
    return Found(path, real_path, signature(status), status.st_mtime)


def folded_names_in(folder: str) -> set[str] | None:
    """Of all that lies in it. None if it cannot be listed."""
    try:
        return set(fold("/".join(os.listdir(folder))).split("/"))  # thousands at one go
    except OSError:
        return None


def has_other_names(path: str) -> bool:
    """A write through a hard link rings in that link's folder."""
    try:
        return os.stat(path).st_nlink > 1
    except OSError:
        return True


def _changed(
    listing: Listing, folder: str, entries: list[os.DirEntry[str]], known: Mapping[str, str]
) -> list[os.DirEntry[str]]:
    """Nearly all of a command's time goes here, when there are many files."""
    changed, opened = [], None
    if os.stat in os.supports_dir_fd:  # so that not every file's whole path is looked up
        with suppress(OSError):
            opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for entry in entries:
            try:
                if (earlier := known.get(path := entry.path)) and not entry.is_symlink():
                    status = entry.stat() if opened is None else os.stat(entry.name, dir_fd=opened)
                    if still_has(earlier, status):
                        listing.unchanged[path] = earlier
                        if status.st_nlink > 1:
                            listing.has_hard_links = True
                        continue
            except OSError:
                pass
            changed.append(entry)
    finally:
        if opened is not None:
            os.close(opened)
    return changed


def _entries(
    listing: Listing, folder: str, real: str, depth: int, boundary: str | None
) -> list[os.DirEntry[str]]:
    if boundary and not is_within(real, boundary):
        listing.unreadable[folder] = "it is a link that leads out of its repository"
    elif depth > limits.FOLDER_DEPTH:
        listing.unreadable[folder] = f"it lies more than {limits.FOLDER_DEPTH} folders deep"
    else:
        try:
            with os.scandir(folder) as scan:
                entries = list(scan)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            listing.unreadable[folder] = cause_of(error)
        else:
            listing.folders.append(real)
            return entries
    return []
