import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import event
from sqlmodel import select

from recollate import limits
from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.forget import forget
from recollate.curate.guard import SecretFound
from recollate.curate.new import create
from recollate.curate.purging.purge import purge
from recollate.curate.revert import revert
from recollate.curate.writing.catalogue import describe_again
from recollate.errors import Conflict, Invalid, NotFound, TooLarge, Unavailable
from recollate.files import atomic
from recollate.files.document import Fields
from recollate.shapes.imports import ImportResult
from recollate.store import database
from recollate.store.origins import Origin
from recollate.store.tables import Memory
from recollate.transfer.groundwork import Groundwork
from tests.backups import another_machine, backed_up, exported, restored
from tests.home import TOKEN, Home, note, write
from tests.member import Member
from tests.statements import statements_made
from tests.transfer.importing import imported, outcomes, previewed, read_in, text_of

DEPLOY = (
    "Releases go out on Tuesday mornings.\n\nThe pager moves on Mondays.\n\nAsk in the channel.\n"
)


@pytest.fixture
def notes(tmp_path):
    write(tmp_path / "notes" / "deploy.md", note("deploy", "When we release", DEPLOY))
    write(tmp_path / "notes" / "topics" / "Tax Rules.md", "Invoices round each line to cents.\n")
    return tmp_path / "notes"


def rewrite(notes, old, new):
    write(notes / "deploy.md", note("deploy", "When we release", DEPLOY.replace(old, new)))


def test_a_preview_writes_nothing(home, notes):
    assert outcomes(previewed(home, notes)) == {"deploy": "new", "Tax Rules": "new"}
    assert home.changes() == []
    assert list(home.data.rglob("*.md")) == []


def test_files_arrive_byte_for_byte_with_their_folders_and_dates_as_one_change(home, notes):
    data = b"\xef\xbb\xbf---\r\nname: Rule: old\r\nupdated: 3 March 2021\r\n---\r\nKeep it.\r\n"
    write(notes / "old.MD", data)
    os.utime(notes / "deploy.md", (1_600_000_000, 1_600_000_000))
    imported(home, notes)
    assert home.operations() == ["import"]
    assert Path(home.memory("Rule: old").path).read_bytes() == data
    assert Path(home.memory("Tax Rules").path).parts[-2:] == ("topics", "Tax Rules.md")
    home.catch_up()
    assert home.memory("deploy").updated == 1_600_000_000
    assert datetime.fromtimestamp(home.memory("Rule: old").updated, UTC).year == 2021


def test_twice_adds_nothing_even_from_a_zip_or_with_other_line_ends(home, notes, tmp_path):
    imported(home, notes)
    write(notes / "deploy.md", (notes / "deploy.md").read_bytes().replace(b"\n", b"\r\n"))
    packed = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "notes")
    for again in (notes, packed, shutil.copytree(notes, tmp_path / "elsewhere")):
        result = imported(home, again)
        assert (result.change, set(outcomes(result).values())) == (None, {"same"})


def test_an_unchanged_original_leaves_a_rename_and_an_edit_alone(home, notes, tmp_path):
    imported(home, notes)
    home.edit("deploy", name="release-day", text="Any day but Friday.\n")
    for again in (notes, shutil.copytree(notes, tmp_path / "elsewhere")):
        assert imported(home, again).change is None
    assert "Any day but Friday." in text_of(home, "release-day")


def test_a_changed_original_updates_its_memory_and_shows_how(home, notes):
    imported(home, notes)
    rewrite(notes, "Tuesday", "Thursday")
    (entry,) = imported(home, notes).having("changed")
    assert ("Tuesday" in entry.before, "Thursday" in entry.after) == (True, True)
    assert text_of(home, entry.id) == entry.after


def test_a_merge_keeps_the_encoding_of_the_file(home, notes):
    original = notes / "deploy.md"
    text = original.read_text()
    write(original, text.encode("utf-16"))
    imported(home, notes)
    home.edit("deploy", text=DEPLOY.replace("Ask in the channel", "Ask Zoë"))
    write(original, text.replace("Tuesday", "Thursday").encode("utf-16"))
    imported(home, notes)
    with open(home.memory("deploy").path, encoding="utf-16") as file:
        assert {"Thursday", "Zoë"} <= set(file.read().replace(".", " ").split())


