import pytest

from tests.home import note, read, write


@pytest.fixture
def stray(home):
    """A memory with no pointer."""
    return write(home.remember("a") / "stray.md", note("stray"))


def test_check_passes_on_sound_memory(home, ask):
    home.remember("a")
    assert ask("check")["suggestions"] == []


def test_check_fails_on_a_fault_until_it_is_fixed(stray, run, ask):
    result = run("check", "--json")
    [found] = result.json["suggestions"]
    assert result.status == 1 and str(stray) in found["paths"]
    assert f"recollate fix {found['id']}" in run("check").out
    assert ask("fix", found["id"])["change"]
    assert "(stray.md)" in read(stray.with_name("MEMORY.md"))
    assert run("check").status == 0


def test_a_dismissed_suggestion_shows_only_with_all(stray, run, ask):
    [found] = run("check", "--json").json["suggestions"]
    ask("dismiss", found["id"])
    assert ask("check")["suggestions"] == []
    assert run("check", "--all", "--json").json["suggestions"] == [found | {"dismissed": True}]


def test_check_of_a_relative_path_gives_absolute_paths_and_stores_nothing(
    home, stray, run, monkeypatch
):
    before = home.files()
    monkeypatch.chdir(stray.parent)
    result = run("check", ".", "--json")
    [found] = result.json["suggestions"]
    assert result.status == 1 and str(stray) in found["paths"]
    assert "recollate fix" not in run("check", ".").out
    assert home.files() == before and not home.data.exists()


@pytest.mark.parametrize("command", ["check", "fix", "dismiss"])
@pytest.mark.parametrize("name", ["absent", "\udcff"])
def test_an_unknown_folder_or_suggestion_is_refused(run, command, name):
    assert run(command, name, "--json").refusal in ("not_found", "invalid")


def test_check_says_how_much_it_checked_and_what_looks_secret(home, run, secret):
    write(home.path / "notes" / "a.md", "Fine.\n")
    leak = write(home.path / "notes" / "b.md", f"Use {secret}\n")
    result = run("check", leak.parent)
    assert "Checked 1 memory" in result.err
    assert f"{leak} looks secret" in result.err
    assert secret not in result.out + result.err
