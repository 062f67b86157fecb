"""Every agent whose loading is known."""

import os
from collections.abc import Mapping

from recollate.agents.agent import Machine
from recollate.agents.loading import claude, codex, copilot, gemini, opencode, qwen
from recollate.agents.loading.bystanders import skip_bystanders
from recollate.agents.loading.context import Context, Loader
from recollate.agents.opencode import is_version_2
from recollate.errors import NotFound

LOADERS: dict[str, Loader] = {
    module.LOADER.kind: module.LOADER for module in (claude, codex, gemini, qwen, opencode, copilot)
}
# OpenCode's two versions share a name and a command, and load different files.
VERSIONS = {"opencode1": opencode.LOADER, "opencode2": opencode.LOADER_2}


def loader_for(name: str, machine: Machine | None = None) -> Loader:
    """By an agent's kind or version. With `machine`, a kind gives the version that is installed."""
    if name == "opencode" and machine and is_version_2(machine):
        return opencode.LOADER_2
    if (loader := (LOADERS | VERSIONS).get(name)) is None:
        raise NotFound(f"No agent is called “{name}”. Name one of: {', '.join(LOADERS)}.")
    return loader


def load_context(
    kind: str,
    machine: Machine,
    cwd: str,
    *,
    only: str | None = None,
    planned: Mapping[str, bytes | None] | None = None,
) -> Context:
    """Reads files and writes none. For `only` and `planned`, see `Context`."""
    loader = loader_for(kind, machine)
    if "\0" in cwd or not os.path.isdir(cwd):
        raise NotFound(f"There is no folder {cwd}.")
    context = Context(machine, os.path.realpath(cwd), only, planned or {})
    loader.load(context)
    skip_bystanders(context, loader)
    context.skipped = {p: each for p, each in context.skipped.items() if not context.has(p)}
    return context
