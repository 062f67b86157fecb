"""A generated HOME with its data folder, made step by step as far as a measure needs it."""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from bench.filler import INDEX, generate
from bench.history import add_history
from bench.processes import RECOLLATE, Ended, environment, program, timed
from bench.rows import require
from recollate.agents.agent import Machine
from recollate.curate.workspace import Workspace
from recollate.curate.workspace_folders import DATABASE, DEFAULT, workspace_folder
from recollate.files.disk import digest
from recollate.store.database import MIGRATIONS
from recollate.store.safekeeping.backups import Occasion, backup_lock, is_due, make_backup

CHANGES_A_MEMORY = 10
GONE = "long-gone-"  # how the names of the files start that dead pointers lead to
LIST_ONE = ("list", "--limit", "1", "--json")
# A kept database is made anew when the migrations have changed.
_INDEXED = "indexed." + digest(b"".join(map(Path.read_bytes, sorted(MIGRATIONS.rglob("*.py")))))


@dataclass(frozen=True)
class Store:
    root: Path
    count: int
    per_project: int
    command: str = RECOLLATE  # or that of another installation

    def __str__(self) -> str:
        is_one_folder = self.per_project >= self.count
        return f"{self.count:,} in one folder" if is_one_folder else f"{self.count:,}"

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def database(self) -> Path:
        return workspace_folder(self.data, DEFAULT) / DATABASE

    @property
    def folder(self) -> Path:
        """It holds the memories and their index files, and nothing else."""
        return self.home / ".claude" / "projects"

    @property
    def project(self) -> Path:
        return self.home / "code" / "project0"

    @property
    def variables(self) -> dict[str, str]:
        return environment(self.home, RECOLLATE_HOME=str(self.data))

    def files(self) -> list[Path]:
        return sorted((p for p in self.folder.glob("*/memory/*.md") if p.name != INDEX), key=str)

    def run(self, *arguments: str, given: str = "") -> Ended:
        return timed([self.command, *arguments], self.variables, given)

    def ask(self, query: str, *values: object) -> list[Any]:
        """Straight from the database, since a command would first do whatever was left undone."""
        with closing(sqlite3.connect(self.database, timeout=120)) as database:
            return database.execute(query, values).fetchall()

    def number(self, query: str, *values: object) -> int:
        return int(self.ask(query, *values)[0][0] or 0)

    def workspace(self) -> closing[Workspace]:
        return closing(Workspace(self.data, Machine(str(self.home))))

    def generated(self) -> Self:
        def make() -> None:
            shutil.rmtree(self.root, ignore_errors=True)
            generate(self.home, self.count, self.per_project)

        self._once(self.root / "generated", make)
        self._put_back()  # after a run that was killed
        return self

    def index_anew(self) -> Ended:
        shutil.rmtree(self.data, ignore_errors=True)
        ended = self.run(*LIST_ONE)
        held = self.number("SELECT count(*) FROM memory WHERE NOT is_index AND version_id")
        is_whole = json.loads(ended.output)["memories"] and held == len(self.files())
        require(is_whole, f"The first index took in {held:,} memories, which is not all.")
        self.run("settings", "set", "agents.enabled", "true")
        self.backed_up()
        (self.data / _INDEXED).touch()
        return ended

    def indexed(self) -> Self:
        self.generated()._once(self.data / _INDEXED, self.index_anew)
        self.backed_up()
        return self

    def aged(self) -> Self:
        """With a history, and with faults for the rules to find: the filler has next to none."""

        def age() -> None:
            lines = (f"- [Gone]({GONE}{n}.md) — moved\n" for n in range(self.per_project // 16))
            dead_pointers = "".join(lines).encode()
            for index in self.folder.glob(f"*/memory/{INDEX}"):
                if dead_pointers not in (text := index.read_bytes()):
                    index.write_bytes(text + dead_pointers)
            self.run(*LIST_ONE)
            add_history(self.database, self.count * CHANGES_A_MEMORY)

        self.indexed()._once(self.data / "aged", age)
        return self

    def checked(self) -> Self:
        """With nothing left for the rules to do."""
        timed(program("rules"), self.aged().variables)
        return self

    def backed_up(self) -> None:
        """Or the day's backup would run beside whatever is measured next."""
        with backup_lock(self.database):
            if is_due(self.database):
                make_backup(self.database, Occasion.DAILY, check=False)

    @contextmanager
    def borrowed(self, *, empty: bool = False) -> Iterator[Self]:
        """Afterwards the data folder is as it was."""
        self.data.mkdir(exist_ok=True)
        aside = self.data.rename(self.root / "aside")
        try:
            if not empty:
                shutil.copytree(aside, self.data)
            yield self
        finally:
            self._put_back()

    def _put_back(self) -> None:
        aside, used = self.root / "aside", self.root / "used"
        if not aside.exists():
            return
        shutil.rmtree(used, ignore_errors=True)
        self.database.parent.mkdir(parents=True, exist_ok=True)
        with backup_lock(self.database):  # a console's backup outlives it, and writes by path
            self.data.rename(used)
            aside.rename(self.data)
        shutil.rmtree(used, ignore_errors=True)

    def _once(self, stamp: Path, step: Callable[[], object]) -> None:
        if not stamp.exists():
            print(f"  preparing the store of {self}: to be {stamp.stem}", flush=True)
            step()
            stamp.touch()
