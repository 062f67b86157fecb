from pathlib import Path

import pytest

from recollate import limits
from tests.home import note, read, write

NEW = ("new", "tabs", "--description", "Indent with tabs", "--text-file")


def test_new_goes_to_the_user_wide_scope(ask):
    made = ask(*NEW, "-", "--type", "user", piped=b"Always.\n")
    assert (made["scope"], made["type"], made["warnings"]) == ("user", "user", [])
    assert read(Path(made["path"])).endswith("Always.\n")


def test_new_in_a_project_gets_a_pointer(home, ask):
    folder = home.remember("deploys")
    made = ask(*NEW, "-", "--scope", "shop", piped=b"Always.\n")
    assert made["path"] == str(folder / "tabs.md")
    assert "(tabs.md) — Indent with tabs" in read(folder / "MEMORY.md")


def test_new_takes_a_source_by_label_and_names_the_choices_for_a_wrong_one(home, ask, run):
    home.remember("deploys")
    assert ask(*NEW, "-", "--scope", "shop", "--source", "shared store")["source"] == "Shared store"
    assert "“Claude Code”" in run(*NEW, "-", "--scope", "shop", "--source", "Nope").err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_is_read_in_the_encoding_that_it_has(home, ask, encoding):
    ask(*NEW, write(home.path / "text.txt", "Café.\r\n".encode(encoding)))
    assert ask("show", "tabs")["text"] == "Café.\n"


def test_a_text_file_that_cannot_be_used_is_refused_with_the_cause(home, run, ask):
    assert run(*NEW, home.path / "absent.txt", "--json").refusal == "not_found"
    assert run(*NEW, home.path, "--json").refusal == "invalid"
    assert run(*NEW, "-", "--json", piped=b"\x89PNG\0\0\0").refusal == "invalid"
    assert run(*NEW, "-", "--json", piped=b"x" * (limits.FILE_BYTES + 1)).refusal == "too_large"
    assert ask("list")["memories"] == []


def test_a_secret_is_refused_without_being_repeated(run, secret):
    result = run(*NEW, "-", "--json", piped=secret.encode())
    assert result.refusal == "secret"
    assert secret[4:] not in result.out


def test_edit_changes_only_what_is_given(home, ask):
    folder = home.remember("deploys")
    saved = ask("edit", "deploys", "--revision", 1, "--description", "When", "--hook", "No Fridays")
    assert (saved["revision"], saved["author"]) == (2, "Command line")
    assert read(folder / "deploys.md") == note("deploys", "When", "The text of deploys.\n")
    assert read(folder / "MEMORY.md") == "- [deploys](deploys.md) — No Fridays\n"


def test_an_edit_based_on_an_old_revision_is_a_conflict(home, ask, run):
    folder = home.remember("deploys")
    ask("show", "deploys")
    write(folder / "deploys.md", note("deploys", body="The agent's.\n"))
    result = run("edit", "deploys", "--revision", 1, "--text-file", "-", "--json", piped=b"Mine.")
    assert (result.refusal, result.json["error"]["revision"]) == ("conflict", 2)
    assert "The agent's." in read(folder / "deploys.md")


def test_unpin_and_unforget_give_back_the_same_bytes(home, ask):
    folder = home.remember("a", "b")
    before = home.files()
    assert ask("pin", "b")["pinned"]
    assert read(folder / "MEMORY.md").startswith("- [b]")
    assert not ask("unpin", "b")["pinned"]
    assert ask("forget", "a")["status"] == "forgotten"
    assert not (folder / "a.md").exists()
    assert ask("unforget", "a")["status"] == "normal"
    assert home.files() == before


def test_a_write_says_how_to_undo_it_or_that_it_changed_nothing(home, run, ask):
    home.remember("a")
    assert run("pin", "a").out.endswith(f"recollate revert {home.changes()[0].id}\n")
    assert "nothing was changed" in run("pin", "a").out
    assert ask("pin", "a")["change"] is None


def test_unforget_takes_the_forgotten_one_of_two_with_one_name(home, ask):
    folder = home.remember("deploys")
    ask("forget", "deploys")
    home.remember("deploys", project="blog")
    assert ask("unforget", "deploys")["path"] == str(folder / "deploys.md")


@pytest.mark.parametrize(
    ("options", "typed", "is_asked", "is_kept"),
    [
        ([], "n\n", True, True),
        ([], "", True, True),
        ([], "y\n", True, False),
        (["--yes"], "n\n", False, False),
        (["--json"], "n\n", False, False),
        ([], None, False, False),
    ],
)
def test_forgetting_a_pinned_memory_asks_only_a_person_at_a_terminal(
    home, run, options, typed, is_asked, is_kept
):
    folder = home.remember("a")
    run("pin", "a")
    result = run("forget", "a", *options, typed=typed)
    assert ("It is pinned." in result.err) == is_asked
    assert ((folder / "a.md").exists(), result.status) == (is_kept, int(is_kept))


def test_move_keeps_the_id_and_takes_the_file_along(home, ask):
    folder = home.remember("a")
    before, moved = ask("show", "a"), ask("move", "a", "--scope", "user")
    assert (moved["id"], moved["scope"]) == (before["id"], "user")
    assert not (folder / "a.md").exists()


def test_a_script_has_to_mean_it_to_forget_an_instruction_file(home, run, ask):
    path = write(home.project() / "CLAUDE.md", "Use tabs.\n")
    assert run("forget", path, "--json").refusal == "confirm" and path.exists()
    assert ask("forget", path, "--yes")["status"] == "forgotten" and not path.exists()
