from datetime import datetime

import pytest

from tests.home import note, read, write


@pytest.fixture
def rewrite(ask):
    def rewrite(text):
        revision = ask("show", "a")["revision"]
        saved = ask("edit", "a", "--revision", revision, "--text-file", "-", piped=text.encode())
        return saved["change"]

    return rewrite


def test_changes_come_newest_first_with_the_subject_before_its_index(home, ask, run):
    folder = home.remember("a", "b")
    ask("pin", "b")
    ask("forget", "a")
    newest, older = ask("changes", "--limit", 2)["changes"]
    assert (newest["operation"], older["operation"]) == ("forget", "pin")
    assert newest["author"] == "Command line"
    assert newest["paths"] == [str(folder / "a.md"), str(folder / "MEMORY.md")]
    assert datetime.fromisoformat(newest["time"]).utcoffset() is not None
    assert [change["operation"] for change in ask("changes", "b")["changes"]] == ["pin", "found"]
    assert run("changes").out.splitlines()[0].endswith("a.md, MEMORY.md")


def test_a_rename_names_the_new_path_and_the_old(home, ask):
    folder = home.remember("a")
    ask("edit", "a", "--revision", 1, "--name", "b")
    assert ask("changes")["changes"][0]["paths"][:2] == [str(folder / "b.md"), str(folder / "a.md")]


def test_an_outside_edit_can_be_reverted(home, ask):
    folder = home.remember("a")
    before = home.files()
    ask("list")
    write(folder / "a.md", note("a", body="Wrong.\n"))
    reverted = ask("revert", ask("changes")["changes"][0]["id"])
    assert [memory["name"] for memory in reverted["memories"]] == ["a"]
    assert home.files() == before


def test_revert_keeps_later_work(home, ask, rewrite):
    write(home.auto_memory() / "a.md", note("a", body="one\n\ntwo\n"))
    first = rewrite("ONE\n\ntwo\n")
    rewrite("ONE\n\nTWO\n")
    ask("revert", first)
    assert ask("show", "a")["text"] == "one\n\nTWO\n"


def test_revert_drops_later_work_only_with_restore(home, run, ask, rewrite):
    write(home.auto_memory() / "a.md", note("a", body="one\n"))
    first = rewrite("two\n")
    rewrite("three\n")
    refused = run("revert", first)
    assert refused.status == 1 and "--restore" in refused.err
    ask("revert", first, "--restore")
    assert ask("show", "a")["text"] == "one\n"


@pytest.mark.parametrize(
    ("options", "typed", "is_back"),
    [([], None, False), ([], "n\n", False), ([], "y\n", True), (["--accept-secrets"], None, True)],
)
def test_a_revert_puts_a_secret_back_only_when_told_to(
    home, run, ask, secret, options, typed, is_back
):
    path = write(home.auto_memory() / "a.md", note("a", body=f"{secret}\n"))
    result = run("revert", ask("forget", "a")["change"], *options, typed=typed)
    assert (path.exists() and secret in read(path)) == is_back == (result.status == 0)
    assert secret[4:] not in result.out + result.err


@pytest.mark.parametrize("change", [0, 999, 10**30])
def test_reverting_an_unknown_change_is_refused(run, change):
    assert run("revert", change, "--json").refusal == "not_found"
