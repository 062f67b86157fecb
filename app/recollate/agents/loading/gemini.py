"""Gemini CLI: the user's file, the private index, then GEMINI.md of each folder."""

import os
import re

from recollate.agents.agent import subfolders
from recollate.agents.configs import Settings
from recollate.agents.dialect import INDEX_NAME
from recollate.agents.gemini import FILE_NAME, PROPOSALS, config_folder, project_folders
from recollate.agents.loading.context import Context, Loader, Remedy
from recollate.agents.loading.imports import InPlace, marked_folder
from recollate.agents.loading.text import trimmed
from recollate.agents.loading.topics import skip_folder, skip_topics
from recollate.files.prose import FILLER

_CODE = re.compile(r"(`{1,20}).*?\1", re.DOTALL)


def load(context: Context) -> None:
    home = config_folder(context.machine)
    files = [os.path.join(f, "settings.json") for f in (home, os.path.join(context.cwd, ".gemini"))]
    settings = Settings(context.notes, *files)
    names = list(dict.fromkeys([*settings.file_names("context", "fileName"), FILE_NAME]))
    # The markers also bound imports, and a repository must not widen what Recollate reads.
    markers = _markers(Settings(context.notes, files[0]))
    for name in names:
        _load(context, os.path.join(home, name), markers)
    if project := project_folders(context.machine, context.notes).get(context.cwd):
        _load_memory(context, os.path.join(project, "memory"), markers)
    for path in sorted(_extensions_files(context, os.path.join(home, "extensions"))):
        _load(context, path, markers)
    folders = context.upward(marked_folder(context.cwd, _markers(settings)))
    # As plain strings, so a folder named Api comes before its parent's file.
    for path in sorted(os.path.join(folder, name) for folder in folders for name in names):
        _load(context, path, markers)
    cause = "Gemini CLI reads AGENTS.md only if it is imported, or named in context.fileName."
    fix = f"Import it from the {FILE_NAME} beside it, with a line @AGENTS.md."
    for folder in folders:
        path, into = os.path.join(folder, "AGENTS.md"), os.path.join(folder, FILE_NAME)
        context.skip(path, cause, fix=fix, remedy=Remedy.IMPORT, into=into)


def _markers(settings: Settings) -> list[str]:
    key = ("context", "memoryBoundaryMarkers")
    return [".git"] if settings.get(*key) is None else settings.strings(*key)


def _extensions_files(context: Context, extensions: str) -> list[str]:
    paths = []
    for folder in (os.path.join(extensions, name) for name in subfolders(extensions)):
        manifest = Settings(context.notes, os.path.join(folder, "gemini-extension.json"))
        if manifest.get("name"):
            names = manifest.strings("contextFileName") or [FILE_NAME]
            paths += [os.path.join(folder, name) for name in names]
    return paths


def _load_memory(context: Context, folder: str, markers: list[str]) -> None:
    index, legacy = os.path.join(folder, INDEX_NAME), os.path.join(folder, FILE_NAME)
    if _load(context, index, markers):
        cause = f"This older file is ignored once {INDEX_NAME} exists."
        context.skip(
            legacy,
            cause,
            fix=f"Move its text to {INDEX_NAME}.",
            remedy=Remedy.MOVE_TEXT,
            into=index,
        )
    else:
        _load(context, legacy, markers)
    for name in PROPOSALS:
        skip_folder(context, os.path.join(folder, name), "It is a proposal, not yet accepted.")
    text = "\n".join(each.text for each in context.loaded if each.path in (index, legacy))
    skip_topics(context, folder, text, text, by_name=True)


def _load(context: Context, path: str, markers: list[str]) -> bool:
    imports = InPlace(
        context, marked_folder(os.path.dirname(path), markers), _without_code, _missing
    )
    if (text := None if context.lists(path) else context.read(path)) is not None:
        context.add(path, trimmed(imports.expanded(path, text)))
    return text is not None


def _without_code(text: str) -> str:
    return _CODE.sub(lambda code: FILLER * len(code[0]), text)


def _missing(word: str, path: str) -> str:
    """A failed import takes its word with it, so `@alice` in prose is mangled."""
    return f"<!-- Import failed: {word} - ENOENT: no such file or directory, access '{path}' -->"


LOADER = Loader("gemini", "Gemini CLI", "0.72.0", "/memory show", load, (FILE_NAME,))
