import json
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from sqlmodel import SQLModel

from recollate import limits
from recollate.agents.slugs import plain_slug
from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.forget import forget
from recollate.curate.line_checks import check_line, line_digest
from recollate.curate.move import move
from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.preferences import get_preference, set_preferences
from recollate.curate.purging.purge import purge
from recollate.curate.rate import rate
from recollate.curate.revert import revert
from recollate.curate.secrecy import mark_false_alarm
from recollate.curate.sources import add_folder
from recollate.curate.status import set_status
from recollate.curate.stranded import relocate, stranded_sources
from recollate.curate.unforget import unforget
from recollate.errors import Refusal, TooLarge, Unavailable
from recollate.files import atomic
from recollate.files.disk import digest
from recollate.files.document import Fields
from recollate.review import held_decisions
from recollate.review.comments import add_comment
from recollate.review.decisions import accept, revert_run, undo_reviews
from recollate.standing import Standing, Verdict
from recollate.store.review_tables import Waiting
from recollate.store.tables import Role
from recollate.suggest.decide import reject
from recollate.transfer.archive import BadArchive
from recollate.transfer.parcel import open_parcel
from recollate.transfer.restore.restoring import Restore
from tests.agent import Agent
from tests.backups import (
    EXPORTED,
    PARTLY_EXPORTED,
    another_machine,
    backed_up,
    contents,
    entries,
    lose_data,
    previewed,
    repacked,
    replacing,
    restored,
    without,
)
from tests.correcting import corrected, plant
from tests.home import TOKEN, append, git, note, read, write
from tests.member import Member


@pytest.fixture
def other(tmp_path):
    with closing(another_machine(tmp_path)) as other:
        yield other


def last_change(home, name):
    with home.workspace.reading() as session:
        return session.get(Waiting, home.memory(name).key).last_change


def lived_in(home):
    """With a row in every table that is exported."""
    plant(home)
    write(home.project() / "CLAUDE.md", "Run the tests first.\n")
    write(home.auto_memory() / "key.md", note("key", body=f"Use {TOKEN}\n"))
    home.indexed("pinned", "forgotten", "archived", "purged")
    agent = Agent(home)
    for name in ("accepted", "waiting"):
        agent.save(name)
    agent.save("mine", scope="user")
    home.do(save_checkpoint, "before")
    home.do(pin, home.ids("pinned"))
    home.do(forget, home.ids("forgotten", "purged"), confirmed=True)
    home.do(purge, *home.ids("purged"), "purged")
    home.do(set_status, home.ids("archived"), Standing.ARCHIVED, "Done", None)
    home.do(rate, *home.ids("pinned"), Verdict.USEFUL, "Helped")
    home.do(check_line, *home.ids("CLAUDE.md"), line_digest("Run the tests first."))
    home.do(mark_false_alarm, fingerprint(home), "GitHub token")
    home.do(accept, *home.ids("accepted"), last_change(home, "accepted"))
    home.do(add_comment, *home.ids("waiting"), "Is this right?")
    agent.feedback("waiting", "stale", "It has moved")
    agent.read("mine")
    corrected(home)
    set_preferences(home.workspace, {"review.hold": "all"})
    agent.save("held")
    home.do(held_decisions.comment_on_held, 1, "Wait")
    home.catch_up()
    before = contents(home)
    assert [table for table, rows in before.items() if not rows] == []
    return before


def fingerprint(home):
    with home.workspace.reading() as session:
        return home.workspace.guard(session).fingerprint(TOKEN)


def test_every_table_is_exported_or_documented_as_left_out():
    storage = read(Path(__file__).parents[2] / "docs" / "storage.md")
    left_out = next(line for line in storage.splitlines() if line.startswith("Left out of an"))
    rest = SQLModel.metadata.tables.keys() - EXPORTED.keys() - PARTLY_EXPORTED
    assert [table for table in rest if f"`{table}`" not in left_out] == []


def test_another_machine_gets_the_same_memories_and_history_and_can_work_on(home, other):
    before, untouched = lived_in(home), home.files()
    restored(other, backed_up(home))
    assert contents(other) == before
    assert other.search("pinned") == ["pinned"]
    assert not other.memory("key").withheld

    other.do(held_decisions.approve, 1)
    other.do(undo_reviews, [1])
    other.do(revert_run, *other.ids("accepted"), last_change(other, "accepted"))
    other.do(revert, next(c.id for c in other.changes() if c.operation == "correct"))
    assert "8080" in read(Path(other.memory("api").path))
    other.do(restore_checkpoint, 1)
    assert {"forgotten", "archived", "accepted"} <= set(other.names())
    other.suggestions()  # no rule fails
    assert (other.files(), home.files()) == ({}, untouched)


