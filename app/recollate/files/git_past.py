"""What a repository once held. A history can be endless, so each answer is cut at a time and size.

Git tells the newest first, so an answer that is cut short, as a shallow clone's is, only misses
the oldest. Nothing that a memory says is ever handed to git.
"""

import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from recollate.files.git import Checkout, git_command, git_environment

_SECONDS = 5
_MOST_BYTES = 32 * 1024 * 1024
_LONGEST_LINE = 300  # longer ones are generated
# Whatever a repository's config says, no program of its own runs, and the output has one form.
_LOG = (
    *("log", "--no-ext-diff", "--no-textconv", "--submodule=short"),
    *("--no-color", "--no-merges", "--no-relative", "--encoding=UTF-8"),
)
_COMMIT = re.compile(r"/(\w+) (\d+)")  # no file's name starts with a slash
_BLAMED = re.compile(r"([0-9a-f]{40,64}) \d+ \d+")


@dataclass(frozen=True)
class Head:
    """A working tree at a commit: what its past can be cached by."""

    root: str
    commit: str
    depth_mark: int  # changes when a shallow clone is deepened


@dataclass(frozen=True)
class Removal:
    commit: str
    time: float
    path: str  # from the root, with forward slashes
    successor: str | None = None  # its new name, if it was renamed


@dataclass(frozen=True)
class Hunk:
    removal: Removal
    removed: list[str]
    added: list[str]


@dataclass(frozen=True)
class BlamedLine:
    text: str
    time: float
    may_be_older: bool  # a shallow clone's history starts there


def head_of(checkout: Checkout) -> Head | None:
    if (commit := checkout.plain_head()) is None:
        commit = _ask(checkout.root, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()
    try:
        depth_mark = os.stat(os.path.join(checkout.git_folder, "shallow")).st_mtime_ns
    except OSError:
        depth_mark = 0
    return Head(checkout.root, commit, depth_mark) if commit else None


def listed_files(root: str) -> list[str] | None:
    """Tracked or new, but not ignored. None unless the list is whole."""
    output, is_whole = _run(root, ("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    return _names(output) if is_whole else None


def ignored_among(root: str, paths: Iterable[str]) -> set[str]:
    given = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
    output, _ = _run(root, ("check-ignore", "-z", "--stdin", "--no-index"), given)
    return {name.removeprefix("./") for name in _names(output)}


def removed_files(head: Head) -> list[Removal]:
    """Each deletion and rename, newest first."""
    removals, is_whole = _removed_files(head, "-M")
    if not is_whole:  # comparing texts takes long, and a partial clone lacks them
        known = {removal.commit for removal in removals}
        removals += (r for r in _removed_files(head, "-M100%")[0] if r.commit not in known)
    return removals


def _removed_files(head: Head, likeness: str) -> tuple[list[Removal], bool]:
    options = ("-z", "--name-status", "--diff-filter=DR", "--format=/%h %ct", likeness, "-l500")
    output, is_whole = _run(head.root, (*_LOG, *options, head.commit, "--"))
    removals, commit, time = [], "", 0.0
    fields = iter(_names(output))
    for field in fields:
        if header := _COMMIT.fullmatch(field):
            commit, time = header[1], float(header[2])
        elif path := next(fields, None):
            successor = next(fields, None) if field.strip().startswith("R") else None
            removals.append(Removal(commit, time, path, successor))
    return removals, is_whole


def removed_lines(head: Head, suffixes: Iterable[str]) -> Iterator[Hunk]:
    """From files with these suffixes, newest first."""
    options = ("-p", "-U0", "--no-renames", "--no-prefix", "--diff-filter=DM", "--format=/%h %ct")
    files = (f"*.{suffix}" for suffix in suffixes)
    output = _ask(head.root, *_LOG, *options, "--full-history", head.commit, "--", *files)
    commit, time, path, hunk = "", 0.0, "", None
    for line in f"{output.decode(errors='replace')}\n@@".split("\n"):
        if hunk and line[:1] in ("-", "+", "\\"):
            if len(line) <= _LONGEST_LINE and line[0] != "\\":
                (hunk.removed if line[0] == "-" else hunk.added).append(line[1:])
            continue
        if hunk and hunk.removed:
            yield hunk
        hunk = Hunk(Removal(commit, time, path), [], []) if line.startswith("@@") else None
        if header := _COMMIT.fullmatch(line):
            commit, time = header[1], float(header[2])
        elif line.startswith("--- "):
            path = line[4:].strip('\t"')


@lru_cache(maxsize=16)
def blame(head: Head, path: str) -> list[BlamedLine]:
    """The lines of a file as it was committed. Empty if it never was."""
    options = ("--porcelain", "--root", "--no-textconv", "-w")
    output = _ask(head.root, "blame", *options, head.commit, "--", path)
    lines, commit = [], ""
    times: dict[str, float] = {}
    has_parent = set()
    for line in output.decode(errors="replace").split("\n"):
        if line.startswith("\t"):
            may_be_older = bool(head.depth_mark) and commit not in has_parent
            lines.append(BlamedLine(line[1:], times[commit], may_be_older))
        elif header := _BLAMED.match(line):
            commit = header[1]
        elif line.startswith("author-time "):
            times[commit] = float(line.split()[1])
        elif line.startswith("previous "):
            has_parent.add(commit)
    return lines


def _names(output: bytes) -> list[str]:
    """The last is left out if it was cut short."""
    return os.fsdecode(output).split("\0")[:-1]


def _ask(root: str, *arguments: str) -> bytes:
    return _run(root, arguments)[0]


def _run(root: str, arguments: Iterable[str], given: bytes = b"") -> tuple[bytes, bool]:
    """What git said in time, and whether that is all."""
    try:
        with tempfile.TemporaryFile() as standard_input:
            standard_input.write(given)
            standard_input.seek(0)
            process = subprocess.Popen(
                git_command(root, "-c", "core.quotePath=false", *arguments),
                stdin=standard_input,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=git_environment(),
            )
    except OSError:
        return b"", False
    with process:
        assert process.stdout is not None
        timer = threading.Timer(_SECONDS, process.kill)
        timer.start()
        try:
            output = process.stdout.read(_MOST_BYTES)
            if len(output) == _MOST_BYTES:
                process.kill()
                return output, False
            return output, process.wait() == 0
        finally:
            timer.cancel()
