"""Qwen Code: its files grouped by name, then rules, then three indexes."""

import os
import re

from recollate.agents.configs import Settings
from recollate.agents.dialect import INDEX_NAME
from recollate.agents.loading.context import Context, Fate, Loader, Remedy
from recollate.agents.loading.generated import qwen_team_index
from recollate.agents.loading.imports import InPlace, marked_folder
from recollate.agents.loading.text import (
    COMMENT,
    add_index,
    files_under,
    frontmatter_value,
    in_words,
    trimmed,
    without_code,
    without_frontmatter,
)
from recollate.agents.loading.topics import skip_folder, skip_topics
from recollate.agents.qwen import FILE_NAMES, config_folder, project_folder, user_folder

_NAMES_A_LANGUAGE = re.compile(
    r"<!--\s*qwen-code:llm-output-language:\s*\w|^#.{0,200}CRITICAL:.{1,200}Output Language Rule",
    re.IGNORECASE | re.MULTILINE,
)


def load(context: Context) -> None:
    home = config_folder(context.machine)
    root = context.git_root or context.cwd
    own = os.path.join(root, ".qwen")
    settings = Settings(
        context.notes,
        *(os.path.join(f, "settings.json") for f in (home, os.path.join(context.cwd, ".qwen"))),
    )
    top = os.path.dirname(context.git_root or context.machine.home)
    for name in settings.file_names("context", "fileName") or FILE_NAMES:
        for folder in (home, *context.upward(top)[::-1]):
            _load(context, os.path.join(folder, name))
    language = os.path.join(home, "output-language.md")
    if _NAMES_A_LANGUAGE.search(context.read(language) or ""):
        _load(context, language)
    else:
        context.skip(language, "It names no language, so Qwen Code overwrites it when it starts.")
    if context.git_root:
        _load(context, os.path.join(own, "QWEN.local.md"))
    for folder in (home, own):
        _load_rules(context, os.path.join(folder, "rules"))
    _load_indexes(context, root, settings)


def _load(context: Context, path: str) -> None:
    root = marked_folder(os.path.dirname(path))
    imports = InPlace(context, root, without_code, lambda word, _: f"@{word}")
    if not context.lists(path) and (text := context.read(path)) is not None:
        context.add(path, trimmed(imports.expanded(path, text, (path,))))


def _rule(text: str) -> str:
    return trimmed(COMMENT.sub("", without_frontmatter(re.sub(r"\r\n?", "\n", text))))


def _load_rules(context: Context, folder: str) -> None:
    for path in sorted(files_under(context, folder)):
        if patterns := frontmatter_value(context.read(path) or "", "paths"):
            cause = f"It loads once the agent reads a file that matches {in_words(patterns)}."
            context.skip(path, cause, Fate.ON_DEMAND)
        else:
            context.load(path, _rule)


def _load_indexes(context: Context, root: str, settings: Settings) -> None:
    project = project_folder(context.machine, root, context.cwd)
    is_managed = settings.get("memory", "enableManagedAutoMemory") is not False
    has_team = is_managed and settings.get("memory", "enableTeamMemory") is True
    for label, folder, is_on, switch in (
        ("User", user_folder(context.machine), is_managed, "enableManagedAutoMemory"),
        ("Project", project, is_managed, "enableManagedAutoMemory"),
        ("Team", os.path.join(root, ".qwen", "team-memory"), has_team, "enableTeamMemory"),
    ):
        if not is_on:
            if is_managed:
                cause = f"It loads only with memory.{switch}."
                skip_folder(context, folder, cause, "Set that to true in .qwen/settings.json.")
            else:
                cause = "Auto memory is switched off by memory.enableManagedAutoMemory."
                skip_folder(context, folder, cause, "Switch it on.", Remedy.SWITCH_ON)
            continue
        path = os.path.join(folder, INDEX_NAME)
        if is_generated := label == "Team":
            text = qwen_team_index(context, folder)
            note = "Qwen Code writes this anew from the memories' descriptions at every start."
        else:
            text, note = context.read(path) or "", ""
        loaded = add_index(context, path, text, f"{label} index", note) if text else ""
        # It can recall any note by its description, whether or not the index lists it.
        skip_topics(context, folder, text, loaded, Fate.ON_DEMAND, is_generated=is_generated)


LOADER = Loader("qwen", "Qwen Code", "0.24.4", "/memory", load)