@pytest.mark.parametrize("but_its_files", [False, True])
def test_the_same_machine_takes_its_folders_back_with_no_duplicate(home, but_its_files):
    before, files, backup = lived_in(home), home.files(), backed_up(home)
    lose_data(home, but_its_files=but_its_files)
    restored(home, backup)
    assert (contents(home), home.files()) == (before, files)
    assert len(list(home.data.rglob("*.md"))) == 3
    home.do(unforget, home.ids("forgotten"))
    assert "forgotten.md" in read(home.auto_memory() / "MEMORY.md")


def test_what_happened_since_the_backup_is_kept_and_recorded(home):
    folder = home.indexed("edited", "renamed", "deleted")
    write(instructions := home.project() / "CLAUDE.md", "Run the tests first.\n")
    Agent(home).save("old", scope="user")
    home.catch_up()
    ids, backup = home.ids("edited", "renamed", "deleted", "CLAUDE.md"), backed_up(home)
    Agent(home).save("newer", scope="user")
    append(folder / "edited.md", "Later\n")
    (folder / "renamed.md").rename(folder / "other.md")
    (folder / "deleted.md").unlink()
    instructions.unlink()
    lose_data(home, but_its_files=True)

    remarks = " ".join(restored(home, backup).remarks)

    assert "changed since: 2" in remarks and "are gone: 1" in remarks
    assert home.names() == ["deleted", "edited", "newer", "old", "renamed"]
    assert [home.operations(each)[-1] for each in ids] == ["edit", "rename", "found", "delete"]
    assert read(folder / "edited.md").endswith("Later\n") and not instructions.exists()


def test_a_project_under_another_home_gets_its_memory_where_its_agent_looks(home, other):
    folder = home.indexed("deploy")
    other.remember("local", project="blog")
    there = other.auto_memory()
    restored(other, backed_up(home))
    assert read(there / "deploy.md") == read(folder / "deploy.md")
    assert (there / "deploy.md").stat().st_mtime == pytest.approx(home.memory("deploy").updated)
    assert other.names() == ["deploy", "local"]


def test_nothing_is_written_into_a_git_checkout(home):
    git(project := home.project(), "init")
    write(project / "memory-bank" / "projectbrief.md", "A shop.\n")
    write(removed := project / "memory-bank" / "progress.md", "Half done.\n")
    home.catch_up()
    backup = backed_up(home)
    removed.unlink()
    lose_data(home)
    restored(home, backup)
    assert home.memory(removed).status == "missing"


def test_a_copy_gives_way_when_its_folder_is_added_again(home):
    write(original := home.path / "notes" / "deploy.md", note("deploy"))
    write(original.with_name("old.md"), note("old"))
    add_folder(home.workspace, str(original.parent))
    home.catch_up()
    change = home.edit("deploy", text="Edited\n").change_id
    home.do(forget, home.ids("old"), confirmed=True)
    before, backup = contents(home), backed_up(home)
    lose_data(home)
    assert "kept as copies" in " ".join(restored(home, backup).remarks)

    add_folder(home.workspace, str(original.parent))
    home.catch_up()

    assert (contents(home), list(home.data.rglob("*.md"))) == (before, [])
    home.do(revert, change)
    home.do(unforget, home.ids("old"))
    assert read(original) == note("deploy") and original.with_name("old.md").exists()


def test_copies_follow_the_data_folder_and_can_be_moved_to_their_agent(home, other):
    home.indexed("deploy")
    restored(other, backed_up(home))
    other.close()
    other.data = Path(shutil.move(other.data, other.data.with_name("moved")))
    other.catch_up()
    assert Path(other.memory("deploy").path).is_relative_to(other.data)
    with other.workspace.reading() as session:
        stranded = [source.id for source in stranded_sources(session)]
    other.do(relocate, stranded, str(other.project("store")))
    assert other.memory("deploy").path == str(other.auto_memory("store") / "deploy.md")


def test_a_rejected_suggestion_stays_rejected(home):
    write(home.indexed("deploy") / "unlisted.md", note("unlisted"))
    home.catch_up()
    home.do(reject, [each.id for each in home.suggestions()])
    backup = backed_up(home)
    lose_data(home)
    restored(home, backup)
    assert home.suggestions() == []


