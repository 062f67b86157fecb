from tests.home import write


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
