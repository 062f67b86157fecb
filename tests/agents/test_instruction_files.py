import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from recollate.agents.slugs import plain_slug
from recollate.curate.catching_up.survey import survey
from recollate.curate.forget import NeedsConfirmation, forget
from recollate.curate.instructions import instruction_file, look_into
from recollate.curate.move import move
from recollate.curate.new import homes
from recollate.curate.pin import pin
from recollate.curate.preferences import share_source
from recollate.curate.revert import revert
from recollate.curate.sources import FolderKind, add_folder
from recollate.curate.writing.commit import perform
from recollate.errors import Invalid
from recollate.store.history import Operation
from tests.agent import Agent
from tests.home import git, read, wait_until, write


def listed(home):
    home.catch_up()
    return home.names(type="instructions")


def settles(home):
    """That a look at the disk finds nothing more to do."""

    def is_clean():
        home.catch_up()
        with home.workspace.reading() as session:
            return survey(session, str(home.path)).is_clean

    wait_until(is_clean, 5)


@pytest.mark.parametrize(
    "name",
    [
        *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/deep/style.md"),
        *("AGENTS.md", "AGENTS.override.md", "GEMINI.md", "QWEN.md", ".qwen/rules/a.md"),
        *(".github/copilot-instructions.md", ".github/instructions/py.instructions.md"),
        "src/api/CLAUDE.md",
    ],
)
def test_a_projects_instruction_file_is_listed_and_its_other_markdown_is_not(home, name):
    project = home.project()
    for each in (name, "README.md", "docs/guide.md", "node_modules/x/CLAUDE.md"):
        write(project / each, "Use tabs.\n")
    assert listed(home) == home.names() == [name]
    assert home.memory(project / name).scope_id == home.scope().id


@pytest.mark.parametrize(
    ("variable", "default", "name"),
    [
        ("CLAUDE_CONFIG_DIR", ".claude", "rules/tone.md"),
        ("CODEX_HOME", ".codex", "AGENTS.override.md"),
        ("GEMINI_CLI_HOME", ".", ".gemini/GEMINI.md"),
        ("QWEN_HOME", ".qwen", "QWEN.md"),
        ("XDG_CONFIG_HOME", ".config", "opencode/AGENTS.md"),
        ("COPILOT_HOME", ".copilot", "instructions/a.instructions.md"),
    ],
)
@pytest.mark.parametrize("is_moved", [False, True])
def test_the_users_own_are_user_wide_wherever_a_variable_puts_them(
    home, variable, default, name, is_moved
):
    folder = home.path / ("elsewhere" if is_moved else default)
    path = write(folder / name, "Be brief.\n")
    if is_moved:
        home.workspace.own_machine = replace(
            home.workspace.machine, variables={variable: str(folder)}
        )
    assert len(listed(home)) == 1
    assert home.memory(path).scope_id == home.scope("user").id


def test_imports_and_files_that_settings_name_are_found(home):
    project = home.project()
    write(project / "CLAUDE.md", "See @docs/a.md. Not `@docs/code.md`, nor @../outside.md\n")
    write(project / "docs/a.md", "And @b\\ c.md, and @../CLAUDE.md again.\n")
    write(home.path / ".claude/CLAUDE.md", "@~/notes/mine.md\n")
    write(project / "opencode.json", '{"instructions": ["guides/*.md"], /* a comment */}')
    write(project / ".gemini/settings.json", '{"context": {"fileName": "BRIEF.md"}}')
    write(home.path / ".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md"]')
    others = "docs/b c.md", "docs/code.md", "../outside.md", "guides/g.md", "BRIEF.md", "TEAM.md"
    for name in (*others, "../../notes/mine.md"):
        write(project / name, "Text\n")
    assert listed(home) == [
        *("BRIEF.md", "CLAUDE.md", "CLAUDE.md", "TEAM.md", "docs/a.md", "docs/b c.md"),
        *("guides/g.md", "~/notes/mine.md"),
    ]


def test_a_file_that_two_sources_reach_is_listed_once_and_stays_put(home):
    project = home.project()
    write(project / "docs/project_notes/key_facts.md", "# Facts\n")
    write(project / "shared.md", "Text\n")
    write(project / "AGENTS.md", "@docs/project_notes/key_facts.md @shared.md\n")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    write(home.path / ".claude/CLAUDE.md", "@~/code/shop/shared.md\n")
    assert len(listed(home)) == 3 and len(home.names()) == 4
    write(project / "AGENTS.md", "No imports.\n")
    settles(home)
    assert home.operations() == ["found", "edit"]


def test_a_file_above_the_project_is_user_wide(home):
    path = write(home.project().parent / "CLAUDE.md", "For all my code.\n")
    assert listed(home) == ["CLAUDE.md"]
    assert home.memory(path).scope_id == home.scope("user").id


