"""Taking a backup, restoring it, and telling whether two workspaces hold the same."""

import hashlib
import json
import os
import re
import shutil
import zipfile

from sqlmodel import SQLModel, select

from recollate.store.tables import Memory, Person, Scope, Source
from recollate.store.versions import each_version
from recollate.transfer.export.selection import Selection
from recollate.transfer.export.writing import export_to
from recollate.transfer.parcel import open_parcel
from recollate.transfer.restore.restoring import Restore
from tests.home import Home

# Each with the columns that a restored workspace need not have the same.
EXPORTED = {
    "memory": "real_path signature remains",
    "version": "packed base_id depth size",
    "change": "token_id",
    "touch": "",
    "checkpoint": "",
    "rating": "id",
    "linecheck": "",
    "falsealarm": "",
    "correction": "id folder real_paths",
    "waiting": "mark_before mark_now weight risks",
    "review": "id mark_before mark_now weight risks",
    "comment": "id",
    "heldsave": "token_id",
    "origin": "id",
    "person": "id password",
}
PARTLY_EXPORTED = {"scope", "alias", "source", "setting", "suggestion"}


def exported(home, scope=None, **wanted):
    path = home.data.parent / "export.zip"
    selection = Selection(scope and home.scope(scope).id, **wanted)
    home.export = export_to(home.workspace, selection, str(path), overwrite=True)
    return path


def backed_up(home, scope=None):
    return exported(home, scope, full=True)


def restored(home, path, action=Restore.carry_out):
    home.catch_up()  # as every command does
    with open_parcel(str(path), home.workspace.folder) as parcel:
        return action(home.do(Restore, parcel))


def previewed(home, path):
    return restored(home, path, Restore.propose)


def another_machine(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return Home(folder)


def lose_data(home, *, but_its_files=False):
    home.close()
    if but_its_files:
        for path in home.data.rglob("recollate.db*"):
            path.unlink()
        shutil.rmtree(home.data / "workspaces/default/backups", ignore_errors=True)
    else:
        shutil.rmtree(home.data)


def entries(path):
    with zipfile.ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def repacked(path, change, *, mend_checksums=True):
    """`change` gets the entries to alter."""
    files = entries(path)
    change(files)
    if mend_checksums:
        manifest = json.loads(files["recollate.json"])
        for name in manifest["checksums"]:
            manifest["checksums"][name] = hashlib.sha256(files[name]).hexdigest()
        files["recollate.json"] = json.dumps(manifest).encode()
    with zipfile.ZipFile(target := path.with_name("repacked.zip"), "w") as packed:
        for name, data in files.items():
            packed.writestr(name, data)
    return target


def without(name):
    return lambda files: files.pop(name)


def replacing(old, new, within="_data/"):
    def change(files):
        names = [name for name in files if name.startswith(within) and old.encode() in files[name]]
        assert names, old
        files.update({name: files[name].replace(old.encode(), new.encode()) for name in names})

    return change


def contents(home):
    """Every exported table, with this database's own keys and paths spelled out."""
    with home.workspace.reading() as session:
        scopes = {scope.id: scope.name for scope in session.exec(select(Scope))}
        sources = {source.id: source for source in session.exec(select(Source))}
        people = {person.id: person.name for person in session.exec(select(Person))}
        ids = dict(session.exec(select(Memory.key, Memory.id)).all())
        texts = {number: data for number, _, data in each_version(session)}
        titles = {key: (scopes[s.scope_id], s.label) for key, s in sources.items()}
        names = dict.fromkeys(("key", "memory_key", "index_key"), ids)
        names |= dict.fromkeys(("scope_id", "project_id", "scope_ids"), scopes)
        names |= {"source_id": titles, "person_id": people}

        def spelled(value, ignored, name=""):
            if isinstance(value, dict):
                if "source_id" in value and "path" in value:
                    folder = sources[value["source_id"]].path
                    value = value | {"path": os.path.relpath(value["path"], folder)}
                return {k: spelled(v, ignored, k) for k, v in value.items() if k not in ignored}
            if isinstance(value, list):
                return [spelled(each, ignored, name) for each in value]
            if re.search("version$|version_id", name):
                return texts.get(value)
            if isinstance(value, float):
                return round(value, 6)
            return names[name].get(value) if name in names else value

        def rows(table):
            for stored in session.connection().execute(select(SQLModel.metadata.tables[table])):
                row = stored._asdict()
                if table == "version":
                    row["version"] = row.pop("id")
                yield spelled(row, EXPORTED[table].split())

        return {table: sorted(rows(table), key=repr) for table in EXPORTED}
