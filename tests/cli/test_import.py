import pytest

from tests.home import note, write
from tests.transfer.importing import sample_database


@pytest.fixture
def notes(tmp_path):
    return write(tmp_path / "notes" / "tea.md", note("tea", body="Green, at four.\n")).parent


def test_import_only_previews_until_it_is_told_yes(home, ask, run, notes):
    preview = ask("import", notes)
    assert (preview["applied"], preview["counts"]["new"], home.names()) == (False, 1, [])
    assert run("import", notes, "--yes", "--preview", "other", "--json").refusal == "conflict"
    done = ask("import", notes, "--yes", "--preview", preview["preview"])
    assert (done["change"], home.names()) == (home.changes()[0].id, ["tea"])


def test_import_shows_a_diff_and_asks_on_a_terminal(home, run, notes):
    assert "recollate revert" in run("import", notes, typed="y\n").out
    write(notes / "tea.md", note("tea", body="Black\x1b[2J, at four.\n"))
    declined = run("import", notes, typed="n\n")
    assert "- Green, at four.\n    + Black" in declined.out
    assert "\x1b" not in declined.out
    assert (declined.status, len(home.changes())) == (1, 1)


def test_import_says_how_to_take_what_is_marked_sensitive(ask, run, tmp_path):
    path = sample_database(tmp_path, "claude-mem.db")
    assert "--with-sensitive" in run("import", path).err
    assert ask("import", path, "--with-sensitive")["counts"]["new"] == 4
