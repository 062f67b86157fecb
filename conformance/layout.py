"""A seeded machine in the making: a home, a project with its tiers, and the files to write."""

import hashlib
import json
import os
import random
import zlib
from pathlib import Path

_SHAPES = ("repo", "repo", "worktree", "plain", "repo", "nested worktree", "submodule")
_PROJECTS = ("shop", "My.App_v2", "größe 项目", "Api 🚀")
# Some sort before GEMINI.md and some after it.
_FOLDERS = ("Api", "src", "2024", "web app", "Core", "lib", ".tools", "模块")
_EPOCH = 1_700_000_000


class Layout:
    """Nothing drawn may depend on `root`, so that a seed gives the same layout anywhere."""

    def __init__(self, agent: str, seed: int, root: Path) -> None:
        self.agent, self.seed, self.root = agent, seed, root
        self.random = random.Random(f"{agent} {seed}")
        self.files: dict[Path, bytes] = {}
        self.links: dict[Path, Path] = {}
        self.imports: dict[Path, list[Path]] = {}
        self.variables: dict[str, str] = {}
        self.home = root / "users/ann"
        self.shape = _SHAPES[seed % len(_SHAPES)]
        parent = root / "srv/code" if seed % 5 == 4 else self.home / "work/code"
        self.main = self.top = parent / self.random.choice(_PROJECTS)
        self._add_git()
        self.cwd = self.top.joinpath(*self.random.sample(_FOLDERS, (2, 0, 1, 3)[seed % 4]))

    @property
    def tiers(self) -> list[Path]:
        """Every folder down to the cwd, one below it, one beside it, and the home."""
        above = [f for f in reversed(self.cwd.parents) if f.is_relative_to(self.root)]
        others = [self.cwd / "below", self.cwd.parent / "beside", self.home, self.main]
        return list(dict.fromkeys([*above, self.cwd, *others]))

    def unsorted(self) -> list[Path]:
        """The folders that the agent reads in the file system's own order."""
        name = {"claude": "rules", "opencode": "guides"}.get(self.agent)
        paths = (path.relative_to(self.root) for path in (*self.files, *self.links))
        folders = (folder for path in paths for folder in path.parents if name in folder.parts)
        return [self.root / folder for folder in dict.fromkeys(folders)]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def write(self, path: Path, text: str) -> None:
        self.files[path] = text.encode()

    def write_json(self, path: Path, **keys: object) -> None:
        self.write(path, json.dumps({**json.loads(self.files.get(path, b"{}")), **keys}))

    def moved(self, variable: str, default: Path, *, when: bool) -> Path:
        """The agent's own folder: `default`, or another that `variable` names."""
        if not when:
            return default
        self.variables[variable] = str(self.home / "elsewhere")
        return self.home / "elsewhere"

    def build(self) -> None:
        for folder in (self.home, self.cwd):
            folder.mkdir(parents=True, exist_ok=True)
        for age, (path, content) in enumerate(self.files.items()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            os.utime(path, (_EPOCH + 60 * age,) * 2)  # generated indexes go by age
        for path, target in self.links.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(target)

    def _add_git(self) -> None:
        if self.shape == "plain":
            return
        git = self.main / ".git"
        commit = self._add_repository(git)
        if self.shape == "submodule":
            self.top = self.main / "vendor/part"
            self._add_repository(git / "modules/part")
            self.write(self.top / ".git", "gitdir: ../../.git/modules/part\n")
        elif self.shape != "repo":
            nested = self.main / ".claude/worktrees/fix"
            self.top = self.main.parent / "fix" if self.shape == "worktree" else nested
            self.write(self.top / ".git", f"gitdir: {git}/worktrees/fix\n")
            self.write(git / "worktrees/fix/gitdir", f"{self.top}/.git\n")
            self.write(git / "worktrees/fix/commondir", "../..\n")
            self.write(git / "worktrees/fix/HEAD", f"{commit}\n")

    def _add_repository(self, git: Path) -> str:
        """With one empty commit. Written directly, as starting git would slow the replay."""
        tree = self._add_object(git, "tree", "")
        who = f"Ann <ann@example.com> {_EPOCH} +0000"
        commit = self._add_object(
            git, "commit", f"tree {tree}\nauthor {who}\ncommitter {who}\n\nStart\n"
        )
        self.write(git / "HEAD", "ref: refs/heads/main\n")
        self.write(git / "refs/heads/main", f"{commit}\n")
        self.write(git / "config", "[core]\n\trepositoryformatversion = 0\n\tbare = false\n")
        return commit

    def _add_object(self, git: Path, kind: str, text: str) -> str:
        content = f"{kind} {len(text)}\0{text}".encode()
        name = hashlib.sha1(content).hexdigest()
        self.files[git / "objects" / name[:2] / name[2:]] = zlib.compress(content)
        return name