def test_a_committed_file_is_dated_by_git_and_a_changed_one_by_the_disk(home):
    project = home.project()
    paths = [write(project / name, "Text\n") for name in ("CLAUDE.md", "AGENTS.md")]
    for command in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(project, *command)
    paths += [write(project / name, "Other\n") for name in ("AGENTS.md", "GEMINI.md")][1:]
    home.catch_up()
    assert [home.memory(path).updated_from for path in paths] == ["git", "file", "file"]


def test_a_link_out_of_the_repository_is_not_read(home):
    (home.project() / "CLAUDE.md").symlink_to(write(home.path / "diary.md", "Private\n"))
    assert listed(home) == ["CLAUDE.md"] and home.search("private") == []


def test_an_edit_keeps_every_other_byte_and_can_be_reverted(home):
    before = b"\xef\xbb\xbf---\r\npaths: src/**\r\n---\r\n# Rules\r\nUse tabs.\r\n"
    path = write(home.project() / ".claude/rules/style.md", before)
    home.catch_up()
    change = home.edit(path, text="# Other rules\nUse tabs.\n").change_id
    assert path.read_bytes() == before.replace(b"# Rules", b"# Other rules")
    home.do(revert, change)
    assert path.read_bytes() == before
    with pytest.raises(Invalid, match="only its text"):
        home.edit(path, name="other")


def test_forgetting_asks_first_and_a_pin_or_move_says_why_not(home):
    path = write(home.project() / "CLAUDE.md", "Use tabs.\n")
    home.catch_up()
    for action, *arguments in ((pin,), (move, home.scope("user").id)):
        with pytest.raises(Invalid, match="loads whole"):
            home.do(action, home.ids(path), *arguments)
    with pytest.raises(NeedsConfirmation, match="instruction file"):
        home.do(forget, home.ids(path))
    change = home.do(forget, home.ids(path), confirmed=True).change_id
    assert not path.exists()
    home.do(revert, change)
    assert read(path) == "Use tabs.\n"


def test_no_tool_reaches_one_and_no_new_memory_goes_beside_one(home):
    project = home.project()
    write(project / "CLAUDE.md", "Use zebra stripes.\n")
    home.catch_up()
    assert "CLAUDE" not in Agent(home).search("zebra")
    with pytest.raises(Invalid, match="no tool"):
        share_source(home.workspace, home.sources()[project].id, True)
    with home.workspace.reading() as session:
        assert str(project) not in [source.path for source in homes(session, home.scope().id)]


def test_a_folder_in_a_project_can_still_be_added(home):
    write(home.project() / "notes/a.md", "# A\n")
    home.catch_up()
    add_folder(home.workspace, str(home.project() / "notes"), FolderKind.FOLDER)
    home.catch_up()
    assert home.names() == ["A"]


def test_looking_into_a_folder_finds_what_no_agent_has_told_of(home):
    project = home.path / "new"
    write(project / "AGENTS.md", "Text\n")
    git(project, "init")
    assert look_into(home.workspace, str(project)).name == "new"
    write(project / "api/AGENTS.md", "Text\n")
    look_into(home.workspace, str(project / "api"))
    assert listed(home) == ["AGENTS.md", "api/AGENTS.md"]


def test_a_new_instruction_file_is_one_revertible_change(home):
    path = home.project() / ".github/copilot-instructions.md"
    home.catch_up()

    def build(plan):
        instruction_file(plan, str(path)).set(data=b"Port 81.\n")

    change = home.do(perform, Operation.CREATE, build).change_id
    assert listed(home) == [".github/copilot-instructions.md"]
    home.do(revert, change)
    assert not path.exists()


def test_projects_are_known_from_every_agent(home):
    def project(name):
        return str(write(home.path / name / "AGENTS.md", "Text\n").parent)

    write(home.path / ".codex/config.toml", f"[projects.{json.dumps(project('a'))}]\n")
    write(home.path / ".gemini/projects.json", json.dumps({"projects": {project("b"): "b"}}))
    write(home.path / ".copilot/session-state/1/workspace.yaml", f"---\ncwd: {project('c')}\n")
    record = json.dumps({"worktree": project("d")})
    write(home.path / ".local/share/opencode/storage/project/1.json", record)
    with closing(sqlite3.connect(home.path / ".local/share/opencode/opencode.db")) as database:
        database.executescript("CREATE TABLE project (worktree); CREATE TABLE session (directory)")
        database.executemany("INSERT INTO project VALUES (?)", [(project("e"),), ("/",)])
        database.commit()
    chats = home.path / ".qwen/projects" / plain_slug(project("f")) / "chats"
    write(chats / "1.jsonl", json.dumps({"cwd": project("f")}))
    before = home.files()
    assert listed(home) == ["AGENTS.md"] * 6
    assert [home.scope(name).name for name in "abcdef"] == list("abcdef")
    assert home.files() == before
