"""What git knows of a folder. Layout is read from .git itself, since discovery runs often."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from recollate.files.disk import Unreadable, read_file
from recollate.files.remotes import remote_of

_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_BRANCH = re.compile(r"ref: (refs/heads(?:/\w[\w.-]*+)++)")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Checkout:
    root: str  # of this working tree
    main_root: str  # of the repository's main one
    git_folder: str  # which all its working trees share

    def remote(self) -> str | None:
        """`host/path` of origin: the same for SSH and HTTPS, and free of credentials."""
        origin = _ORIGIN.search(_read(os.path.join(self.git_folder, "config")))
        return remote_of(origin[1].strip('"')) if origin else None

    def plain_head(self) -> str | None:
        """Its commit, or nothing before the first. None where only git can tell."""
        if self.git_folder != os.path.join(self.root, ".git"):
            return None
        head = _read(os.path.join(self.git_folder, "HEAD"))
        if branch := _BRANCH.fullmatch(head):
            path = os.path.join(self.git_folder, branch[1])
            if not os.path.lexists(path):
                is_packed = os.path.lexists(os.path.join(self.git_folder, "packed-refs"))
                return None if is_packed else ""
            head = _read(path)
        return head if _COMMIT.fullmatch(head) else None

    def working_trees(self) -> list[str]:
        records = sorted(Path(self.git_folder).glob("worktrees/*/gitdir"))
        linked = [os.path.dirname(_resolve(str(r.parent), _read(str(r)))) for r in records]
        return [root for root in (self.main_root, *linked) if os.path.isdir(root)]


def checkout_of(folder: str) -> Checkout | None:
    return checkout_above(os.path.realpath(folder))


def checkout_above(root: str) -> Checkout | None:
    """For a path that is known to be real."""
    while not os.path.exists(marker := os.path.join(root, ".git")):
        if root == os.path.dirname(root):
            return None
        root = os.path.dirname(root)
    if os.path.isdir(marker):
        return Checkout(root, root, marker)
    own = _resolve(root, _read(marker).removeprefix("gitdir:"))
    common = _read(os.path.join(own, "commondir"))
    if not common:  # a submodule is a project of its own
        return Checkout(root, root, own)
    shared = _resolve(own, common)
    is_bare = os.path.basename(shared) != ".git"
    return Checkout(root, shared if is_bare else os.path.dirname(shared), shared)


def tracked_files(folder: str) -> set[str]:
    return set(_paths(folder, _git(folder, "ls-files", "-z")))


def commit_times(folder: str) -> dict[str, float]:
    """When each file under `folder` was last committed, for those unchanged since."""
    log = _git(folder, "log", "-z", "--relative", "--name-only", "--format=/%at", "--", ".")
    times: dict[str, float] = {}
    for commit in f"\0{log}".split("\0/")[1:]:  # no file's name starts with a slash
        seconds, _, names = commit.partition("\0")
        for path in _paths(folder, names.lstrip("\n")):
            times.setdefault(path, float(seconds))
    if times:
        staged = _git(
            folder, "diff-index", "-z", "--cached", "--relative", "--name-only", "HEAD", "--"
        )
        for path in _paths(folder, staged + _modified(folder)):
            times.pop(path, None)
    return times


def commit_time(path: str) -> float | None:
    """When one file was last committed, if it is unchanged since."""
    folder, name = os.path.split(path)
    only = "--", f":(literal){name}"
    # A modified file is listed twice. For an untracked one, git would search its whole log.
    if _modified(folder, "--cached", *only).count("\0") != 1:
        return None
    seconds = _git(folder, "log", "-1", "--format=%at", *only).strip()
    return float(seconds) if seconds else None


def git_command(folder: str, *arguments: str) -> list[str]:
    quiet = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--no-optional-locks"]
    return ["git", "-C", folder, *quiet, *arguments]


def git_environment() -> dict[str, str]:
    # Inside a git hook, GIT_DIR and its kin would point us at another repository.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    # A partial clone would fetch what it lacks.
    return environment | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def _modified(folder: str, *arguments: str) -> str:
    """To compare a file, git would pass it through any filter that the repository names."""
    keys = _git(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").split("\0")
    if any("=" in key for key in keys):  # `-c` could not turn that one off
        return ""
    unfiltered = [word for key in keys if key for word in ("-c", f"{key}=")]
    return _git(folder, *unfiltered, "ls-files", "-z", "--modified", *arguments)


def _paths(folder: str, names: str) -> list[str]:
    return [os.path.normpath(os.path.join(folder, name)) for name in names.split("\0") if name]


def _git(folder: str, *arguments: str) -> str:
    """Empty when git is absent or has no answer: what it tells is never essential."""
    if checkout_of(folder) is None:
        return ""
    try:
        done = subprocess.run(
            git_command(folder, *arguments),
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=git_environment(),
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout)


def _resolve(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, path.strip()))


def _read(path: str) -> str:
    try:
        text = (read_file(path) or b"").decode(errors="replace")
    except Unreadable:
        return ""
    return text.replace("\0", "").strip()
