import json
import sqlite3
from contextlib import closing

import pytest

from recollate.agents.opencode import OpenCode
from recollate.connect.connections import connect
from recollate.errors import NotFound
from recollate.next_session.folders import folder_within
from recollate.next_session.foresee import HOOK, foresee
from recollate.next_session.sees import who_sees
from tests.agent import Agent
from tests.home import TOKEN, append, git, note, write


def fates(home, folder, phrase):
    return {sight.kind: sight.fate for sight in who_sees(home.workspace, str(folder), phrase)}


def causes(home, kind, folder):
    return {each.path: each.cause for each in foresee(home.workspace, kind, str(folder)).skipped}


def test_a_phrase_loads_waits_is_cut_off_or_is_never_seen(home, shop):
    write(shop / "CLAUDE.md", "Be brief.\n")
    write(shop / "AGENTS.md", "Use **pnpm**\nhere.\n")
    folder = home.remember("a", *(f"filler{number}" for number in range(199)), "late")
    write(folder / "stray.md", note("stray", body="Nobody points here.\n"))
    assert fates(home, shop, "use PNPM here") == {
        **dict.fromkeys(("codex", "qwen", "opencode", "copilot"), "loads"),
        **dict.fromkeys(("claude", "gemini"), "never"),
    }
    for phrase, fate in [
        ("About a", "loads"),
        ("The text of a.", "on demand"),
        ("About late", "cut off"),
        ("Nobody points here", "never"),
    ]:
        assert fates(home, shop, phrase)["claude"] == fate


def test_each_file_that_does_not_load_says_why(home, shop):
    agents, below = write(shop / "AGENTS.md", "A\n"), write(shop / "api" / "CLAUDE.md", "B\n")
    write(shop / "AGENTS.override.md", "C\n")
    write(shop / "CLAUDE.md", "D\n")
    index = home.remember("a") / "MEMORY.md"
    write(home.path / ".claude" / "settings.json", json.dumps({"autoMemoryEnabled": False}))
    claude = causes(home, "claude", shop)
    assert "only when there is no Claude file" in claude[str(agents)]
    assert "below the working folder" in claude[str(below)]
    assert "switched off" in claude[str(index)]
    assert "AGENTS.override.md beside it" in causes(home, "codex", shop)[str(agents)]


def test_a_secret_is_masked_also_where_a_cut_falls_within_it(home, shop):
    write(shop / "AGENTS.md", "x" * (32 * 1024 - 21) + f" {TOKEN} and on\n")
    [loaded] = foresee(home.workspace, "codex", str(shop)).loaded
    assert loaded.lost.endswith(" and on\n")
    assert TOKEN[4:20] not in loaded.text and TOKEN[20:] not in loaded.lost
    assert set(fates(home, shop, TOKEN[:16]).values()) == {"never"}


def test_a_connected_agent_also_gets_the_index_and_can_ask_for_the_rest(home, shop):
    home.indexed("a")
    Agent(home)
    assert fates(home, shop, "About a")["codex"] == "never"
    connect(home.workspace, "codex")
    assert foresee(home.workspace, "codex", str(shop)).loaded[-1].path == HOOK
    assert fates(home, shop, "About a")["codex"] == "loads"
    assert fates(home, shop, "The text of a")["codex"] == "on demand"


def test_nothing_outside_the_repository_is_shown_through_a_link_or_an_import(home, shop):
    private = write(home.path / "private.txt", "For my eyes.\n")
    (shop / "AGENTS.md").symlink_to(private)
    for name in ("CLAUDE.md", "GEMINI.md"):
        write(shop / name, "@../../private.txt\n")
    write(shop / "opencode.json", json.dumps({"instructions": [str(private)]}))
    for folder in (".gemini", ".qwen"):
        write(shop / folder / "settings.json", json.dumps({"context": {"fileName": str(private)}}))
    sights = who_sees(home.workspace, str(shop), "For my eyes")
    assert [sight.path for sight in sights] == [None] * 6
    assert "leads out of the repository" in causes(home, "codex", shop)[str(shop / "AGENTS.md")]
    with pytest.raises(NotFound):
        folder_within([str(shop)], str(shop), "../..")


def test_unreadable_settings_are_named_and_the_rest_is_shown(home, shop):
    write(home.path / ".codex" / "config.toml", "not = [toml")
    write(shop / "AGENTS.md", "Hello.\n")
    foresight = foresee(home.workspace, "codex", str(shop))
    assert [each.text.strip() for each in foresight.loaded] == ["Hello."]
    assert "config.toml cannot be read" in foresight.notes[0]


def test_files_that_import_each_other_end(home, shop):
    for name in "abcdefgh":
        append(
            write(shop / f"{name}.md", name * 1000), "".join(f" @{n}.md" for n in "abcdefgh") * 3
        )
    write(shop / "AGENTS.md", "@a.md\n")
    [loaded] = foresee(home.workspace, "copilot", str(shop)).loaded
    assert 1000 < len(loaded.text) < 8 * 1024 * 1024


def test_gemini_hears_of_a_note_that_its_index_only_names(home, shop, gemini):
    write(gemini / "MEMORY.md", "Deploys: see ./ops/deploy.md, and `my notes.md`.\nredeploy2.md\n")
    for name in ("ops/deploy.md", "my notes.md", "deploy2.md"):
        write(gemini / name, f"All about {name}\n")
    assert fates(home, shop, "about ops/deploy")["gemini"] == "on demand"
    assert fates(home, shop, "about my notes")["gemini"] == "on demand"
    assert fates(home, shop, "about deploy2")["gemini"] == "never"


def test_opencodes_version_is_told_by_its_database_or_chosen(home, shop):
    write(shop / "CLAUDE.md", "A fallback.\n")
    write(home.path / "AGENTS.md", "Far above.\n")

    def loaded(name):
        return [each.text for each in foresee(home.workspace, name, str(shop)).loaded]

    assert loaded("opencode") == ["A fallback.\n"]
    path = write(home.path / ".local/share/opencode/opencode.db", "")
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("CREATE TABLE project(worktree); CREATE TABLE session_v2(directory)")
        database.execute("INSERT INTO session_v2 VALUES (?)", [str(shop)])
    assert loaded("opencode") == loaded("opencode2") == ["Far above.\n"]
    assert loaded("opencode1") == ["A fallback.\n"]
    problems = []
    assert (OpenCode().known_folders(home.workspace.machine, problems), problems) == (
        [str(shop)],
        [],
    )


def test_copilots_memory_is_linked_without_the_remotes_login(home, shop):
    git(shop, "remote", "add", "origin", "https://ann:pw@github.com/ann/shop.git")
    assert list(foresee(home.workspace, "copilot", str(shop)).links.values()) == [
        "https://github.com/settings/copilot/memory",
        "https://github.com/ann/shop/settings/copilot/memory",
    ]
