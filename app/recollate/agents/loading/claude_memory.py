"""Claude Code's auto memory."""

import os

from recollate.agents.agent import Machine, Project
from recollate.agents.claude import chosen_folder, config_folder, may_be_memory
from recollate.agents.configs import Settings
from recollate.agents.dialect import INDEX_NAME
from recollate.agents.loading.context import Context, Remedy
from recollate.agents.loading.generated import claude_index
from recollate.agents.loading.text import add_index, without_block_comments, without_frontmatter
from recollate.agents.loading.topics import skip_folder, skip_topics
from recollate.agents.slugs import slug

SWITCH = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


def load_memory(context: Context, settings: Settings) -> None:
    machine, project = context.machine, Project.at(context.cwd)
    chosen = chosen_folder(machine, settings)
    if chosen and not may_be_memory(machine, chosen, project):
        context.notes.append(
            "autoMemoryDirectory names a folder that does not look like one of memory. "
            "Claude Code may list its files, but Recollate does not read them."
        )
        return
    own = os.path.join(config_folder(machine), "projects", slug(project.main_root), "memory")
    folder = chosen or own
    path = os.path.join(folder, INDEX_NAME)
    if switch := _switched_off_by(context, settings):
        cause = f"Auto memory is switched off by {switch}."
        if switch == SWITCH:
            skip_folder(context, folder, cause, "Unset that variable.")
        else:
            skip_folder(context, folder, cause, "Switch it on.", Remedy.SWITCH_ON)
    elif (written := context.read(path)) is not None:
        text = without_block_comments(without_frontmatter(written))
        skip_topics(
            context, folder, text, add_index(context, path, text, INDEX_NAME, is_claudes=True)
        )
    elif path in context.skipped:
        skip_folder(context, folder, "Its index cannot be read.")
    elif text := claude_index(context, folder):
        note = "This file is missing. Claude Code writes it like this when it starts."
        loaded = add_index(context, path, text, INDEX_NAME, note)
        skip_topics(context, folder, text, loaded, is_generated=True)


def forced_state(machine: Machine, settings: Settings) -> bool | None:
    """Whether the variable, which beats every setting, has auto memory on."""
    value = str(settings.get("env", SWITCH) or machine.variables.get(SWITCH, "")).lower()
    return value in ("0", "false", "no", "off") if value else None


def _switched_off_by(context: Context, settings: Settings) -> str | None:
    if (is_on := forced_state(context.machine, settings)) is not None:
        return None if is_on else SWITCH
    is_off = settings.get("autoMemoryEnabled") is False
    return "autoMemoryEnabled in the settings" if is_off else None
