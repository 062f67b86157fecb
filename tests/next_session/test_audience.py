import json

from recollate.connect.connections import connect
from recollate.next_session.audience import audience_of
from tests.agent import Agent
from tests.home import note, write


def seen(home, path):
    home.catch_up()
    with home.workspace.reading() as session:
        audience = audience_of(home.workspace, session, home.memory(str(path)))
    return {each.kind: f"{each.words}. {each.cause}" for each in audience.agents}


def test_a_pointers_line_is_counted_as_its_agent_counts(home, shop):
    folder = home.remember("a", "late", "stray")
    lines = "- filler\n- [a](a.md)\n" + "- filler\n" * 200 + "- [late](late.md)\n"
    write(folder / "MEMORY.md", f"---\nfree: yes\n---\n{lines}")
    assert seen(home, folder / "a.md")["claude"] == "pointer loads, line 2 of 200. "
    assert seen(home, folder / "late.md")["claude"].startswith("pointer cut off, line 203 of 200")
    assert seen(home, folder / "stray.md")["claude"].startswith("never. No pointer")
    assert seen(home, folder / "MEMORY.md")["claude"].startswith("cut off. It loads only in part")
    write(folder / "MEMORY.md", "x" * 24_999 + "\n- [late](late.md)\n")
    assert seen(home, folder / "late.md")["claude"] == (
        "pointer cut off, line 2. Its pointer lies past the index's cut at 25,000 characters."
    )


def test_another_agent_sees_a_memory_once_it_is_connected(home, shop):
    path = home.indexed("a") / "a.md"
    assert seen(home, path)["codex"].startswith("never")
    Agent(home)
    connect(home.workspace, "codex")
    assert seen(home, path)["codex"] == "on demand. Recollate's index lists it at the start."


def test_an_instruction_file_names_its_readers_in_its_own_folder(home, shop):
    write(shop / "CLAUDE.md", "@docs/style.md\n")
    nested, imported = write(shop / "api/AGENTS.md", "A\n"), write(shop / "docs/style.md", "B\n")

    def readers(path):
        return {kind for kind, words in seen(home, path).items() if words.startswith("loads")}

    assert readers(nested) == {"codex", "qwen", "opencode", "copilot"}
    assert "only when there is no Claude file" in seen(home, nested)["claude"]
    assert readers(imported) == {"claude", "copilot"}


def test_a_sub_folders_own_store_is_judged_from_that_folder(home, shop):
    (shop / "api").mkdir()
    projects = {str(shop): "shop", str(shop / "api"): "api"}
    write(home.path / ".gemini/projects.json", json.dumps({"projects": projects}))
    write(home.path / ".gemini/tmp/api/memory/MEMORY.md", "See a.md.\n")
    path = write(home.path / ".gemini/tmp/api/memory/a.md", note("a"))
    assert seen(home, path)["gemini"] == "pointer loads, line 1. "


def test_a_subagents_memory_names_the_subagent_that_loads_it(home, shop):
    path = write(shop / ".claude/agent-memory/tester/a.md", note("a"))
    verdicts = seen(home, path)
    assert verdicts["claude"] == "subagent only. Only Claude Code's “tester” subagent loads it."
    assert verdicts["codex"].startswith("never")