def test_edits_on_both_sides_are_merged_time_and_again(home, notes):
    imported(home, notes)
    home.edit("deploy", text=DEPLOY.replace("Ask in the channel", "Ask Ada"))
    rewrite(notes, "Tuesday", "Thursday")
    assert "both edits are kept" in imported(home, notes).having("changed")[0].note
    write(notes / "deploy.md", (notes / "deploy.md").read_text().replace("When we", "How we"))
    imported(home, notes)
    assert all(words in text_of(home, "deploy") for words in ("Thursday", "Ask Ada", "How we"))
    assert imported(home, notes).change is None


def test_an_edit_that_cannot_be_kept_is_announced(home, notes):
    imported(home, notes)
    home.edit("deploy", text=DEPLOY.replace("Tuesday", "Monday"))
    rewrite(notes, "Tuesday", "Thursday")
    assert "that edit is replaced" in previewed(home, notes).having("changed")[0].note


def test_a_file_never_replaces_a_memory_of_its_name_that_no_import_brought(home, notes):
    write(home.auto_memory() / "deploy.md", note("deploy", "When we release", DEPLOY + "Always.\n"))
    before = home.files()
    assert "has this name" in imported(home, notes, scope="shop").having("new")[0].note
    assert (home.files(), home.names()) == (before, ["Tax Rules", "deploy", "deploy"])
    assert imported(home, notes, scope="shop").change is None


@pytest.mark.parametrize("given", ["folder", "file", "zip"])
def test_two_files_of_one_name_stay_two_and_each_follows_its_own(home, tmp_path, given):
    def brought(owner, text):
        file = write(tmp_path / owner / "memory" / "rules.md", text)
        packed = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / owner, "memory")
        result = imported(home, {"folder": file.parent, "file": file, "zip": packed}[given])
        return outcomes(result)["rules"]

    taxes = "Invoices round each line to cents.\n"
    assert [brought("ada", DEPLOY), brought("ben", taxes)] == ["new", "new"]
    texts = {"ada": DEPLOY.replace("Tuesday", "Friday"), "ben": taxes.replace("line", "total")}
    for outcome in ("changed", "same"):
        assert [brought(*each) for each in texts.items()] == [outcome] * 2
    assert {path.read_text() for path in home.data.rglob("*.md")} == set(texts.values())


def test_a_purged_file_stays_away_behind_any_number_of_namesakes(home, tmp_path, monkeypatch):
    monkeypatch.setattr("recollate.transfer.judging._MOST_NAMESAKES", 1)
    ada = write(tmp_path / "ada" / "rules.md", DEPLOY)
    imported(home, ada)
    (memory_id,) = home.ids("rules")
    imported(home, write(tmp_path / "ben" / "rules.md", "Invoices round to cents.\n"))
    home.do(forget, [memory_id])
    home.do(purge, memory_id, "rules")
    moved = write(tmp_path / "moved" / "rules.md", DEPLOY)
    assert outcomes(previewed(home, moved)) == {"rules": "forgotten"}


def test_the_very_same_file_may_change_every_word(home, notes):
    imported(home, notes)
    write(notes / "topics" / "Tax Rules.md", "Ask accounting.\n")
    assert outcomes(imported(home, notes))["Tax Rules"] == "changed"


def test_a_folder_under_a_new_name_still_updates_its_memories_and_keeps_edits(home, notes):
    imported(home, notes)
    home.edit("deploy", text=DEPLOY.replace("Ask in the channel", "Ask Ada"))
    rewrite(notes, "Tuesday", "Thursday")
    later = notes.rename(notes.with_name("notes-june"))
    assert outcomes(imported(home, later)) == {"deploy": "changed", "Tax Rules": "same"}
    assert all(words in text_of(home, "deploy") for words in ("Thursday", "Ask Ada"))


def test_an_export_says_that_it_replaces_a_text_of_this_workspace(home, tmp_path):
    home.indexed("deploy")
    with closing(another_machine(tmp_path / "other")) as other:
        restored(other, backed_up(home))
        other.edit("deploy", text="Edited there.\n")
        home.edit("deploy", text="Edited here.\n")
        assert "It replaces" in previewed(home, exported(other)).having("changed")[0].note


def test_what_was_the_same_before_a_restore_is_not_taken_for_purged_after_it(home, notes):
    write(home.auto_memory() / "deploy.md", (notes / "deploy.md").read_bytes())
    with closing(another_machine(notes.parent / "other")) as other:
        other.indexed("pager")
        assert imported(home, notes / "deploy.md", scope="shop").change is None
        restored(home, backed_up(other))
    assert outcomes(previewed(home, notes / "deploy.md", scope="shop")) == {"deploy": "same"}


