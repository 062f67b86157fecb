"""Codex: the summary of its memories, then one AGENTS.md a folder."""

import os
from dataclasses import dataclass

from recollate.agents.agent import Project
from recollate.agents.codex import FILE_NAMES, SUMMARY, config_file, config_folder
from recollate.agents.configs import Settings
from recollate.agents.loading.context import Context, Fate, Loader, Meter, Remedy
from recollate.files.paths import is_within

_PROJECT_BYTES = 32 * 1024
_SUMMARY_BYTES = 10_000
_OWN_CHECK = "codex debug prompt-input"


@dataclass(frozen=True)
class Setup:
    folders: list[str]  # from the project's root to the working folder
    trust: str | None
    configs: list[str]  # that apply, the user's first


def setup_of(context: Context) -> Setup:
    config = config_file(context.machine)
    settings = Settings(context.notes, config)
    is_chosen = settings.get("project_root_markers") is not None
    markers = settings.strings("project_root_markers") if is_chosen else [".git"]
    marked = (
        f for f in context.upward() if any(os.path.lexists(os.path.join(f, m)) for m in markers)
    )
    folders = context.upward(next(marked, context.cwd))[::-1]
    keys = context.cwd, folders[0], Project.at(context.cwd).main_root
    trust = next(filter(None, (settings.get("projects", f, "trust_level") for f in keys)), None)
    own = [os.path.join(f, ".codex", "config.toml") for f in folders if trust == "trusted"]
    return Setup(folders, trust, [config, *own])


def load(context: Context) -> None:
    home, setup = config_folder(context.machine), setup_of(context)
    settings = Settings(context.notes, *setup.configs)
    _load_summary(context, home, settings, is_trusted=setup.trust == "trusted")
    for path in (os.path.join(home, name) for name in FILE_NAMES):
        if context.has(override := os.path.join(home, FILE_NAMES[0])):
            context.skip(path, f"{override} stands in its place.")
        elif (text := context.read(path)) and text.strip():
            context.add(path, text.strip())
    fallbacks = settings.file_names("project_doc_fallback_filenames")
    chosen = _one_a_folder(context, setup.folders, fallbacks)
    if setup.trust == "untrusted":
        for path in chosen:
            context.skip(path, f"The project is marked untrusted in {setup.configs[0]}.")
    else:
        _load_within(context, chosen, _byte_limit(context, setup.configs))


def _byte_limit(context: Context, configs: list[str]) -> int:
    for config in reversed(configs):
        limit = Settings(context.notes, config).get("project_doc_max_bytes")
        if type(limit) is int and limit >= 0:  # `isinstance` would take true for 1
            return limit
        if limit is not None:
            context.notes.append(
                f"project_doc_max_bytes in {config} is no count of bytes, so it is left out here, "
                "and Codex may refuse the file. Write a whole number, 0 or more, without quotes."
            )
    return _PROJECT_BYTES


def _one_a_folder(context: Context, folders: list[str], fallbacks: list[str]) -> list[str]:
    chosen = []
    for folder in folders:
        paths = [os.path.join(folder, name) for name in (*FILE_NAMES, *fallbacks)]
        present = [path for path in dict.fromkeys(paths) if context.exists(path)]
        chosen += present[:1]
        for path in present[1:]:
            name = os.path.basename(present[0])
            cause, fix = f"{name} beside it stands in its place.", f"Put its text in {name}."
            context.skip(path, cause, fix=fix, remedy=Remedy.COPY_TEXT, into=present[0])
    return chosen


def chain_limit(limit: int) -> str:
    return f"{limit:,} bytes for all project files"


def _load_within(context: Context, paths: list[str], limit: int) -> None:
    used, cut = 0, chain_limit(limit)
    for path in paths:
        if (text := context.read(path)) is None:
            continue
        data, room = text.encode(), limit - used
        if not text.strip():
            context.add(path, "")
            continue
        used += len(data)
        if room <= 0:
            fix = "Shorten the files above it, or raise project_doc_max_bytes."
            context.skip(path, f"It lies past {cut}. Codex gives no warning.", Fate.CUT_OFF, fix)
        elif len(data) > room:
            lost = text[len(data[:room].decode(errors="ignore")) :]
            context.add(path, data[:room].decode(errors="replace"), lost=lost, cut=cut)
        else:
            context.add(path, text)
    context.meters.append(Meter("Project files", used, limit, "bytes"))


def _load_summary(context: Context, home: str, settings: Settings, *, is_trusted: bool) -> None:
    store = os.path.join(
        home, "memories_v2" if settings.get("memories", "version") == "v2" else "memories"
    )
    path, notes = os.path.join(store, SUMMARY), os.path.join(store, "MEMORY.md")
    if (
        settings.get("features", "memories") is not True
        or settings.get("memories", "use_memories") is False
    ):
        cause, fix = "Memories are switched off in config.toml.", "Switch them on."
        is_switchable = is_trusted and settings.get("memories", "use_memories") is not False
        remedy = Remedy.SWITCH_ON if is_switchable else None
        for each in (path, notes):
            context.skip(each, cause, fix=fix, remedy=remedy)
        return
    text = (context.read(path) or "").strip()
    if not text:
        context.skip(notes, "The summary is empty, so Codex says nothing of its memories.")
        return
    context.skip(notes, "Codex names it as a file to search.", Fate.ON_DEMAND)
    if context.only and is_within(context.only, store):
        context.skip(context.only, "Codex can search its store for it.", Fate.ON_DEMAND)
    context.notes.append(f"The summary loads, though “{_OWN_CHECK}” does not show it.")
    data, half = text.encode(), _SUMMARY_BYTES // 2
    context.meters.append(Meter("Memory summary", len(data), _SUMMARY_BYTES, "bytes"))
    if len(data) <= _SUMMARY_BYTES:
        context.add(path, text)
        return
    head, tail = (part.decode(errors="ignore") for part in (data[:half], data[-half:]))
    cut = f"the first {half:,} bytes; the last {half:,} load again"
    context.add(path, head, lost=text[len(head) : -len(tail)], tail=tail, cut=cut)


LOADER = Loader("codex", "Codex", "0.177.3", _OWN_CHECK, load)
