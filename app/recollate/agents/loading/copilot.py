"""Copilot CLI: the root's and the working folder's files first, then those in between."""

import os

from recollate.agents.copilot import config_folder, further_folders
from recollate.agents.loading.context import Context, Fate, Loader
from recollate.agents.loading.copilot_imports import Imports
from recollate.agents.loading.text import (
    files_under,
    frontmatter_value,
    is_for_every_file,
)

_OWN = ".github/copilot-instructions.md"
_AT_THE_ENDS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_IN_BETWEEN = (_OWN, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")


def load(context: Context) -> None:
    home = config_folder(context.machine)
    root = context.git_root or context.cwd
    ends = list(dict.fromkeys([root, context.cwd]))
    _load(context, os.path.join(home, "copilot-instructions.md"), home)
    for folders, names in (
        (ends, (_OWN,)),
        (ends, _AT_THE_ENDS),
        (context.upward(root)[1:-1], _IN_BETWEEN),
    ):
        for path in (os.path.join(f, *name.split("/")) for f in folders for name in names):
            _load(context, path, root)
    _load_rules(context, os.path.join(home, "instructions"))
    for folder in ends:
        _load_rules(context, os.path.join(folder, ".github", "instructions"))
        _load_rules(context, os.path.join(folder, ".claude", "rules"), ".md")
    for folder in further_folders(context.machine):
        _load_rules(context, folder)
    context.notes.append(
        "Copilot Memory is stored on GitHub, where Recollate cannot read it. Your Copilot settings "
        "there, and the repository's, list and delete it."
    )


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
    for path in sorted(files_under(folder, ""), key=lambda path: path.split(os.sep)):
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
                path, f"Only its path is listed, for files that match {patterns}.", Fate.ON_DEMAND
            )


LOADER = Loader("copilot", "Copilot CLI", "1.0.102", "copilot instruction list --json", load)
