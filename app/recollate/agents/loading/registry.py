"""Every agent whose loading is known."""

import os

from recollate.agents.agent import Machine
from recollate.agents.loading import claude, codex, copilot, gemini, opencode, qwen
from recollate.agents.loading.bystanders import skip_bystanders
from recollate.agents.loading.context import Context, Loader
from recollate.errors import NotFound

LOADERS = {
    module.LOADER.kind: module.LOADER for module in (claude, codex, gemini, qwen, opencode, copilot)
}


def loader_for(kind: str) -> Loader:
    if kind not in LOADERS:
        raise NotFound(f"No agent is called “{kind}”. Name one of: {', '.join(LOADERS)}.")
    loader: Loader = LOADERS[kind]
    return loader


def load_context(kind: str, machine: Machine, cwd: str) -> Context:
    """Reads files and writes none."""
    loader = loader_for(kind)
    if "\0" in cwd or not os.path.isdir(cwd):
        raise NotFound(f"There is no folder {cwd}.")
    context = Context(machine, os.path.realpath(cwd))
    loader.load(context)
    skip_bystanders(context, loader)
    context.skipped = {p: each for p, each in context.skipped.items() if not context.has(p)}
    return context