def test_a_memory_that_an_agent_keeps_follows_its_original_where_it_lies(home, notes):
    folder = home.indexed("deploy")
    shutil.copy(folder / "deploy.md", notes)
    assert outcomes(imported(home, notes, scope="shop"))["deploy"] == "same"
    write(notes / "deploy.md", note("deploy", "When we release", DEPLOY))
    assert outcomes(imported(home, notes, scope="shop"))["deploy"] == "changed"
    assert "Tuesday" in (folder / "deploy.md").read_text()
    assert "When we release" in (folder / "MEMORY.md").read_text()


def test_what_was_forgotten_stays_away_whatever_it_is_called_or_now_says(home, notes, tmp_path):
    imported(home, notes)
    home.do(forget, home.ids("deploy"))
    write(notes / "deploy.md", note("deploy", "Rewritten", "Nothing of the old words.\n"))
    reworded = DEPLOY.replace("Releases", "**releases**").replace("\n\n", " ")
    write(notes / "other.md", note("other", "Shipping", reworded))
    result = imported(home, notes)
    assert outcomes(result) == {"deploy": "forgotten", "other": "forgotten", "Tax Rules": "same"}
    home.project()
    assert outcomes(imported(home, notes, scope="shop"))["other"] == "forgotten"


def test_a_fact_that_one_project_forgot_may_be_anothers_but_not_everyones(home, notes):
    home.project("shop"), home.project("atlas")
    imported(home, notes, scope="shop")
    home.do(forget, home.ids("deploy"))
    assert outcomes(previewed(home, notes, scope="atlas"))["deploy"] == "new"
    assert outcomes(previewed(home, notes))["deploy"] == "forgotten"


def test_what_was_purged_stays_away_and_leaves_no_digest_or_temporary_file(home, notes):
    imported(home, notes)
    (memory_id,) = home.ids("deploy")
    left = write(home.workspace.folder / "scratch" / "killed" / "upload", DEPLOY)
    home.do(forget, [memory_id])
    home.do(purge, memory_id, "deploy")
    assert not left.exists()
    with home.workspace.reading() as session:
        rows = session.exec(select(Origin).where(Origin.memory_id == memory_id)).all()
    assert {(row.original, row.written) for row in rows} == {(None, None)}
    assert outcomes(imported(home, notes))["deploy"] == "forgotten"


def test_what_was_purged_stays_away_after_a_restore_too(home, notes, tmp_path):
    imported(home, notes)
    (memory_id,) = home.ids("deploy")
    older = shutil.copy(exported(home), tmp_path / "older.zip")
    home.do(forget, [memory_id])
    home.do(purge, memory_id, "deploy")
    with closing(another_machine(tmp_path)) as other:
        restored(other, backed_up(home))
        for original in (notes, older):
            assert outcomes(previewed(other, original)) == {
                "deploy": "forgotten",
                "Tax Rules": "same",
            }


def test_words_that_were_edited_out_and_purged_do_not_return(home, notes):
    imported(home, notes)
    home.edit("deploy", text="Nothing to see.\n")
    home.do(purge, home.memory("deploy").id, "deploy")
    assert imported(home, notes).change is None


@pytest.mark.parametrize("way", ["revert", "checkpoint"])
def test_an_import_that_was_taken_back_can_be_made_again(home, notes, way):
    checkpoint = home.do(save_checkpoint, "Before")
    change = imported(home, notes).change
    ids = home.ids("deploy", "Tax Rules")
    home.do(revert, change) if way == "revert" else home.do(restore_checkpoint, checkpoint.id)
    assert (home.names(), list(home.data.rglob("*.md"))) == ([], [])
    assert set(outcomes(imported(home, notes)).values()) == {"new"}
    assert home.ids("deploy", "Tax Rules") == ids


def test_a_reverted_update_is_offered_again_but_a_forgetting_outlasts_a_revert(home, notes):
    first = imported(home, notes).change
    rewrite(notes, "Tuesday", "Thursday")
    home.do(revert, imported(home, notes).change)
    assert outcomes(previewed(home, notes))["deploy"] == "changed"
    home.do(forget, home.ids("deploy"))
    home.do(revert, first)
    assert outcomes(previewed(home, notes)) == {"deploy": "forgotten", "Tax Rules": "new"}


