"""A command when nothing has changed, and the hook that starts an agent's session."""

import json
import re
from collections.abc import Iterator

from bench.filler import memory_folder
from bench.lab import Lab
from bench.processes import RECOLLATE, program, timed
from bench.rows import Row, require
from bench.store import LIST_ONE, Store


def measure_command(lab: Lab) -> Iterator[Row]:
    for store in lab.shapes:
        store.indexed().run(*LIST_ONE)
        floor = program("stat_walk", store.folder, *_libraries(store))
        changes = store.number("SELECT max(id) FROM change")
        ours, theirs = [], []
        for _ in lab.rounds(50, is_noisy=True):
            listed, walked = store.run(*LIST_ONE), timed(floor, store.variables)
            require(json.loads(listed.output)["memories"], "The command listed nothing.")
            require(int(walked.output) > store.count, "The walk left files out.")
            ours.append(listed.seconds)
            theirs.append(walked.seconds)
        require(store.number("SELECT max(id) FROM change") == changes, "Something had changed.")
        work = f"a command when nothing has changed, {store}"
        yield Row(work, ours, "s", "its libraries and a stat walk", theirs, 2)


def measure_hook(lab: Lab) -> Iterator[Row]:
    small = lab.small.indexed()
    _hook(small)
    for store in lab.shapes:
        _hook(store.indexed())
        ours, theirs = zip(*((_hook(store), _hook(small)) for _ in lab.rounds(15)), strict=True)
        yield Row(f"the start hook, {store}", ours, "s", f"at {small}", theirs, 1.5)


def _libraries(store: Store) -> list[str]:
    """Exactly the modules that the command loads, less our own."""
    log = timed([RECOLLATE, *LIST_ONE], store.variables | {"PYTHONPROFILEIMPORTTIME": "1"}).errors
    names = re.findall(r"^import time: +\d+ \| +\d+ \| +(\S+)$", log, re.MULTILINE)
    require("sqlite3" in names, "The command's imports could not be read.")
    return [name for name in names if not name.startswith("recollate")]


def _hook(store: Store) -> float:
    """For an agent that does not load these files by itself, and so is given their index."""
    given = json.dumps({"cwd": str(store.project)})
    ended = store.run("hook", "start", "--agent", "codex", given=given)
    names = (path.stem for path in memory_folder(store.home, store.project).iterdir())
    require(any(name in ended.output for name in names), f"The hook gave no index. {ended.errors}")
    return ended.seconds
