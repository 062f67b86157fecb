"""The kinds of work to kill. Each prepares a machine, and returns what the victim then does."""

import json
import shutil
import sqlite3
from contextlib import closing

from alembic import command
from alembic.config import Config

from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.correct.choices import Choices
from recollate.curate.correct.correct import correct
from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.purging.purge import purge
from recollate.files.document import Fields
from recollate.store.database import MIGRATIONS, open_database
from recollate.store.safekeeping.backups import Occasion, make_backup
from tests.backups import backed_up, lose_data, restored
from tests.correcting import WRONG, wanted
from tests.home import append, note, write
from tests.transfer.importing import imported

PURGED_WORD = "quokka"


def _shop(home):
    """With a file that is private, one that is linked to, and an edit that was acknowledged."""
    folder = home.remember("a", "b", "c")
    append(folder / "b.md", "See [[a]].\n")
    (folder / "a.md").chmod(0o600)
    home.catch_up()
    home.edit("c", text="Acknowledged earlier.\n")
    return folder


def save(home):
    _shop(home)
    return lambda: home.edit("a", description="New", text="A new text.\n")


def save_as(home):
    _shop(home)
    return lambda: home.edit("a", name="z")


def save_in_new_folder(home):
    home.project("blog")
    _shop(home)
    return lambda: home.do(create, home.scope("blog").id, Fields("z", "About z", None, "New.\n"))


def save_beside_a_long_index(home):
    """Whose intent names a version, and holds no copy."""
    append(_shop(home) / "MEMORY.md", "Some words that point nowhere.\n" * 1_000)
    home.catch_up()
    return lambda: home.do(create, home.scope().id, Fields("z", "About z", None, "New.\n"))


def bulk_move(home):
    home.remember("d", project="blog")
    _shop(home)
    return lambda: home.do(move, home.ids("a", "c"), home.scope("blog").id)


def bulk_forget(home):
    """One of them by way of a symlink."""
    (_shop(home) / "link.md").symlink_to("c.md")
    home.catch_up()
    return lambda: home.do(forget, home.ids("a", "c"), confirmed=True)


def correction(home):
    write(home.project() / "CLAUDE.md", f"# Shop\n\n{WRONG}.\n")
    folder = _shop(home)
    write(folder / "api.md", note("api", WRONG, f"{WRONG}.\n\nIt needs a token.\n"))
    append(folder / "MEMORY.md", f"- [API](api.md) — {WRONG}\n")
    home.catch_up()
    claim = wanted(home)
    return lambda: home.do(correct, claim, Choices())


def restore_of_checkpoint(home):
    _shop(home)
    checkpoint = home.do(save_checkpoint, "Then")
    home.do(forget, home.ids("a"))
    home.do(pin, home.ids("c"))
    home.do(create, home.scope().id, Fields("z", "About z", None, "Since.\n"))
    return lambda: home.do(restore_checkpoint, checkpoint.id)


def restore_of_backup(home):
    """After the loss of the data folder and of one file."""
    folder = _shop(home)
    home.do(create, home.scope("user").id, Fields("z", "About z", None, "Shared.\n"))
    backup = backed_up(home)
    lose_data(home)
    (folder / "a.md").unlink()
    home.catch_up()
    return lambda: restored(home, backup)


def restore_after_damage(home):
    """From the automatic backup."""
    _shop(home)
    make_backup(database := home.workspace.file.path, Occasion.DAILY)
    home.close()
    write(database, "Not a database. " * 99)
    return lambda: home.workspace


def import_of_a_project(home):
    """Which the workspace does not have yet."""
    folder = home.indexed("d", "e", project="blog")
    export = backed_up(home, "blog")
    lose_data(home)
    for each in (folder.parent, home.path / "code"):
        shutil.rmtree(each)
    (home.path / ".claude.json").unlink()
    _shop(home)
    return lambda: imported(home, export)


def import_of_many(home):
    """So many that threads write them."""
    _shop(home)
    when = "2025-01-01T00:00:00+00:00"
    items = [{"id": f"{n}", "memory": f"Fact number {n}", "created_at": when} for n in range(17)]
    path = write(home.data.parent / "mem0.json", json.dumps({"results": items}))
    return lambda: imported(home, path)


def purge_of_forgotten(home):
    home.remember(PURGED_WORD)
    _shop(home)
    [memory_id] = home.ids(PURGED_WORD)
    home.do(forget, [memory_id])
    make_backup(home.workspace.file.path, Occasion.DAILY)
    return lambda: home.do(purge, memory_id, PURGED_WORD)


def purge_of_living(home):
    _shop(home)
    home.edit("a", text=f"Once it said {PURGED_WORD}.\n")
    home.edit("a", text="Not any more.\n")
    return lambda: home.do(purge, *home.ids("a"), "a")


def migration(home):
    """From the second format, with today's rows in its tables."""
    _shop(home)
    folder = home.workspace.folder
    home.close()
    engine, config = open_database(older := folder / "older.db"), Config()
    config.set_main_option("script_location", str(MIGRATIONS))
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0002")
    engine.dispose()
    with closing(sqlite3.connect(older)) as old, old:
        old.execute("PRAGMA journal_mode=WAL")
        old.execute("ATTACH ? AS newer", [str(folder / "recollate.db")])
        for table in _TABLES.split():
            columns = old.execute(f"PRAGMA main.table_info({table})")
            names = ", ".join(f'"{column[1]}"' for column in columns)
            old.execute(f"INSERT INTO {table} ({names}) SELECT {names} FROM newer.{table}")
    older.replace(folder / "recollate.db")
    return lambda: home.workspace


def first_start(home):
    home.remember("a", "b")
    home.data.mkdir()
    return home.catch_up


_TABLES = "setting person scope alias source memory version change touch"
KINDS = {
    "saves": (save, save_as, save_in_new_folder, save_beside_a_long_index),
    "bulk changes": (bulk_move, bulk_forget),
    "corrections": (correction,),
    "restores": (restore_of_checkpoint, restore_of_backup, restore_after_damage),
    "imports": (import_of_a_project, import_of_many),
    "purges": (purge_of_forgotten, purge_of_living),
    "migrations": (migration, first_start),
}
AT_THE_START = (migration, first_start, restore_after_damage)  # which a restart thus finishes
