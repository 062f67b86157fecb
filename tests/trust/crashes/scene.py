"""One piece of work, done again and again from the same start, and what a restart finds."""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from recollate.files.disk import digest
from recollate.store.safekeeping.aside import folders_aside
from recollate.store.versions import each_version
from tests.trust.crashes import victim
from tests.trust.crashes.works import AT_THE_START, PURGED_WORD

_RANDOM_ID = re.compile(r"\b[0-9a-f]{12}\b")
_RECORDS = {
    "history": """SELECT operation, change.author, path, touch.revision FROM change
        LEFT JOIN touch ON change_id = change.id LEFT JOIN memory ON key = memory_key""",
    "memories": "SELECT path, name, status, pinned, revision FROM memory",
    "scopes": "SELECT name FROM scope",
    "sources": "SELECT path FROM source",
    "checkpoints": "SELECT label FROM checkpoint",
    "corrections": "SELECT change_id FROM correction",
    "versions": "SELECT count(*) FROM version",
    "format": "SELECT * FROM alembic_version",
}


class Scene:
    def __init__(self, home, prepare):
        self.home, self.work = home, prepare(home)
        self.start = self.keep("start")
        self.absent = self.restart()
        self.go_back_to(self.start)
        self.work()
        self.whole = self.restart()
        assert (self.whole == self.absent) == (prepare in AT_THE_START)
        self.go_back_to(self.start)
        self.unhurt = victim.kill_when_done(self.work)
        self.check(self.unhurt)

    def keep(self, name):
        self.home.close()
        kept = self.home.data.parent / name
        shutil.rmtree(kept, ignore_errors=True)
        for folder in (self.home.path, self.home.data):
            shutil.copytree(folder, kept / folder.name, symlinks=True)
        return kept

    def go_back_to(self, kept):
        self.home.close()
        for folder in (self.home.path, self.home.data):
            shutil.rmtree(folder)
            shutil.copytree(kept / folder.name, folder, symlinks=True)

    def recover(self):
        return self.home.workspace

    def has_touched_files(self):
        """Whether they lie neither as before the work nor as after it."""
        return self._files() not in (self.absent["files"], self.whole["files"])

    def check(self, death):
        found = self.restart()
        is_whole = death.is_acknowledged or found["history"] != self.absent["history"]
        assert found == (self.whole if is_whole else self.absent), death.steps[-5:]

    def restart(self):
        self.home.close()
        self.recover()
        files = self._files()
        with closing(sqlite3.connect(self.home.workspace.folder / "recollate.db")) as database:
            self.home.catch_up()
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert database.execute("SELECT count(*) FROM intent").fetchall() == [(0,)]
            self._check_history_against_disk(database)
            found = {name: _plain(database.execute(query)) for name, query in _RECORDS.items()}
            found |= {"files": files, "holds the purged word": self._holds(PURGED_WORD)}
        found["set aside"] = len(folders_aside(self.home.workspace.file.path))
        found["search"] = sorted(self.home.search("about"))
        self.home.close()
        return found

    def _check_history_against_disk(self, database):
        with self.home.workspace.reading() as session:
            texts = {number: data for number, _, data in each_version(session)}
        query = "SELECT path, version_id, digest FROM memory WHERE status = 'normal'"
        for path, version_id, recorded in database.execute(query):
            data = Path(path).read_bytes()
            assert (data, digest(data)) == (texts[version_id], recorded)

    def _files(self):
        """Every file, link and folder under HOME and in the shared store."""
        stores = self.home.data.glob("workspaces/*/memory")
        paths = [path for root in (self.home.path, *stores) for path in root.rglob("*")]
        return _plain((str(path), path.lstat().st_mode, _content(path)) for path in paths)

    def _holds(self, word):
        stored = (path.read_bytes() for path in self.home.data.rglob("*") if path.is_file())
        return any(word.encode() in data.lower() for data in stored)


def _content(path):
    if path.is_symlink():
        return os.readlink(path)
    return path.read_bytes() if path.is_file() else None


def _plain(rows):
    return sorted(_RANDOM_ID.sub("ID", repr(row)) for row in rows)
