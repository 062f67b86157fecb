"""What an agent's settings hold that it may not take is told, with the file and the cause."""

import json

import pytest

from recollate.agents.claude import ClaudeCode
from recollate.agents.loading.registry import load_context
from tests.home import write


def context_of(home, kind):
    return load_context(kind, home.workspace.machine, str(home.project()))


def save(path, text, encoding):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("kind", "name", "text"),
    [
        ("claude", ".claude/settings.json", "{}"),
        ("codex", ".codex/config.toml", 'model = "x"'),
        ("gemini", ".gemini/settings.json", "{}"),
        ("qwen", ".qwen/settings.json", "{}"),
        ("opencode", ".config/opencode/opencode.json", "{}"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_settings_in_utf16_get_one_note(home, kind, name, text, encoding):
    path = save(home.path / name, text, encoding)
    notes = [each for each in context_of(home, kind).notes if str(path) in each]
    expected = [f"{path} is saved as UTF-16"] if encoding == "utf-16" else []
    assert [note.partition(". ")[0] for note in notes] == expected


def test_a_registry_in_utf16_is_read_and_told_of(home):
    shop, problems = str(home.path / "shop"), []
    save(home.path / ".claude.json", json.dumps({"projects": {shop: {}}}), "utf-16")
    assert ClaudeCode().known_folders(home.workspace.machine, problems) == [shop]
    [problem] = problems
    assert ".claude.json is saved as UTF-16" in problem


@pytest.mark.parametrize(
    ("written", "limit"),
    [("500", 500), ("0", 0), ('"500"', None), ("true", None), ("-1", None), ("500.0", None)],
)
def test_a_byte_limit_that_is_no_count_is_told_of(home, written, limit):
    config = home.path / ".codex/config.toml"
    write(config, f"project_doc_max_bytes = {written}\n")
    context = context_of(home, "codex")
    assert context.meters[-1].limit == (32_768 if limit is None else limit)
    said = f"project_doc_max_bytes in {config} is no count of bytes"
    assert (said in " ".join(context.notes)) == (limit is None)