def test_one_scope_brings_its_history_and_keeps_a_bare_password_withheld(home, other):
    write(home.auto_memory("blog") / "db.md", "DB_PASSWORD=Zq8v2Lr7xT4mWp9k\n")
    write(home.auto_memory() / "bare.md", "Try Zq8v2Lr7xT4mWp9k there.\n")
    home.indexed("moved", "stays", project="blog")
    home.do(move, home.ids("moved"), home.scope().id)
    backup = backed_up(home, "shop")
    assert b"stays" not in b"".join(entries(backup).values())
    restored(other, backup)
    assert other.names() == ["moved"] and other.memory("bare").withheld
    assert other.operations("moved") == home.operations("moved")


def test_a_team_comes_back_with_its_people_and_none_of_their_keys(home, other):
    ada, bob = Member(home, "Ada", Role.OWNER), Member(home, "Bob", Role.VIEWER)
    bob.token()
    for scope in ("team", "user:Ada", "user:Bob"):
        ada.do(create, home.scope(scope).id, Fields(scope.replace(":", "-"), text="Text"))
    other.indexed("operators-own")
    summary = restored(other, backed_up(home))
    assert contents(other) == contents(home)
    assert other.workspace.is_team and "user reset" in " ".join(summary.remarks)
    assert b"shop" not in b"".join(entries(backed_up(other)).values())


def test_one_persons_backup_goes_to_the_owner_who_restores_it_in_a_team(home, other):
    home.indexed("deploy")
    Agent(home).save("mine", scope="user")
    Member(other, "Ada", Role.OWNER)
    bob, eve = Member(other, "Bob", Role.OWNER), Member(other, "Eve")
    with open_parcel(str(backed_up(home)), other.data) as parcel:
        with pytest.raises(Refusal, match="Only an owner"):
            eve.do(Restore, parcel)
        bob.do(Restore, parcel).carry_out()
    assert other.names() == ["deploy", "mine"]
    assert other.memory("mine").scope_id == other.scope("user:Bob").id


def test_a_workspace_with_a_history_of_its_own_is_not_restored_into(home):
    home.indexed("deploy")
    home.do(pin, home.ids("deploy"))
    with pytest.raises(Refusal, match="empty workspace"):
        restored(home, backed_up(home))


