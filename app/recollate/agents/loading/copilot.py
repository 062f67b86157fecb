"""Copilot CLI: the root's and the working folder's files first, then those in between."""

import os

from recollate.agents.loading.context import Context, Fate, Loader
from recollate.agents.loading.imports import InPlace
from recollate.agents.loading.text import (
    files_under,
    frontmatter_value,
    is_for_every_file,
    without_frontmatter,
)

_OWN = ".github/copilot-instructions.md"
_AT_THE_ENDS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_IN_BETWEEN = (_OWN, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
_HOPS = 8


def load(context: Context) -> None:
    home = context.folder("COPILOT_HOME", ".copilot")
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
    for folder in context.machine.variables.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(","):
        if folder.strip():
            _load_rules(context, folder.strip())
    context.notes.append(
        "Copilot Memory is stored on GitHub, where Recollate cannot read it. Your Copilot settings "
        "there, and the repository's, list and delete it."
    )


def _load(context: Context, path: str, root: str) -> None:
    text = context.read(path)
    if text is None:
        return
    if not path.endswith("GEMINI.md"):
        text = InPlace(context, _HOPS, root, _spliced).expanded(path, text)
    if twin := next((each for each in context.loaded if each.text == text.strip()), None):
        context.skip(path, f"It is the same as {twin.path}, which loads.", Fate.LOADS)
    else:
        context.add(path, text.strip())


def _spliced(word: str, text: str | None) -> str:
    return f"@{word}" if text is None else f"@{word}\n{text}"


def _load_rules(context: Context, folder: str, ending: str = ".instructions.md") -> None:
    for path in sorted(files_under(folder, ending)):
        text = context.read(path) or ""
        patterns = frontmatter_value(text, "applyto") or frontmatter_value(text, "paths")
        if is_for_every_file(patterns):
            context.load(path, lambda text: without_frontmatter(text).strip())
        else:
            context.skip(
                path, f"Only its path is listed, for files that match {patterns}.", Fate.ON_DEMAND
            )


LOADER = Loader("copilot", "Copilot CLI", "1.0.102", "copilot instruction list --json", load)
