import io
import os
import stat
import zipfile
from contextlib import closing

import pytest

from recollate.curate.forget import forget
from recollate.curate.new import create
from recollate.curate.secrecy import redact
from recollate.errors import Conflict, Unavailable
from recollate.files.document import Fields
from recollate.store.tables import Role
from recollate.store.team_tables import TokenKind
from recollate.transfer.archive import open_archive
from recollate.transfer.export import packer
from recollate.transfer.export.selection import Selection
from recollate.transfer.export.writing import export_to
from tests.backups import another_machine, backed_up, contents, entries, exported, restored
from tests.home import TOKEN, append, note, write
from tests.member import Member


def markdown(path):
    return {name: data for name, data in entries(path).items() if name.endswith(".md")}


def everything(path):
    return b"".join(name.encode() + data for name, data in entries(path).items())


def with_a_leak(home):
    folder = home.remember("deploy", "leak")
    append(folder / "leak.md", f"Use {TOKEN}\n")
    home.catch_up()
    return folder


def test_a_plain_export_has_exact_bytes_and_dates_in_readable_folders(home):
    text = ("\ufeff" + note("项目")).replace("\n", "\r\n").encode()
    os.utime(write(home.auto_memory() / "sub" / "项目.md", text), (1_600_000_001,) * 2)
    home.indexed("other", "gone", project="blog")
    home.do(forget, home.ids("gone"), confirmed=True)

    assert markdown(exported(home, "shop")) == {"shop/Claude Code/sub/项目.md": text}
    with open_archive(path := exported(home)) as archive:
        assert archive.modified("shop/Claude Code/sub/项目.md") == 1_600_000_001
    assert "blog/Claude Code/other.md" in markdown(path) and b"gone" not in everything(path)


def test_a_withheld_memory_and_its_pointer_are_left_out_unless_asked_for(home):
    folder = with_a_leak(home)
    append(folder / "MEMORY.md", f"- [again](leak.md) — {TOKEN}\n")
    home.catch_up()
    path = exported(home)
    assert markdown(path)["shop/Claude Code/MEMORY.md"].decode().count("\n") == 1
    assert b"leak" not in everything(path) and TOKEN.encode() not in everything(path)
    assert "left out, with their pointers: 1" in home.export.warnings[0]

    assert TOKEN.encode() in everything(exported(home, with_withheld=True))
    assert "today's text of “MEMORY.md”, “leak”" in home.export.warnings[0]


def test_an_index_with_a_secret_of_its_own_is_left_out(home):
    append(home.remember("deploy") / "MEMORY.md", f"The token is {TOKEN}\n")
    home.catch_up()
    assert list(markdown(exported(home))) == ["shop/Claude Code/deploy.md"]


def test_a_backup_warns_of_secrets_in_old_versions_also_where_they_stand_bare(home):
    write(bare := home.auto_memory("blog") / "bare.md", "Try Zq8v2Lr7xT4mWp9k there.\n")
    home.catch_up()
    write(bare, "Ask for it.\n")
    write(home.auto_memory() / "db.md", "DB_PASSWORD=Zq8v2Lr7xT4mWp9k\n")
    home.catch_up()
    home.do(redact, *home.ids("db"))
    for scope, names in ((None, "“bare”, “db”."), ("blog", "“bare”.")):
        backed_up(home, scope)
        assert [warning.partition("history of ")[2] for warning in home.export.warnings] == [names]
    exported(home, with_withheld=True)
    assert home.export.warnings == []


def test_an_export_shows_one_moment_whatever_is_written_meanwhile(home, tmp_path, monkeypatch):
    home.indexed("a", "b", "c")
    before, add_file = contents(home), packer.Packer.add_file

    def add_while_editing(self, *arguments):
        home.edit("c", text=f"Edit {home.memory('c').revision}")
        return add_file(self, *arguments)

    monkeypatch.setattr(packer.Packer, "add_file", add_while_editing)
    with closing(another_machine(tmp_path)) as other:
        restored(other, backed_up(home))
        assert contents(other) == before != contents(home)


def test_the_file_is_private_and_replaces_none_unasked(home, tmp_path):
    export_to(home.workspace, Selection(), str(path := tmp_path / "out.zip"))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text("mine")
    with pytest.raises(Conflict, match="exists already"):
        export_to(home.workspace, Selection(), str(path))
    assert path.read_text() == "mine" and list(tmp_path.iterdir()) == [path]


def test_a_failure_leaves_no_file(home, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(packer.Packer, "add_manifest", fail)
    with pytest.raises(Unavailable, match="no space left"):
        export_to(home.workspace, Selection(), str(tmp_path / "out.zip"))
    assert list(tmp_path.iterdir()) == []


def test_a_download_holds_what_its_visitor_sees_and_a_backup_takes_an_owner(home, console):
    ada, bob = Member(home, "Ada", Role.OWNER), Member(home, "Bob", Role.VIEWER)
    for name, scope in (("shared", "team"), ("adas-own", "user:Ada"), ("bobs-own", "user:Bob")):
        ada.do(create, home.scope(scope).id, Fields(name, text="Text"))
    token = ada.token(kind=TokenKind.SCRIPT)
    script, viewer = (
        console.client(headers={"Authorization": f"Bearer {token}"}),
        bob.browser(console),
    )

    seen = everything(io.BytesIO(viewer.get("/export.zip").content))
    assert b"shared" in seen and b"bobs-own" in seen and b"Ada" not in seen and b"adas" not in seen
    assert viewer.get("/export.zip", params={"scope": home.scope("user:Ada").id}).status_code == 404
    for address in ("/export?kind=full", "/export.zip?kind=full", "/export.zip?kind=withheld"):
        assert viewer.get(address).status_code == 403
        assert not script.get(address).is_success
    plain = script.get("/api/v1/export.zip?scope=team&kind=full")
    assert list(markdown(io.BytesIO(plain.content))) == ["Team-wide/Shared store/shared.md"]
    assert "_data/versions.jsonl" not in zipfile.ZipFile(io.BytesIO(plain.content)).namelist()

    backup = everything(io.BytesIO(ada.browser(console).get("/export.zip?kind=full").content))
    with home.workspace.reading() as session:
        keys = "SELECT digest FROM token UNION SELECT digest FROM signin UNION SELECT id FROM token"
        digests = session.connection().exec_driver_sql(keys).scalars().all()
    assert digests and not any(digest.encode() in backup for digest in digests)


def test_a_download_is_refused_if_it_holds_secrets_that_the_page_did_not_name(home, console):
    with_a_leak(home)
    page = console.browser.get("/export?kind=full").text
    assert "“leak”" in page and "secrets=1" in page and TOKEN not in page
    assert console.browser.get("/export.zip?kind=full").status_code == 409
    assert console.browser.get("/export.zip?kind=full&secrets=1").content.startswith(b"PK")
