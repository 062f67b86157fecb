"""Claude Code's instruction files."""

import os
import re

from recollate.agents.agent import Project
from recollate.agents.claude import NAME, config_folder, registry_file, settings_files
from recollate.agents.configs import Settings, as_strings
from recollate.agents.loading.claude_memory import load_memory
from recollate.agents.loading.context import Context, Fate, Loader, Remedy
from recollate.agents.loading.text import (
    files_under,
    frontmatter_value,
    in_words,
    is_for_every_file,
    trimmed,
    without_block_comments,
    without_code,
    without_frontmatter,
)
from recollate.files.paths import is_within
from recollate.files.patterns import matches_glob

_OWN = ("CLAUDE.md", ".claude/CLAUDE.md")
_LOCAL = "CLAUDE.local.md"
_FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")
_BOTH_KINDS = ("pluginConfigs", "agents-md@builtin", "options", "instructionFiles")
_HOPS = 4
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s\\\0]){1,1000})")
_PUNCTUATION = ".,;:!?)"
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".zip")


def load(context: Context) -> None:
    config = config_folder(context.machine)
    settings = Settings(context.notes, *settings_files(context.machine, Project.at(context.cwd)))
    if context.machine.is_set("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        context.notes.append("CLAUDE_CODE_DISABLE_CLAUDE_MDS is set, so no file loads.")
        return
    files = _Files(context, settings)
    files.add(os.path.join(config, "CLAUDE.md"), is_users=True)
    files.add_rules(os.path.join(config, "rules"), is_users=True)
    files.add_tiers(os.path.join(config, "CLAUDE.md"))
    load_memory(context, settings)


class _Files:
    def __init__(self, context: Context, settings: Settings) -> None:
        self._context = context
        self._visited: set[str] = set()
        self._excludes = [g for each in settings.all("claudeMdExcludes") for g in as_strings(each)]
        self._wants_both = settings.get(*_BOTH_KINDS) == "claude-md-and-agents-md"
        self._project = Project.at(context.cwd)
        registry = Settings(context.notes, registry_file(context.machine))
        approval = ("projects", self._project.main_root, "hasClaudeMdExternalIncludesApproved")
        self._may_import_outside = registry.get(*approval) is True

    def add_tiers(self, users_file: str) -> None:
        context = self._context
        folders = context.upward()[::-1]
        own = [path for folder in folders for path in self._own_files(folder) if path != users_file]
        shadow = next((p for p in own if os.path.isfile(p) and not self._is_excluded(p)), None)
        for folder in folders:
            *shared, local = self._own_files(folder)
            for path in shared:
                self.add(path)
            if shared:
                self.add_rules(os.path.join(folder, ".claude", "rules"))
            self.add(local)
            for path in (os.path.join(folder, *name.split("/")) for name in _FALLBACKS):
                if shadow and not self._wants_both:
                    self._skip_shadowed(path, shadow)
                elif shared:
                    self.add(path)

    def add_rules(self, folder: str, *, is_users: bool = False) -> None:
        for path in files_under(self._context, folder):
            real = os.path.realpath(path)
            is_linked = real != os.path.join(
                os.path.realpath(folder), os.path.relpath(path, folder)
            )
            if is_users or not is_linked or self._may_import(real):
                self.add(path, is_users=is_users, rules=folder)

    def add(self, path: str, *, is_users: bool = False, rules: str = "", hops: int = 0) -> None:
        """`rules` is the folder of rules from which it was reached."""
        context, real = self._context, os.path.realpath(path)
        if self._is_excluded(path):
            context.skip(path, "claudeMdExcludes in the settings leaves it out.")
        elif real not in self._visited and (written := context.read(path)) is not None:
            self._visited.add(real)
            text = without_block_comments(without_frontmatter(written))
            patterns = frontmatter_value(written, "paths") if rules else ""
            if is_for_every_file(patterns):
                context.add(path, trimmed(text))
            else:  # what it imports loads all the same
                cause = f"It loads once the agent reads a file that matches {in_words(patterns)}."
                context.skip(path, cause, Fate.ON_DEMAND)
            for target in self._imports(real if os.path.islink(path) else path, text):
                if hops >= _HOPS:
                    context.skip(target, f"It is more than {_HOPS} imports deep.")
                elif is_users or self._may_import(target, rules):
                    self.add(target, is_users=is_users, rules=rules, hops=hops + 1)

    def _skip_shadowed(self, path: str, shadow: str) -> None:
        context, into = self._context, os.path.join(os.path.dirname(path), "CLAUDE.md")
        shown = context.machine.shortened(shadow)
        cause = f"AGENTS.md loads only when there is no Claude file, and {shown} is one."
        fix = "Import it from the CLAUDE.md beside it, with a line @AGENTS.md."
        if is_within(path, context.cwd) or self._may_import_outside:
            context.skip(path, cause, fix=fix, remedy=Remedy.IMPORT, into=into)
        else:
            context.skip(path, cause, fix=f"{fix} Claude Code will ask you to approve that.")

    def _own_files(self, folder: str) -> list[str]:
        """A worktree inside its main checkout has its own copy of what git tracks there."""
        tree, main = self._project.tree_root, self._project.main_root
        is_mains = tree != main and is_within(folder, main) and not is_within(folder, tree)
        paths = [os.path.join(folder, *name.split("/")) for name in _OWN]
        for path in paths if is_mains else ():
            self._context.skip(path, "It belongs to the main checkout, and this is a worktree.")
        return [*(() if is_mains else paths), os.path.join(folder, _LOCAL)]

    def _may_import(self, target: str, rules: str = "") -> bool:
        context, root = self._context, self._context.git_root
        if is_within(target, context.cwd):
            return True
        if not self._may_import_outside:
            cause = "It is imported from outside the working folder, which has not been approved."
            context.skip(target, cause, fix="Approve external imports when Claude Code asks.")
        elif root and not any(is_within(target, each) for each in (root, rules or root)):
            cause = "It is imported from outside the repository. It loads, but is not shown here."
            context.skip(target, cause)
            context.withheld.update(filter(os.path.isfile, [target]))
        else:
            return True
        return False

    def _is_excluded(self, path: str) -> bool:
        return any(matches_glob(path, pattern) for pattern in self._excludes)

    def _imports(self, path: str, text: str) -> list[str]:
        targets = []
        for written in _IMPORT.findall(without_code(text, comments=True)):
            name = written.partition("#")[0].replace("\\ ", " ")
            if name.startswith("~/"):
                name = os.path.join(self._context.machine.home, name[2:])
            target = os.path.normpath(os.path.join(os.path.dirname(path), name))
            if not target.lower().endswith(_NOT_TEXT):
                bare = target.rstrip(_PUNCTUATION)  # only a Markdown file's name may end a clause
                is_bare = bare.lower().endswith(".md") and not os.path.isfile(target)
                targets.append(bare if is_bare else target)
        return targets


LOADER = Loader("claude", NAME, "2.1.358", "/memory", load, ("CLAUDE.md", _LOCAL))
