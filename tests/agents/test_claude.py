import json
import os

import pytest

from recollate.agents.agent import Machine, Preference, Project, UnknownProject
from recollate.agents.claude import DIALECT, ClaudeCode
from recollate.agents.dialect import Cut
from recollate.agents.slugs import slug

POINTER = "- [A](a.md) — hook\n"


@pytest.fixture
def home(tmp_path):
    (tmp_path / ".claude/projects").mkdir(parents=True)
    return tmp_path


def memory_of(home, project):
    folder = home / ".claude/projects" / slug(str(project)) / "memory"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def register(home, *folders, encoding="utf-8"):
    config = {"projects": {str(folder): {} for folder in folders}}
    (home / ".claude.json").write_text(json.dumps(config, ensure_ascii=False), encoding)


def places_at(folder, home, **variables):
    machine = Machine(str(home), variables)
    projects = [Project.at(known) for known in ClaudeCode().known_folders(machine, [])]
    return [place for place in ClaudeCode().places(machine, projects) if place.path == str(folder)]


def test_a_slug_has_a_dash_for_each_utf16_unit_that_is_no_letter_or_digit():
    assert slug("/A.b_c d/é😀") == "-A-b-c-d----"


def test_long_slugs_are_cut_and_told_apart_by_a_hash():
    first, second = (slug("/" + "a" * 300 + end) for end in "12")
    assert first[:201] == second[:201] == "-" + "a" * 199 + "-"
    assert abs(int(first[201:], 36) - int(second[201:], 36)) == 1


def test_one_more_pointer_in_a_200_line_index_does_not_load():
    assert DIALECT.cut(POINTER * 200) is None
    assert DIALECT.cut(POINTER * 201) == Cut(200, "200 lines")


def test_frontmatter_comments_and_blank_ends_cost_nothing():
    text = "---\na: b\n---\n\n" + POINTER + "<!-- one\ntwo -->\n" + POINTER * 199
    assert DIALECT.cut(text + "\n\n") is None
    assert DIALECT.cut(text + POINTER).line == 206


@pytest.mark.parametrize(
    ("line", "times", "cut"),
    [
        ("项" * 249, 100, None),
        ("a" * 25_000, 1, None),
        ("a" * 25_001, 1, 0),
        ("😀" * 125, 100, 99),
        ("a" * 249 + "\r", 100, 99),
    ],
    ids=["cjk", "exact", "over", "emoji", "crlf"],
)
def test_the_size_limit_counts_utf16_units(line, times, cut):
    expected = None if cut is None else Cut(cut, "25,000 characters")
    assert DIALECT.cut(f"{line}\n" * times) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_registered_project_owns_its_folder_even_when_it_is_gone(home, encoding):
    register(home, home / "café", "relative", encoding=encoding)
    [place] = places_at(memory_of(home, home / "café"), home)
    assert (place.owner.folder, place.preference) == (str(home / "café"), Preference.AGENT)


def test_a_folder_name_is_never_decoded(home):
    (home / "a/b").mkdir(parents=True)
    [place] = places_at(memory_of(home, home / "a/b"), home)
    assert isinstance(place.owner, UnknownProject)


def test_projects_that_share_a_folder_name_are_both_named(home):
    register(home, home / "a-b", home / "a/b")
    [place] = places_at(memory_of(home, home / "a-b"), home)
    assert place.owner.name == f"{home}/a-b or {home}/a/b"


def test_a_transcript_tells_whose_folder_it_lies_in(home):
    memory = memory_of(home, home / "shop")
    lines = [json.dumps({"cwd": str(home / name)}) for name in ("elsewhere", "shop")]
    memory.with_name("session.jsonl").write_text("\n".join(lines))
    assert places_at(memory, home)[0].owner.folder == str(home / "shop")


def test_a_subfolder_uses_the_memory_of_its_repository(home):
    (home / "a/.git").mkdir(parents=True)
    (home / "a/b").mkdir()
    register(home, home / "a/b")
    assert places_at(memory_of(home, home / "a"), home)[0].preference == Preference.AGENT
    assert "older" in places_at(memory_of(home, home / "a/b"), home)[0].label
    register(home, home / "a/b", home / "a-b")
    assert places_at(memory_of(home, home / "a-b"), home)[0].owner.folder == str(home / "a-b")


def test_subagent_memory_in_the_home_folder_is_user_wide(home):
    register(home, home)
    (folder := home / ".claude/agent-memory/reviewer").mkdir(parents=True)
    assert [place.owner for place in places_at(folder, home)] == [None]


def test_a_link_that_loops_hides_no_other_folder(home):
    os.symlink("loop", home / ".claude/projects/loop")
    assert len(places_at(memory_of(home, "/w/shop"), home)) == 1


def test_the_config_folder_may_be_moved(home):
    (moved := home / "moved").mkdir()
    register(moved, home / "shop")
    memory = moved / "projects" / slug(str(home / "shop")) / "memory"
    assert len(places_at(memory, home, CLAUDE_CONFIG_DIR=str(moved))) == 1


@pytest.mark.parametrize("text", ['{"projects": {', "[" * 5000], ids=["cut short", "deep"])
def test_a_broken_registry_is_reported_with_its_cause(home, text):
    (home / ".claude.json").write_text(text)
    problems = []
    assert ClaudeCode().known_folders(Machine(str(home)), problems) == []
    assert "not valid JSON" in problems[0]


def test_a_registry_with_a_comment_still_names_its_projects(home):
    (home / ".claude.json").write_text(f'// mine\n{{"projects": {{{json.dumps(str(home))}: 1}},}}')
    assert ClaudeCode().known_folders(Machine(str(home)), []) == [str(home)]


def test_a_transcript_that_was_seen_empty_is_read_again(home):
    memory = memory_of(home, home / "shop")
    transcript = memory.with_name("session.jsonl")
    transcript.touch()
    assert isinstance(places_at(memory, home)[0].owner, UnknownProject)
    transcript.write_text(json.dumps({"cwd": str(home / "shop")}))
    assert places_at(memory, home)[0].owner.folder == str(home / "shop")
