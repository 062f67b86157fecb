"""OpenCode: the user's file, the project's nearest first, then `instructions`."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from glob import escape, glob

from recollate.agents.configs import Settings
from recollate.agents.loading.context import Context, Loader
from recollate.agents.opencode import CONFIG_NAMES, config_folder
from recollate.files.paths import is_markdown, is_within

_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_OUTSIDE = "It loads, but lies outside the project, and is not shown."


def load(context: Context) -> None:
    home = config_folder(context.machine)
    reads_claudes = not context.machine.is_set("OPENCODE_DISABLE_CLAUDE_CODE")
    claudes = [os.path.join(context.machine.home, ".claude", "CLAUDE.md")] if reads_claudes else []
    _load_first_kind(context, [[path] for path in (os.path.join(home, _NAMES[0]), *claudes)])
    folders = (
        []
        if context.machine.is_set("OPENCODE_DISABLE_PROJECT_CONFIG")
        else context.upward(context.git_root)
    )
    names = [name for name in _NAMES if reads_claudes or name != "CLAUDE.md"]
    _load_first_kind(context, [[os.path.join(f, name) for f in folders] for name in names])
    places = (home, *folders[::-1], *(os.path.join(folder, ".opencode") for folder in folders))
    # Not sorted: the directory's own order, backwards.
    for path in _instructions(context, places, folders, lambda paths: paths[::-1]):
        _load(context, path)


def load_2(context: Context) -> None:
    """AGENTS.md alone, as far up as the home folder. A link and its target load once."""
    machine, home = context.machine, config_folder(context.machine)
    root = context.git_root or context.cwd
    chain = context.upward(machine.home if is_within(context.cwd, machine.home) else root)
    configured, bases = context.upward()[::-1], context.upward(root)
    if machine.is_set("OPENCODE_DISABLE_PROJECT_CONFIG"):
        chain, configured, bases = [], [], [home]
    places = (home, *configured, *(os.path.join(folder, ".opencode") for folder in configured))
    found = [os.path.join(folder, _NAMES[0]) for folder in (home, *chain)]
    for path in (*found, *_instructions(context, places, bases, sorted)):
        context.load(path, lambda text: text.removeprefix("\ufeff"))


def _instructions(
    context: Context,
    places: Sequence[str],
    bases: list[str],
    ordered: Callable[[list[str]], list[str]],
) -> Iterator[str]:
    """What the configs in `places` name. A relative pattern is tried in each of `bases`."""
    root = context.git_root or context.cwd
    for config in (os.path.join(folder, name) for folder in places for name in CONFIG_NAMES):
        # A repository's config can name any file on the machine.
        boundary = context.boundary_of(config)
        for pattern in Settings(context.notes, config).strings("instructions"):
            for paths in _matching(context, pattern, bases, boundary):
                for path in ordered(paths):
                    if is_within(path, root) or (is_markdown(path) and not boundary):
                        yield path
                    else:
                        context.skip(path, _OUTSIDE)
                        context.withheld.add(path)


def _load(context: Context, path: str) -> None:
    """Once for each path, so a link loads beside its target."""
    if all(each.path != path for each in context.loaded) and (text := context.read(path)):
        context.add(path, text.removeprefix("\ufeff"))


def _load_first_kind(context: Context, kinds: list[list[str]]) -> None:
    present = [found for paths in kinds if (found := list(filter(os.path.isfile, paths)))]
    for path in present[0] if present else ():
        _load(context, path)
    for path in (path for paths in present[1:] for path in paths):
        context.skip(path, f"It is only a fallback, and {present[0][0]} exists.")


def _matching(
    context: Context, pattern: str, folders: list[str], boundary: str | None
) -> list[list[str]]:
    if "://" in pattern:
        context.notes.append("Its instructions also name a URL, which Recollate does not fetch.")
        return []
    if pattern.startswith("~/"):
        pattern = os.path.join(escape(context.machine.home), pattern[2:])
    bases = [""] if os.path.isabs(pattern) else map(escape, folders)
    wholes = (os.path.join(base, pattern) for base in bases)
    found = (
        glob(whole, recursive=not boundary or is_within(os.path.normpath(whole), escape(boundary)))
        for whole in wholes
    )
    return [list(map(os.path.normpath, paths)) for paths in found]


LOADER = Loader("opencode", "OpenCode", "1.19.5", "opencode debug config", load, ("AGENTS.md",))
LOADER_2 = replace(
    LOADER,
    title="OpenCode 2",
    version="2.2.5",
    load=load_2,
    needs_restart=False,
)
