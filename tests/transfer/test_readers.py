import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from recollate.curate.forget import forget
from recollate.curate.revert import revert
from recollate.errors import Invalid, TooLarge
from tests.home import TOKEN, git, read, write
from tests.transfer.importing import (
    SAMPLES,
    imported,
    outcomes,
    previewed,
    sample_database,
    text_of,
)

FLEET = SAMPLES / "af-agent-memory"


def at(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def mem0(folder, content, name="mem0.json"):
    return write(folder / name, json.dumps(content))


def test_agent_fleet_keeps_pins_statuses_doubts_readers_and_dates(home):
    result = imported(home, FLEET)
    assert (result.format, result.counts["new"]) == ("agent-fleet", 5)
    answers, window = home.memory("short-answers"), home.memory("deploy-window")
    assert (answers.pinned, answers.kinds) == (True, ",claude,codex,")
    assert (answers.description, answers.scope_id) == (
        "Answers: short & plain",
        home.scope("user").id,
    )
    assert (answers.born, answers.updated) == (at(2026, 2, 1, 10), at(2026, 2, 10, 10))
    assert window.reasons[0]["note"] == "stale: Fridays may be open now"
    assert home.memory("old-window").retirement["successor"] == window.id
    assert (home.memory("ftp-upload").status, home.memory("font-licence").quiet) == (
        "archived",
        True,
    )
    assert imported(home, FLEET).counts["same"] == 5
    home.do(revert, result.change)
    assert imported(home, FLEET).counts["new"] == 5


def test_what_agent_fleet_archives_later_is_archived_here(home, tmp_path):
    store = shutil.copytree(FLEET, tmp_path / "store")
    imported(home, store)
    path = store / "user" / "short-answers.md"
    write(path, read(path).replace("pinned: true", "Status: Archived"))
    assert outcomes(imported(home, store))["short-answers"] == "changed"
    assert home.memory("short-answers").status == "archived"


@pytest.mark.parametrize(
    ("folder", "remote", "expected"),
    [
        ("store", "git@example.com:acme/shop.git", ("store", False, "remote")),
        ("shop", None, ("shop", False, "name")),
        ("shop", "https://example.com/rival/shop", ("shop-2", True, "")),
        ("atlas", None, ("shop", True, "")),
    ],
)
def test_a_project_is_found_by_remote_or_name_or_else_made_once(home, folder, remote, expected):
    git(project := home.project(folder), "init")
    if remote:
        git(project, "remote", "add", "origin", remote)
    scope = previewed(home, FLEET).scopes[0]
    assert (scope.name, scope.is_new, scope.found_by) == expected
    imported(home, FLEET)
    assert home.memory("deploy-window").scope_id == home.scope(scope.name).id
    assert imported(home, FLEET).change is None


def test_a_project_is_found_by_its_path(home, tmp_path):
    path = sample_database(tmp_path, "memory.db")
    database(path, f"UPDATE memories SET directory_context = '{home.project('store')}/'")
    scope = previewed(home, path).scopes[0]
    assert (scope.name, scope.found_by) == ("store", "path")


def test_a_projects_name_is_one_in_any_case_or_unicode_form(home, tmp_path):
    rows = "('Tea', 'Caf\u00e9'), ('Milk', 'CAFE\u0301'), ('Salt', 'user')"
    script = f"CREATE TABLE observations (title, project); INSERT INTO observations VALUES {rows}"
    scopes = previewed(home, database(tmp_path / "a.db", script)).scopes
    assert {scope.name: scope.memories for scope in scopes} == {"Café": 2, "user project": 1}


def test_mem0_keeps_text_dates_and_metadata(home):
    assert imported(home, SAMPLES / "mem0.json").counts["new"] == 3
    memory = home.memory("Reviews pull requests after lunch")
    items = json.loads(read(SAMPLES / "mem0.json"))["results"]
    item = next(each for each in items if each["metadata"])
    assert memory.updated == int(datetime.fromisoformat(item["updated_at"]).timestamp())
    assert (memory.description, memory.type) == (item["memory"], "")
    assert "habits" in text_of(home, memory.id)


@pytest.mark.parametrize("date", ["2026-01-02T05:00:00-07:00", "2 Jan 2026", 1767355200000])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_mem0s_other_spellings_read_alike(home, tmp_path, date, encoding):
    text = json.dumps([{"ID": 7, "Memory": "Likes tea", "createdAt": date, "updatedAt": None}])
    imported(home, write(tmp_path / "export.txt", text.encode(encoding)))
    assert home.memory("Likes tea").updated == at(2026, 1, 2, 12)


def test_mem0_says_what_may_be_missing(home, tmp_path):
    items = [{"id": n, "memory": f"Fact {n}", "user_id": "ada"} for n in range(20)]
    for content, words in [
        ({"results": items}, "top_k"),
        ({"count": 45, "next": "page=2", "results": items}, "20 of its 45"),
        ([{**items[0], "created_at": "01/02/2026"}], "day or the month"),
        ([items[0], {**items[1], "user_id": "ben"}], "2 users"),
    ]:
        (warning,) = previewed(home, mem0(tmp_path, content)).warnings
        assert words in warning
    mem0(tmp_path / "pages", {"count": 20, "next": "page=2", "results": items[:12]}, "1.json")
    mem0(tmp_path / "pages", {"count": 20, "next": None, "results": items[10:]}, "2.json")
    result = previewed(home, tmp_path / "pages")
    assert (result.counts["new"], result.warnings) == (20, [])


def test_a_record_is_known_by_its_id_through_edits_renames_and_scopes(home, tmp_path):
    imported(home, mem0(tmp_path, [{"id": "a", "memory": "Works from Porto"}]))
    home.edit("Works from Porto", name="city")
    path = mem0(tmp_path, [{"id": "a", "memory": "Moved to Lyon"}])
    assert outcomes(imported(home, path)) == {"city": "changed"}
    home.do(forget, home.ids("city"))
    home.project()
    path = mem0(tmp_path, [{"id": "a", "memory": "Sails around the world"}])
    assert imported(home, path, scope="shop").counts["forgotten"] == 1


def test_bad_records_are_named_by_number_and_never_by_their_words(home, tmp_path):
    items = [3, {"memory": None}, {"memory": "a\0b"}, {"memory": f"{'x' * 40}={TOKEN}"}]
    result = previewed(home, mem0(tmp_path, items))
    invalid = dict.fromkeys(["item 1", "item 2", "item 3"], "invalid")
    assert outcomes(result) == invalid | {"item 4": "secret"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"results": [{"id"', "line 1, column"),
        ('{"a": 1}', "not from Mem0"),
        ("[" * 99_999, "nests"),
    ],
    ids=["cut", "foreign", "deep"],
)
def test_bad_json_is_refused_with_the_cause(home, tmp_path, text, words):
    with pytest.raises(Invalid, match=words):
        previewed(home, write(tmp_path / "a.json", text))


def test_claude_mem_gives_each_observation_a_name_of_its_own(home, tmp_path):
    path = sample_database(tmp_path, "claude-mem.db")
    result = imported(home, path)
    assert outcomes(result) == {
        "Checkout test: clock skew": "new",
        "Checkout test: clock skew 2": "new",
        "Tiles stay vector": "new",
        "observation 3": "secret",
    }
    memory = home.memory("Checkout test: clock skew")
    assert (memory.type, memory.description) == ("bugfix", "The test compared two clocks")
    assert (memory.updated, memory.scope_id) == (at(2026, 4, 1, 8), home.scope("shop").id)
    assert "- Tolerance is 2 seconds\n\nFiles read: `src/checkout.py`" in text_of(home, memory.id)
    assert "summaries of sessions" in result.warnings[0]
    assert imported(home, tmp_path).counts["same"] == 3


def test_what_claude_mem_calls_sensitive_comes_when_asked_for_but_no_secret(home, tmp_path):
    rows = f"('Pay', 'sensitive'), ('Use {TOKEN}', 'Sensitive')"
    script = f"CREATE TABLE observations (title, type); INSERT INTO observations VALUES {rows}"
    path = database(tmp_path / "a.db", script)
    assert "Pay" not in previewed(home, path).model_dump_json()
    result = imported(home, path, with_sensitive=True)
    assert (outcomes(result), result.sensitive) == ({"Pay": "new", "observation 2": "secret"}, 2)


def test_what_cortex_forgot_stays_out_and_what_it_only_flagged_is_archived(home, tmp_path):
    path = sample_database(tmp_path, "memory.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as store:
        store.execute("UPDATE memories SET is_stale = 1, heat_base = 0.0 WHERE id = 1")
    assert outcomes(imported(home, path))["Prices are stored in cents"] == "forgotten"
    flagged = home.memory("Staging runs on a laptop")
    assert (flagged.status, "stale" in flagged.reasons[0]["note"]) == ("archived", True)
    assert imported(home, path).change is None


def test_cortex_gives_whole_texts_pins_and_successors(home, tmp_path):
    result = imported(home, sample_database(tmp_path, "memory.db"))
    assert result.warnings == []
    prices = home.memory("Prices are stored in cents")
    assert (prices.pinned, prices.updated) == (True, at(2026, 3, 1, 9, 30))
    assert home.search("minutes") == ["The cart cache expires after ten minutes, because stock"]
    assert home.memory("Ada likes short commit subjects").scope_id == home.scope("user").id
    old = home.memory("Invoices are sent by the nightly job")
    assert old.retirement["successor"] == home.memory("Invoices are sent at checkout").id


def test_a_database_in_use_is_read_with_its_log_and_never_touched(home, tmp_path):
    def files():
        return {each.name: each.read_bytes() for each in path.parent.iterdir()}

    path = sample_database(tmp_path / "cortex", "memory.db")
    before = files()
    previewed(home, path)
    assert files() == before
    with closing(sqlite3.connect(path, isolation_level=None)) as running:
        running.execute("INSERT INTO memories (content) VALUES ('Only in the log')")
        before = files()
        packed = shutil.make_archive(tmp_path / "packed", "zip", path.parent)
        for given in (path, path.parent, packed):
            assert outcomes(previewed(home, given))["Only in the log"] == "new"
        assert files() == before
    assert list((home.workspace.folder / "scratch").iterdir()) == []


def test_an_older_database_is_read_as_far_as_it_goes_and_says_what_it_lacks(home, tmp_path):
    script = "CREATE TABLE Memories (Content); INSERT INTO memories VALUES ('Tea'), (x'5a6fc3ab')"
    result = previewed(home, database(tmp_path / "old.sqlite", script))
    assert outcomes(result) == {"Tea": "new", "Zoë": "new"}
    assert "has no id, original_content" in result.warnings[0]


@pytest.mark.parametrize(
    "script",
    [
        "CREATE VIEW memories AS WITH RECURSIVE n(content) AS "
        "(SELECT 1 UNION ALL SELECT content + 1 FROM n) SELECT content FROM n",
        "CREATE VIRTUAL TABLE memories USING fts5(content)",
        "CREATE TABLE memories (id, content AS (zeroblob(id)))",
    ],
    ids=["view", "virtual", "generated"],
)
def test_nothing_that_a_database_would_compute_is_read(home, tmp_path, script):
    with pytest.raises(Invalid, match="no table of memories"):
        previewed(home, database(tmp_path / "memory.db", script), format_key="cortex")


def test_a_damaged_or_endless_database_is_refused_whole(home, tmp_path, monkeypatch):
    path = sample_database(tmp_path, "memory.db")
    with pytest.raises(Invalid, match="damaged"):
        imported(home, write(tmp_path / "cut.db", path.read_bytes()[:9000]))
    monkeypatch.setattr("recollate.limits.IMPORT_MEMORIES", 3)
    with pytest.raises(TooLarge):
        imported(home, path)
    assert home.changes() == []


def test_half_a_character_in_a_records_values_does_not_stop_an_import(home, tmp_path):
    item = {"memory": "Likes tea", "categories": ["a\ud83d"], "metadata": {"b": "\ud83d"}}
    imported(home, mem0(tmp_path, [item | {"user_id": "ada\ud83d"}]))
    assert "user_id: ada\ufffd" in text_of(home, "Likes tea")
    shutil.copytree(FLEET, store := tmp_path / "af-agent-memory")
    write(next(store.rglob("project.json")), json.dumps({"display": "shop\ud83d"}))
    imported(home, store)
    assert home.memory("deploy-window").scope_id == home.scope("shop\ufffd").id


def test_a_number_may_be_stored_as_text_or_with_a_point(home, tmp_path):
    script = """
        CREATE TABLE memories (id, content, is_stale, heat_base, superseded_by_id);
        INSERT INTO memories VALUES
            (1, 'Flagged', '1', '0.4', NULL), (2, 'Old', 0, 1, 3.0), (3, 'New', 0, 1, NULL);
    """
    imported(home, database(tmp_path / "memory.db", script))
    assert (home.memory("Flagged").status, home.memory("Old").status) == ("archived", "superseded")
    assert home.memory("Old").retirement["successor"] == home.memory("New").id
    page = mem0(tmp_path, {"count": "5", "results": [{"id": "a", "memory": "Likes tea"}]})
    assert "Pages are missing: this holds 1 of its 5 memories." in previewed(home, page).warnings


def test_an_index_whose_hook_wraps_is_no_memory(home, tmp_path):
    write(tmp_path / "notes/tea.md", "Likes tea.\n")
    write(tmp_path / "notes/MEMORY.md", "# Memory\n\n- [Tea](tea.md) — green,\n  never black\n")
    assert outcomes(imported(home, tmp_path / "notes")) == {"tea": "new"}
