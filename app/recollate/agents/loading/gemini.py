"""Gemini CLI: the user's file, the private index, then GEMINI.md of each folder."""

import os

from recollate.agents.dialect import INDEX_NAME
from recollate.agents.loading.configs import Settings
from recollate.agents.loading.context import Context, Loader
from recollate.agents.loading.imports import InPlace, between_marks, repository_or_folder
from recollate.agents.loading.topics import skip_topics

_NAME = "GEMINI.md"
_HOPS = 5


def load(context: Context) -> None:
    home = os.path.join(context.folder("GEMINI_CLI_HOME"), ".gemini")
    files = (
        os.path.join(folder, "settings.json")
        for folder in (home, os.path.join(context.cwd, ".gemini"))
    )
    names = list(dict.fromkeys([*Settings(context, *files).strings("context", "fileName"), _NAME]))
    for name in names:
        _load(context, os.path.join(home, name))
    for project_id in Settings(context, os.path.join(home, "projects.json")).strings(
        "projects", context.cwd
    ):
        _load_memory(context, os.path.join(home, "tmp", os.path.basename(project_id), "memory"))
    folders = context.upward(context.git_root or context.cwd)
    # As plain strings, so a folder named Api comes before its parent's file.
    for path in sorted(os.path.join(folder, name) for folder in folders for name in names):
        _load(context, path)


def _load_memory(context: Context, folder: str) -> None:
    index, legacy = os.path.join(folder, INDEX_NAME), os.path.join(folder, _NAME)
    if _load(context, index):
        cause = f"This older file is ignored once {INDEX_NAME} exists."
        context.skip(legacy, cause, fix=f"Move its text to {INDEX_NAME}.")
    else:
        _load(context, legacy)
    text = "\n".join(each.text for each in context.loaded if each.path in (index, legacy))
    skip_topics(context, folder, text, text)


def _load(context: Context, path: str) -> bool:
    imports = InPlace(context, _HOPS, repository_or_folder(path), _spliced)
    text = None if any(each.path == path for each in context.loaded) else context.read(path)
    if text is not None:
        context.add(path, imports.expanded(path, text).strip())
    return text is not None


def _spliced(word: str, text: str | None) -> str:
    """A failed import takes its word with it, so `@alice` in prose is mangled."""
    return f"<!-- Import failed: {word} -->" if text is None else between_marks(word, text)


LOADER = Loader("gemini", "Gemini CLI", "0.72.0", "/memory show", load, (_NAME,))
