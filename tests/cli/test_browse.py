import shutil
from datetime import datetime

import pytest

from tests.home import note, write
from tests.statements import statements_made


def names(answer):
    return sorted(memory["name"] for memory in answer["memories"])


def test_list_gives_each_memory_in_the_public_shape(home, ask):
    folder = home.remember("deploys")
    answer = ask("list")
    [memory] = answer["memories"]
    assert answer["withheld"] == 0
    assert (
        memory.items()
        >= {
            "name": "deploys",
            "description": "About deploys",
            "type": "project",
            "path": str(folder / "deploys.md"),
            "scope": "shop",
            "pinned": False,
            "status": "normal",
            "revision": 1,
            "source": "Claude Code",
        }.items()
    )
    assert datetime.fromisoformat(memory["updated"]).utcoffset() is not None


def test_list_narrows_by_scope_shelf_and_limit(home, ask):
    home.remember("a", "b", "c")
    home.remember("d", project="blog")
    ask("pin", "a")
    ask("forget", "b")
    assert names(ask("list")) == ["a", "c", "d"]
    assert names(ask("list", "--scope", "blog")) == ["d"]
    assert names(ask("list", "--scope", home.project("blog"))) == ["d"]
    assert names(ask("list", "--pinned")) == names(ask("list", "--limit", 1)) == ["a"]
    assert names(ask("list", "--forgotten")) == ["b"]


def test_list_asks_the_database_no_more_for_many_memories_than_for_one(home, ask):
    def selects_for_rows(*command):
        ask(*command)
        with pytest.MonkeyPatch.context() as patch, statements_made() as statements:
            patch.setattr("recollate.cli.plumbing.catch_up_visibly", lambda _: None)
            ask(*command)
        return len(statements)

    home.remember("first")
    few = selects_for_rows("list"), selects_for_rows("changes")
    for project in "abcde":
        home.remember("one", "two", "three", project=project)
    assert (selects_for_rows("list"), selects_for_rows("changes")) == few


def test_a_command_sees_what_an_agent_wrote_since_the_last_one(home, ask):
    folder = home.remember("deploys")
    ask("list")
    write(folder / "deploys.md", note("deploys", body="Never on Fridays.\n"))
    shown = ask("show", "deploys")
    assert (shown["text"], shown["revision"]) == ("Never on Fridays.\n", 2)


def test_list_says_when_a_folder_is_missing(home, run):
    folder = home.remember("deploys")
    run("list")
    shutil.rmtree(folder)
    assert f"{folder}: The folder is missing." in run("list").err


def test_search_says_whether_all_or_only_some_words_matched(home, ask, run):
    home.remember("deploys", "tests")
    both, some = ask("search", "text", "depl"), ask("search", "deploys", "zebra")
    assert (names(both), both["matched"]) == (["deploys"], "all")
    assert (names(some), some["matched"]) == (["deploys"], "some")
    assert "No memory holds all the words" in run("search", "deploys", "zebra").err


def test_a_search_past_the_limit_is_refused(run):
    assert run("search", "x" * 1001, "--json").refusal == "too_large"


def test_show_finds_a_memory_by_id_path_or_name(home, ask):
    folder = home.remember("deploys")
    shown = ask("show", "deploys")
    assert shown["text"] == "The text of deploys.\n"
    assert ask("show", shown["id"]) == ask("show", folder / "deploys.md") == shown


def test_show_never_guesses_between_two_of_one_name(home, run):
    home.remember("deploys")
    home.remember("deploys", project="blog")
    assert run("show", "deploys", "--json").refusal == "ambiguous"


@pytest.mark.parametrize("date", ["1950-01-01", "0001-01-01", "9999-12-31T23:59:59-12:00"])
def test_a_far_off_date_in_the_frontmatter_does_not_break_the_list(home, ask, date):
    write(home.auto_memory() / "old.md", f"---\nname: old\nupdated: {date}\n---\nText\n")
    assert names(ask("list")) == ["old"]


def test_a_withheld_memory_is_counted_and_its_secret_reaches_no_answer(home, run, ask, secret):
    folder = home.remember("deploys")
    write(folder / "keys.md", note("keys", f"Token {secret}", f"Use {secret} and [[nothing]].\n"))
    listed = ask("list")
    assert (names(listed), listed["withheld"]) == (["deploys"], 1)
    assert "1 memory looks secret" in run("list").err
    assert run("show", "keys", "--json").refusal == "secret"
    commands = ["show keys", "search Token", "changes", "check", "pin keys", "forget keys"]
    for command in [*commands, "list --forgotten", "show keys", "unforget keys"]:
        for result in run(*command.split()), run(*command.split(), "--json"):
            assert secret[4:] not in result.out + result.err


@pytest.mark.parametrize("command", ["list", "show odd", "search odd", "pin odd", "check"])
def test_memory_text_cannot_steer_the_terminal(home, run, command):
    trick = "\x1b]0;title\x07 \x9b31m [red]bold[/red]"
    write(home.auto_memory() / "odd.md", note(f"odd {trick}", trick, f"{trick} [[{trick}]]\n"))
    plain, in_json = run(*command.split()), run(*command.split(), "--json")
    assert "⟨U+001B⟩]0;title⟨U+0007⟩ ⟨U+009B⟩31m [red]bold[/red]" in plain.out
    assert not {"\x1b", "\x07", "\x9b"} & set(plain.out + plain.err + in_json.out)


def test_list_tells_files_without_a_description_apart_by_their_source(home, run):
    for folder in (".codex", ".qwen"):
        write(home.path / folder / "AGENTS.md", "Be brief.\n")
    listed = run("list").out
    assert "(Codex instructions)" in listed and "(Qwen Code instructions)" in listed
