import pytest

from recollate.suggest import fixes
from tests.home import append, git, note, read, write
from tests.suggest.made_up import offer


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


@pytest.mark.parametrize(("command", "state"), [("reject", "rejected"), ("snooze", "snoozed")])
def test_what_is_put_off_stays_away_until_it_is_reopened(stray, run, ask, command, state):
    [found] = run("check", "--json").json["suggestions"]
    assert ask(command, found["id"])["state"] == state
    assert found["id"] not in run("check", "--all").out
    ask("reopen", found["id"])
    assert run("check", "--json").json["suggestions"] == [found]


def test_a_fix_is_chosen_and_its_text_edited(home, run, ask, monkeypatch):
    folder = home.remember("a")
    offer(monkeypatch, lambda m: [fixes.quiet(m["a"]), fixes.summary(m["a"], "Theirs")])
    listed = run("check", "--rule", "made-up")
    [found] = run("check", "--json").json["suggestions"]
    assert f"Use this summary: recollate fix {found['id']} --fix 2" in listed.out
    assert run("fix", found["id"], "--fix", 3, "--json").refusal == "invalid"
    ask("fix", found["id"], "--fix", 2, "--text", "Mine")
    assert "description: Mine" in read(folder / "a.md")


def test_doubtful_ones_show_only_with_all(home, run, ask, monkeypatch):
    home.remember("a")
    offer(monkeypatch, lambda _: [], is_doubtful=True)
    assert ask("check")["suggestions"] == []
    assert "made-up" in run("check", "--all").out


def test_rules_are_chosen_and_skipped(stray, run):
    append(stray, "See [[nowhere]].\n")

    def rules(*options):
        found = run("check", stray.parent, "--json", *options).json["suggestions"]
        return {each["rule"] for each in found}

    assert rules() == rules("--rule", "no-pointer,broken-link") == {"no-pointer", "broken-link"}
    assert rules("--rule", "broken-link") == rules("--skip", "no-pointer") == {"broken-link"}
    for options in ["--rule", "absent"], ["--rule", "no-pointer", "--skip", "no-pointer"]:
        assert run("check", *options).status == 2


def test_a_folder_is_checked_for_retired_terms_given_or_from_the_workspace(home, run, ask):
    folder = write(home.path / "notes" / "ci.md", "Builds run on Jenkins.\n").parent
    check = "check", folder, "--rule", "retired-term"
    assert (run(*check).status, run(*check, "--retired", "Jenkins = Buildkite").status) == (0, 1)
    assert run("check", "--retired", "Jenkins").status == 2
    ask("settings", "set", "suggestions.retired_terms", "Jenkins")
    assert run(*check).status == 1


def test_annotations_are_escaped_and_placed_in_the_checkout(home, run):
    folder = home.path / "repo" / "a,b"
    write(folder / "odd.md", "Fine.\r\n")
    write(folder / "MEMORY.md", "- [odd](odd.md)\r\n- [100% ::error::x](gone.md)\r\n")
    git(folder.parent, "init")
    result = run("check", folder, "--format", "github", "--rule", "dead-pointer")
    [line] = result.out.splitlines()
    assert line.startswith("::warning file=a%2Cb/MEMORY.md,line=2,title=dead-pointer::The pointer")
    assert "100%25" in line and "%0A" in line and result.status == 1


def test_a_rule_that_fails_does_not_pass_for_a_clean_check(home, run, monkeypatch):
    home.remember("a")
    offer(monkeypatch, lambda _: 1 / 0)
    result = run("check")
    assert result.status == 1 and "made-up could not run: ZeroDivisionError" in result.err
    assert "Nothing to mend" not in result.err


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


@pytest.mark.parametrize("command", ["check", "fix", "reject", "snooze", "reopen"])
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