def test_a_secret_is_neither_written_nor_shown_wherever_it_stands(home, notes):
    password = "Vq7" + "zR2-mK9x-Lp4w"
    write(notes / "token.md", note(f"Use {TOKEN}"))
    write(notes / f"{TOKEN}.md", "A harmless text.")
    write(notes / "empty" / f"{TOKEN}.md", "")
    write(notes / "labelled.md", f"DB_PASSWORD={password}\n")
    write(notes / "bare.md", f"Type {password} when asked.\n")
    result = imported(home, notes)
    assert (result.counts["secret"], result.counts["new"]) == (4, 2)
    stored = b"".join(path.read_bytes() for path in home.data.rglob("*") if path.is_file())
    for value in (TOKEN, password):
        assert value not in result.model_dump_json()
        assert value.encode() not in stored


def test_bad_files_are_listed_with_their_causes_and_the_rest_is_imported(home, notes, tmp_path):
    write(notes / "binary.md", b"ab\0\1\2")
    write(notes / "blank.md", "\n")
    write(notes / "huge.md", b"x" * (limits.FILE_BYTES + 1))
    (notes / "link.md").symlink_to(write(tmp_path / "private.md", "Not for importing."))
    causes = {entry.name: entry.note for entry in imported(home, notes).having("invalid")}
    expected = {"binary": "NUL", "blank": "empty", "huge.md": "limit", "link.md": "leads out"}
    assert causes.keys() == expected.keys()
    assert all(words in causes[name] for name, words in expected.items())
    assert home.names() == ["Tax Rules", "deploy"]


def test_an_index_is_imported_only_if_it_holds_facts(home, notes):
    write(notes / "MEMORY.md", "# Memory\n\n- [Deploy](deploy.md) — when\n")
    assert "it is an index" in previewed(home, notes).warnings[0]
    write(notes / "MEMORY.md", "# Learned\n\n- [Deploy](deploy.md)\n- The build needs Java.\n")
    imported(home, notes)
    assert not home.memory("Learned").is_index


@pytest.mark.parametrize("side", ["original", "memory"])
def test_only_what_was_previewed_is_imported(home, notes, side):
    imported(home, notes)
    rewrite(notes, "Tuesday", "Thursday")
    seen = previewed(home, notes).preview
    if side == "original":
        rewrite(notes, "Tuesday", "Sunday")
    else:
        home.edit("deploy", description="Edited meanwhile")
    with pytest.raises(Conflict, match="since the preview"):
        imported(home, notes, seen)
    assert imported(home, notes, previewed(home, notes).preview).change


def test_what_cannot_be_imported_at_all_is_refused_with_the_cause(home, notes, monkeypatch):
    for refusal, words, path, options in [
        (NotFound, "no file or folder", notes / "nowhere", {}),
        (NotFound, "no scope", notes, {"scope": "nowhere"}),
        (Invalid, "no format", notes, {"format_key": "evernote"}),
        (Invalid, "no SQLite", notes, {"format_key": "cortex"}),
        (Invalid, "nothing in a format", write(notes / "a.txt", "Words"), {}),
        (Invalid, "damaged", write(notes / "a.zip", b"PK\3\4 and no more"), {}),
    ]:
        with pytest.raises(refusal, match=words):
            imported(home, path, **options)
    monkeypatch.setattr(limits, "IMPORT_MEMORIES", 1)
    with pytest.raises(TooLarge):
        imported(home, notes)
    assert home.changes() == []


def test_two_people_import_the_same_file_each_into_their_own_scope(home, tmp_path):
    path = write(tmp_path / "mem0.json", json.dumps([{"id": "1", "memory": "Likes green tea"}]))
    members = Member(home, "Ada", "owner"), Member(home, "Ben")
    home.catch_up()
    for member in members[::-1]:
        job = read_in(member.view, path)
        assert ImportResult.carried_out(job, member.author, None).counts["new"] == 1


def test_the_number_of_queries_does_not_grow_with_the_memories(home, tmp_path, monkeypatch):
    sent, execute = [], database._execute
    monkeypatch.setattr(database, "_execute", lambda *given: sent.append(1) or execute(*given))
    event.listen(home.workspace.engine, "before_cursor_execute", lambda *_: sent.append(1))

    def queries(count):
        items = [{"id": f"{count}-{n}", "memory": f"One title. {count}-{n}"} for n in range(count)]
        path = write(tmp_path / "mem0.json", json.dumps(items))
        sent.clear()
        with statements_made() as made:
            assert imported(home, path).counts["new"] == count
        # SQLite reports a bulk write once for each row, so writes are counted as they are sent.
        return len(sent) + sum(statement.startswith(("SELECT", "WITH")) for statement in made)

    queries(1)
    # A few come and go with how long ago the last files were written.
    assert queries(200) < queries(2) + 50