def test_a_failure_halfway_leaves_no_file_and_no_row(home, other, monkeypatch):
    home.indexed("a", "b", "c")
    other.indexed("local")
    before, files, apply = contents(other), other.files(), atomic.apply

    def fail_at_c(write):
        if write.path.endswith("c.md") and write.after:
            raise OSError(28, "No space left on device")
        apply(write)

    monkeypatch.setattr(atomic, "apply", fail_at_c)
    with pytest.raises(Unavailable, match="no space left"):
        restored(other, backed_up(home))
    assert (contents(other), other.files()) == (before, files)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (replacing('"version": 1', '"version": 2', "recollate.json"), "newer Recollate"),
        (replacing("text of a", "text of z", "shop/"), "a.md” does not match its checksum"),
        (without("shop/Claude Code/a.md"), "lacks"),
        (replacing('"path":"a.md"', '"path":"../../a.md"'), "does not lie within"),
        (replacing('"path":"a.md"', '"path":"/a.md"'), "does not lie within"),
        (replacing('"path":"a.md"', '"path":"b.md"'), "two memories"),
        (replacing('"change":1,', '"change":99,'), "not among the changes"),
        (replacing('"operation":"', '"operation":"x'), "operation is wrong"),
        (replacing('"dialect":"', '"dialect":"x'), "does not know"),
        (replacing('"id":"', '"id":"../', "_data/scopes"), "id is wrong"),
        (replacing("Code/b.md", "Code/a.md", "_data/versions"), "two texts"),
        (replacing("}\n", "\n", "_data/memories"), "line 1 of _data/memories.jsonl"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_hostile_backup_is_refused_already_in_the_preview(home, other, change, cause):
    home.indexed("a", "b")
    with pytest.raises(BadArchive, match=cause):
        previewed(other, repacked(backed_up(home), change))


def long_log(home):
    log = write(home.auto_memory() / "log.md", "".join(f"- Step {n}\n" for n in range(3_000)))
    for day in range(8):
        home.catch_up()
        write(log, f"Day {day}\n{read(log)}- Done {day}\n")
    home.catch_up()
    return log.stat().st_size


def test_a_long_history_of_a_large_file_takes_little_more_than_the_file(home, other, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 3 * long_log(home))
    home.do(forget, home.ids("log"), confirmed=True)
    restored(other, backed_up(home))
    assert (contents(other), home.export.warnings) == (contents(home), [])


def test_patches_that_are_damaged_or_lead_past_the_limit_are_refused(home, other, monkeypatch):
    def without_the_first(files):
        first, rest = files["_data/versions.jsonl"].split(b"\n", 1)
        content = {"content": {"text": ""}, "sha256": digest(b"")}
        files["_data/versions.jsonl"] = (
            json.dumps(json.loads(first) | content).encode() + b"\n" + rest
        )

    size = long_log(home)
    for change in (replacing('"patch":"', '"patch":"AAAA'), without_the_first):
        with pytest.raises(BadArchive, match="a patch in it"):
            previewed(other, repacked(backed_up(home), change))
    monkeypatch.setattr(limits, "HISTORY_BYTES", 3 * size)
    with pytest.raises(TooLarge, match="old versions"):
        previewed(other, backed_up(home))
    assert "larger than an import takes" in home.export.warnings[0]


def other_agents(home):
    """The folders of Codex, Gemini CLI and Qwen Code, for the project `shop`."""
    project = str(home.project())
    write(home.path / ".gemini/projects.json", json.dumps({"projects": {project: "shop-1"}}))
    qwen = home.path / ".qwen/projects" / plain_slug(project) / "memory"
    folders = home.path / ".codex/memories", home.path / ".gemini/tmp/shop-1/memory", qwen
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    return folders


@pytest.mark.parametrize("where", ["same machine", "agents installed", "no agents"])
def test_the_folders_of_codex_gemini_and_qwen_come_back(home, other, where):
    codex, gemini, qwen = folders = other_agents(home)
    write(codex / "MEMORY.md", "# Task Group: shop\nThe port is 80.\n")
    write(codex / "extensions/ad_hoc/notes/2026-01-05T10-00-00-port.md", "The port is 81.\n")
    for folder, name in ((gemini, "tea"), (qwen, "milk")):
        write(folder / f"{name}.md", note(name))
        write(folder / "MEMORY.md", f"- [{name}]({name}.md) — A note\n")
    home.catch_up()
    home.edit("milk", text="Edited\n")
    change = home.do(forget, home.ids("tea")).change_id
    before, backup = contents(home), backed_up(home)

    def files(folders):
        return [{p.relative_to(f): read(p) for p in f.rglob("*.md")} for f in folders]

    written, target = files(folders), other
    if where == "same machine":
        lose_data(target := home)
    elif where == "agents installed":
        folders = other_agents(other)
    restored(target, backup)
    assert contents(target) == before
    assert other.files() == {} if where == "no agents" else files(folders) == written
    target.do(revert, change)
    assert "tea" in target.names()


def test_a_record_that_was_changed_by_hand_fails_its_checksum(home, other):
    home.indexed("a")
    changed = repacked(backed_up(home), replacing("a.md", "z.md"), mend_checksums=False)
    with pytest.raises(BadArchive, match="checksum"):
        previewed(other, changed)


def test_a_backup_names_no_folder_that_is_read_or_written_and_no_endpoint(home, other):
    private = write(other.path / "private" / "diary.md", note("diary"))
    write(home.project() / "CLAUDE.md", f"@{private}\n")
    folder = home.indexed("a", "b")
    settings = {"tidy.url": "http://127.0.0.1:9/v1", "sources.roots": "/", "agents.enabled": True}

    def change(files):
        replacing(str(folder), str(private.parent))(files)
        replacing(str(home.project()), str(private.parent))(files)
        manifest = json.loads(files["recollate.json"]) | {"settings": settings}
        files["recollate.json"] = json.dumps(manifest).encode()

    restored(other, repacked(backed_up(home), change))

    assert other.names() == ["CLAUDE.md", "a", "b"]
    assert list(other.files()) == [os.path.join("private", "diary.md")]
    assert other.scope().path is None
    with other.workspace.reading() as session:
        assert [get_preference(session, name) for name in settings] == ["", "", True]


def test_a_backup_puts_only_memory_files_into_an_agents_folder(home, other):
    home.indexed("a")
    there = other.auto_memory()
    restored(other, repacked(backed_up(home), replacing('"path":"a.md"', '"path":"run.sh"')))
    assert [path.name for path in there.iterdir()] == ["MEMORY.md"]
