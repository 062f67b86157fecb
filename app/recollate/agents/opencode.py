"""OpenCode, which has instruction files and no memory store."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from recollate.agents.agent import Agent, Machine
from recollate.agents.configs import Settings, as_strings, is_path, staying_inside

NAME = "OpenCode"
CONFIG_NAMES = ("opencode.json", "opencode.jsonc")

_DATABASE = "opencode.db"
_TABLES = "SELECT name FROM sqlite_master"
_PACKAGES_OF_2 = ("@opencode", "opencode-v2")  # of npm and of Homebrew


class OpenCode(Agent):
    project_settings = (".opencode", *CONFIG_NAMES)

    def known_folders(self, machine: Machine, problems: list[str]) -> list[str]:
        data = _data_folder(machine)
        records = map(str, sorted(data.glob("storage/project/*.json")))  # of older versions
        folders = [*Settings(problems, *records).all("worktree"), *_in_database(data, problems)]
        # It keeps every folder without git under the project "/".
        return [each for each in folders if is_path(each) and each != os.path.dirname(each)]

    def own_instructions(self, machine: Machine) -> Iterator[tuple[str, str, Sequence[str]]]:
        home = config_folder(machine)
        outside = (machine.expanded(each) for each in _instructions(home))
        yield NAME, home, ("AGENTS.md", *filter(os.path.isabs, outside))

    def named_instructions(self, machine: Machine, folder: str) -> list[str]:
        listed = _instructions(config_folder(machine), folder, os.path.join(folder, ".opencode"))
        return staying_inside([machine.expanded(each) for each in listed])


def config_folder(machine: Machine) -> str:
    return os.path.join(machine.folder("XDG_CONFIG_HOME", ".config"), "opencode")


def _instructions(*folders: str) -> list[str]:
    files = (os.path.join(folder, name) for folder in folders for name in CONFIG_NAMES)
    listed = Settings([], *files).all("instructions")
    return [each for some in listed for each in as_strings(some) if "://" not in each]


def is_version_2(machine: Machine) -> bool:
    """By the package that its command comes from, else by its database. Nothing is started."""
    program = shutil.which("opencode", path=machine.variables.get("PATH", ""))
    folders = set(Path(os.path.realpath(program)).parts) if program else set()
    if folders & {"opencode-ai", *_PACKAGES_OF_2}:
        return "opencode-ai" not in folders
    try:
        return "session_v2" in _column(_data_folder(machine), _TABLES)
    except sqlite3.Error:
        return False


def _data_folder(machine: Machine) -> Path:
    return Path(machine.folder("XDG_DATA_HOME", ".local", "share"), "opencode")


def _in_database(data: Path, problems: list[str]) -> list[str]:
    try:
        sessions = {"session", "session_v2"}.intersection(_column(data, _TABLES))
        queries = (f"SELECT directory FROM {table}" for table in sorted(sessions))
        return _column(data, " UNION ".join(["SELECT worktree FROM project", *queries]))
    except sqlite3.Error as error:
        path = data / _DATABASE
        problems.append(f"{path} cannot be read, so new projects may be missed ({error}).")
        return []


def _column(data: Path, query: str) -> list[str]:
    if not (path := data / _DATABASE).is_file():
        return []
    # Even a reader makes the journal's files where there are none, unless it expects no writer.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", timeout=1, uri=True)) as database:
        return [value for (value,) in database.execute(query)]