def many(tmp_path, count=40):
    items = [
        {"id": n, "memory": f"Till {n} uses the code Vq7zR2-mK9x-Lp{n}w"} for n in range(count)
    ]
    return write(tmp_path / "mem0.json", json.dumps(items))


def meanwhile(monkeypatch, action):
    """Another thread acts once the groundwork is done. It would hang if the lock were held."""

    def groundwork(*arguments):
        done = Groundwork(*arguments)
        with ThreadPoolExecutor() as pool:
            pool.submit(action).result()
        return done

    monkeypatch.setattr("recollate.transfer.importing.Groundwork", groundwork)


def test_others_write_while_an_import_reads_its_texts(home, tmp_path, monkeypatch):
    def save():
        home.do(create, home.scope("user").id, Fields("saved", text="Meanwhile"))
        monkeypatch.setattr("recollate.curate.writing.record.describe", None)  # none under the lock

    meanwhile(monkeypatch, save)
    assert imported(home, many(tmp_path)).counts["new"] == 40
    assert home.operations() == ["create", "import"]


def test_groundwork_gives_what_a_reading_of_the_files_gives(home, notes, tmp_path):
    def columns():
        with home.workspace.reading() as session:
            return [memory.model_dump() for memory in session.exec(select(Memory))]

    write(notes / "linked.md", "See [[deploy]] and [that](topics/x.md).\n")
    imported(home, notes), imported(home, many(tmp_path, 2))
    before = columns()
    with home.workspace.writing() as session:
        describe_again(session, home.workspace.guard(session), [row["key"] for row in before])
    assert columns() == before


def test_a_secret_that_is_learned_meanwhile_is_not_imported(home, tmp_path, monkeypatch):
    write(home.auto_memory() / "a.md", "Nothing yet.\n")
    label = "DB_PASSWORD=Vq7zR2-mK9x-Lp3w\n"
    meanwhile(monkeypatch, lambda: write(home.auto_memory() / "a.md", label))
    with pytest.raises(SecretFound):
        imported(home, many(tmp_path))
    assert list(home.data.rglob("*.md")) == []


def test_what_is_forgotten_meanwhile_stays_away(home, notes, monkeypatch):
    write(home.auto_memory() / "release.md", note("release", body=DEPLOY))
    meanwhile(monkeypatch, lambda: home.do(forget, home.ids("release")))
    assert outcomes(imported(home, notes))["deploy"] == "forgotten"


def test_a_full_disk_among_many_files_leaves_none(home, tmp_path, monkeypatch):
    move = atomic.move_unless_taken

    def fail_once(source, path):
        if "till-20-" in path:
            raise OSError(28, "No space left on device")
        move(source, path)

    monkeypatch.setattr(atomic, "move_unless_taken", fail_once)
    with pytest.raises(Unavailable, match="no space"):
        imported(home, many(tmp_path))
    assert [*home.data.rglob("*.md"), *home.data.rglob("*.tmp"), *home.changes()] == []


def test_an_import_that_fails_leaves_no_project(home, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    home.indexed("a", project="blog")
    export, other = exported(home), another_machine(tmp_path / "other")
    monkeypatch.setattr(atomic, "move_unless_taken", full)
    with closing(other):
        assert [scope.is_new for scope in previewed(other, export).scopes] == [True]
        with pytest.raises(Unavailable, match="no space"):
            imported(other, export)
        with pytest.raises(NotFound):
            other.scope("blog")


STEMS = st.text("aB .-_é项#", min_size=1, max_size=4).filter(lambda stem: stem[0] != ".")
LINES = [
    "---\n",
    "name: a\n",
    "# a\r\n",
    "Tea is green.\n",
    "\n",
    "\ufeff",
    "项目",
    "Use pnpm here.",
]
TEXTS = st.lists(st.sampled_from(LINES), max_size=5).map(lambda lines: "".join(lines) + "x")


@settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(STEMS, TEXTS, min_size=1, max_size=5))
def test_any_folder_arrives_whole_once_and_goes_with_one_revert(tmp_path_factory, files):
    home = Home(tmp_path_factory.mktemp("machine"))
    for stem, text in files.items():
        write(home.path / "notes" / f"{stem}.md", text)

    def stored():
        return sorted(path.read_bytes() for path in home.data.rglob("*.md"))

    for _ in range(2):
        change = imported(home, home.path / "notes").change
        assert stored() == sorted(text.encode() for text in files.values())
        assert imported(home, home.path / "notes").change is None
        home.do(revert, change)
        assert stored() == []
    home.close()
