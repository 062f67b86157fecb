import pytest

from tests.home import git, write


def test_context_prints_only_what_loads_in_order(home, run, ask):
    shop = home.project()
    write(home.path / ".claude" / "CLAUDE.md", "Mine.\n")
    write(shop / "CLAUDE.md", "---\na: b\n---\n<!-- hidden -->\nOurs.\n")
    write(shop / "AGENTS.md", "Shadowed.\n")
    home.remember("a")
    result = run("context", "claude", "--cwd", shop)
    assert result.out == "Mine.\nOurs.\n- [a](a.md) — About a\n"
    assert "Not loaded" in result.err
    assert ask("context", "codex", "--cwd", shop)["files"][0]["path"] == str(shop / "AGENTS.md")
    assert run("context", "nobody", "--json").refusal == "not_found"
    assert run("context", "claude", "--cwd", shop / "absent", "--json").refusal == "not_found"


def test_asking_changes_no_file_and_adds_no_project(home, run):
    git(write(home.path / "new" / "AGENTS.md", "Hello.\n").parent, "init", "-q")
    assert run("connect", "codex", "--yes").status == 0
    home.catch_up()
    before = home.files(), len(home.sources())
    result = run("context", "codex", "--cwd", home.path / "new")
    assert "Project files: 7 of 32,768 bytes" in result.err and "Measured on Codex" in result.err
    assert (home.files(), len(home.sources())) == before


def test_show_says_what_each_agent_sees(home, run, ask):
    home.remember("a", "b")
    assert "Claude Code: pointer loads, line 2 of 200" in run("show", "b").out
    fates = [each["fate"] for each in ask("show", "b")["next_session"]["agents"]]
    assert fates == ["on demand", *["never"] * 5]


def test_auto_memory_is_switched_and_told(home, run, ask):
    where = ("--cwd", home.project())
    assert "settings.local.json was created" in run("auto-memory", "claude", "off", *where).out
    assert ask("auto-memory", "claude", *where)["on"] is False
    assert ask("auto-memory", "claude", "on", *where)["changed"]
    assert run("auto-memory", "gemini", "off", *where, "--json").refusal == "invalid"


def test_a_terminal_is_asked_before_a_save_past_the_cut_and_a_script_is_warned(home, run):
    write(home.remember("a") / "MEMORY.md", "- filler\n" * 200)
    text = write(home.path / "text.txt", "Text.\n")
    options = ("--description", "D", "--text-file", text, "--scope", "shop")
    before = home.files()
    refused = run("new", "b", *options, typed="n\n")
    assert (refused.status, home.files()) == (1, before) and "will not load" in refused.err
    assert run("new", "b", *options, typed="y\n").status == 0
    piped = run("new", "c", *options)
    assert piped.status == 0 and "will not load" in piped.err


def test_context_ends_a_crlf_file_as_it_ends_any_other(home, run):
    write(home.project() / "AGENTS.md", b"Ours.\r\n")
    assert run("context", "codex", "--cwd", home.project()).out == "Ours.\n"


@pytest.mark.parametrize(
    "paths", ['\n  - "src/**"\n  - "*.{c,h}"', ' ["src/**", "*.{c,h}"]', " src/**, *.{c,h}"]
)
def test_context_gives_a_rules_paths_without_their_yaml(home, run, paths):
    write(home.project() / ".claude/rules/a.md", f"---\npaths:{paths}\n---\nA rule.\n")
    assert "matches src/**, *.{c,h}.\n" in run("context", "claude", "--cwd", home.project()).err


def test_context_says_that_codexs_own_check_hides_its_summary(home, run):
    write(home.path / ".codex/config.toml", "[features]\nmemories = true\n")
    write(home.path / ".codex/memories/memory_summary.md", "Likes tea.\n")
    assert "does not show it" in run("context", "codex", "--cwd", home.project()).err
