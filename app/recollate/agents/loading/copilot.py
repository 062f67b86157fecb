"""Copilot CLI: the root's and the working folder's files first, then those in between."""

import os
import re

from recollate.agents.copilot import config_folder, further_folders
from recollate.agents.loading.context import Context, Fate, Loader
from recollate.agents.loading.copilot_imports import Imports
from recollate.agents.loading.text import (
    files_under,
    frontmatter_value,
    in_words,
    is_for_every_file,
)
from recollate.files.git import checkout_of

_OWN = ".github/copilot-instructions.md"
_AT_THE_ENDS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_IN_BETWEEN = (_OWN, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
_SETTINGS = "settings/copilot/memory"
_ON_GITHUB = re.compile(r"github\.com/[\w-]+/[\w.-]+", re.ASCII)


def load(context: Context) -> None:
    home = config_folder(context.machine)
    root = context.git_root or context.cwd
    ends = list(dict.fromkeys([root, context.cwd]))
    _load(context, os.path.join(home, "copilot-instructions.md"), home)
    for names in ((_OWN,), _AT_THE_ENDS):
        for path in (os.path.join(f, *name.split("/")) for f in ends for name in names):
            _load(context, path, root)
    _load_between(context, root)
    _load_rules(context, os.path.join(home, "instructions"))
    for folder in ends:
        _load_rules(context, os.path.join(folder, ".github", "instructions"))
        _load_rules(context, os.path.join(folder, ".claude", "rules"), ".md")
    for folder in further_folders(context.machine):
        _load_rules(context, folder)
    context.notes.append(
        "Copilot Memory is stored on GitHub, where Recollate cannot read it. Your Copilot settings "
        "there, and the repository's, list and delete it. To put a fact right, state it in an "
        "instruction file."
    )
    context.links["Your Copilot Memory"] = f"https://github.com/{_SETTINGS}"
    checkout = checkout_of(context.cwd)
    if checkout and (remote := checkout.remote()) and _ON_GITHUB.fullmatch(remote):
        context.links["This repository's"] = f"https://{remote}/{_SETTINGS}"


def _load_between(context: Context, root: str) -> None:
    """It knows each by an id made of its path's ASCII letters and digits, and keeps one an id."""
    by_id: dict[str, str] = {}
    for folder in context.upward(root)[1:-1]:
        paths = (os.path.join(folder, *name.split("/")) for name in _IN_BETWEEN)
        for path in filter(context.exists, paths):
            words = re.findall(r"[a-z0-9]+", os.path.relpath(path, root).lower())
            if (first := by_id.setdefault("-".join(words), path)) == path:
                _load(context, path, root)
            else:
                cause = (
                    f"Copilot CLI takes it for {context.machine.shortened(first)}, since the two "
                    "paths have the same ASCII letters and digits."
                )
                context.skip(path, cause, fix="Put such a letter or digit in the folder's name.")


def _load(context: Context, path: str, root: str) -> None:
    text = context.read(path)
    if text is None:
        return
    text = text.removeprefix("\ufeff")
    if not path.endswith("GEMINI.md"):
        text = Imports(context, root).expanded(path, text)
    if twin := next((each for each in context.loaded if each.text.strip() == text.strip()), None):
        context.skip(path, f"It is the same as {twin.path}, which loads.", Fate.LOADS)
    else:
        context.add(path, text)


def _load_rules(context: Context, folder: str, ending: str = ".instructions.md") -> None:
    for path in sorted(files_under(context, folder, ""), key=lambda path: path.split(os.sep)):
        if not path.lower().endswith(ending):
            continue
        if any(name.startswith(".") for name in os.path.relpath(path, folder).split(os.sep)):
            context.skip(path, "Copilot CLI passes over names that start with a dot.")
            continue
        text = context.read(path) or ""
        patterns = frontmatter_value(text, "applyto") or frontmatter_value(text, "paths")
        if is_for_every_file(patterns.replace("**/*", "**")):
            context.load(path, lambda text: text.removeprefix("\ufeff"))
        else:
            context.skip(
                path,
                f"Only its path is listed, for files that match {in_words(patterns)}.",
                Fate.ON_DEMAND,
            )


LOADER = Loader("copilot", "Copilot CLI", "1.0.102", "copilot instruction list --json", load)
