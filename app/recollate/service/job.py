"""What a service manager is to run: this install, on the memory that this shell sees."""

import os
import re
from dataclasses import dataclass

from recollate.agents.agent import Machine
from recollate.connect.launch import AGENTS_HOMES, MODULE, interpreter, whole
from recollate.curate.workspace import data_folder
from recollate.errors import Invalid

MARK = "Written by `recollate service install`, which replaces it."
STOP_SECONDS = 30
# A service's file is no place for these.
SECRETS = ("RECOLLATE_TOKEN", "RECOLLATE_TIDY_KEY")
_FOLDERS = (
    *AGENTS_HOMES,
    *("AI_MEMORY_DATA_DIR", "QWEN_CODE_MEMORY_BASE_DIR", "QWEN_RUNTIME_DIR"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME"),
)
_AS_THEY_ARE = (
    *("PATH", "RECOLLATE_ALLOWED_HOSTS", "RECOLLATE_LOG", "RECOLLATE_ROOTS"),
    *("RECOLLATE_TRUSTED_PROXIES", "RECOLLATE_URL"),
    *("CLAUDE_CODE_PROJECT_DIR_NAME", "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"),
    *("QWEN_CODE_MEMORY_LOCAL", "QWEN_CODE_MEMORY_PROJECT_SCOPE"),
)
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Job:
    command: list[str]
    variables: dict[str, str]


def console_job(machine: Machine, port: int | None) -> Job:
    given = machine.variables
    variables = {
        "RECOLLATE_HOME": os.path.abspath(data_folder()),
        **{name: whole(given[name]) for name in _FOLDERS if given.get(name)},
        **{name: given[name] for name in _AS_THEY_ARE if given.get(name)},
    }
    for name, value in {"The path of Python": interpreter(), **variables}.items():
        if _UNWRITABLE.search(value):
            raise Invalid(
                f"{name} holds a control character, or bytes that are not UTF-8. "
                "A service's file can carry neither."
            )
    options = [] if port is None else ["--port", str(port)]
    return Job([interpreter(), *MODULE, "serve", "--service", *options], variables)
