import shutil

from tests.backups import contents, lose_data, repacked, without
from tests.home import TOKEN, note, write


def test_a_backup_is_previewed_restored_and_adds_nothing_again(home, ask, run, tmp_path):
    home.indexed("deploy", "old")
    ask("pin", "deploy")
    ask("forget", "old")
    before, backup = contents(home), ask("export", tmp_path, "--full")["path"]
    lose_data(home)
    shutil.rmtree(home.auto_memory())

    preview = ask("import", backup)
    assert (preview["counts"]["new"], preview["backup"]["gone"]) == (1, 1)
    assert ask("list")["memories"] == []
    assert run("import", backup, "--yes", "--preview", "stale", "--json").refusal == "conflict"
    assert "Restored the backup" in run("import", backup, typed="y\n").out
    assert contents(home) == before

    again = ask("import", backup, "--yes")
    assert (again["change"], again["counts"]["same"]) == (None, 1)
    assert "only into an empty workspace" in again["warnings"][0]


def test_a_backup_that_lacks_its_manifest_is_not_read_as_markdown(home, ask, run, tmp_path):
    home.indexed("deploy")
    ask("export", path := tmp_path / "backup.zip", "--full")
    damaged = repacked(path, without("recollate.json"), mend_checksums=False)
    assert "lacks recollate.json" in run("import", damaged, "--yes").err


def test_an_unzipped_export_can_be_edited_and_imported(home, ask, tmp_path):
    home.indexed("deploy", "kept")
    shutil.unpack_archive(ask("export", tmp_path)["path"], folder := tmp_path / "unzipped")
    write(folder / "shop" / "Claude Code" / "deploy.md", note("deploy", body="Edited.\n"))
    write(folder / "shop" / "added.md", note("added"))
    entries = ask("import", folder, "--yes")["entries"]
    assert {(each["name"], each["outcome"], each["scope"]) for each in entries} == {
        ("deploy", "changed", "shop"),
        ("kept", "same", "shop"),
        ("added", "new", "shop"),
    }


def test_export_warns_of_secrets_and_replaces_a_file_only_by_force(home, run, tmp_path):
    write(home.auto_memory() / "leak.md", note("leak", body=f"Use {TOKEN}\n"))
    first = run("export", path := tmp_path / "out.zip", "--full")
    assert "Exported 1 memory" in first.out and "“leak”" in first.err and TOKEN not in first.err
    assert "Give --force" in run("export", path).err
    assert "left out" in run("export", path, "--force").err
    assert run("export", tmp_path / "absent" / "out.zip", "--json").refusal == "unavailable"
