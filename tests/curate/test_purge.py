import pytest
from sqlalchemy import text

from recollate.curate.forget import forget
from recollate.curate.known_secrets import find_holders
from recollate.curate.move import move
from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.purging.purge import preview_purge, purge
from recollate.curate.revert import revert
from recollate.curate.unforget import unforget
from recollate.errors import Invalid, NotFound
from recollate.files.document import Fields
from recollate.store.versions import each_version
from tests.home import TOKEN, append, note, read, write

WORDS = ["quokkaname", "wombatdescription", "numbatbody", "dingohook", TOKEN[4:].lower()]


def traces(home):
    """The words that are still in a file, a stored version or the search index's vocabulary."""
    home.catch_up()
    home.suggestions()
    with home.workspace.reading() as session:
        run = session.connection().execute
        run(text("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, search, row)"))
        held = [term.encode() for term in run(text("SELECT term FROM terms")).scalars()]
        held += [data for _, _, data in each_version(session)]
    held += [path.read_bytes() for path in home.data.rglob("*") if path.is_file()]
    everything = b"\n".join(held).lower()
    return [word for word in WORDS if word.encode() in everything]


def preview(home, memory_id):
    with home.workspace.reading() as session:
        return preview_purge(session, home.workspace.guard(session), home.memory(memory_id))


def purge_as_previewed(home, memory_id):
    expected, before = preview(home, memory_id), {change.id for change in home.changes()}
    home.do(purge, memory_id, expected.memory.name)
    record, *rest = home.changes()
    assert len(before - {change.id for change in rest}) == expected.deleted_changes
    assert {change.id for change in rest} <= before
    assert (record.operation, record.reason.split()[0]) == ("purge", str(expected.deleted_changes))


@pytest.fixture
def folder(home):
    folder = home.indexed("a", "b")
    write(folder / "quokkaname.md", note("quokkaname", WORDS[1], f"numbatbody {TOKEN} [[x]]\n"))
    append(folder / "MEMORY.md", "- [quokkaname](quokkaname.md) — dingohook\n")
    home.catch_up()
    home.do(pin, home.ids("b"))
    assert traces(home)[:4] == WORDS[:4]
    return folder


def test_nothing_remains_of_a_forgotten_memory(home, folder):
    [id] = home.ids("quokkaname")
    home.do(forget, [id])
    assert TOKEN not in repr(preview(home, id)) and preview(home, id).sightings
    purge_as_previewed(home, id)
    assert traces(home) == []
    with pytest.raises(NotFound):
        home.do(unforget, [id])


def test_nothing_remains_of_a_missing_memory_nor_its_dead_pointer(home, folder):
    [id] = home.ids("quokkaname")
    (folder / "quokkaname.md").unlink()
    home.catch_up()
    purge_as_previewed(home, id)
    assert traces(home) == []
    assert "dingohook" not in read(folder / "MEMORY.md")


def test_nothing_remains_of_a_memory_that_was_deleted_a_moment_ago(home, folder):
    [id] = home.ids("quokkaname")
    (folder / "quokkaname.md").unlink()
    home.do(purge, id, "quokkaname")
    assert traces(home) == []
    assert "dingohook" not in read(folder / "MEMORY.md")


def test_a_living_memory_keeps_only_todays_text(home, folder):
    [id] = home.ids("quokkaname")
    home.edit(id, name="clean", description="Clean", text="Clean\n", hook="Clean")
    before = home.files()
    assert [loss.memory.name for loss in preview(home, id).losses] == ["clean", "MEMORY.md"]
    purge_as_previewed(home, id)
    assert (traces(home), home.files(), home.operations(id)) == ([], before, ["purge"])
    home.do(revert, home.do(forget, [id]).change_id)
    assert home.files() == before


@pytest.mark.parametrize("is_living", [True, False])
def test_a_pointer_left_at_an_old_path_goes_too(home, folder, is_living):
    [id] = home.ids("quokkaname")
    (folder / "quokkaname.md").rename(folder / "clean.md")
    home.catch_up()
    write(folder / "clean.md", note("clean"))
    home.catch_up()
    if not is_living:
        home.do(forget, [id])
    purge_as_previewed(home, id)
    assert traces(home) == []
    assert "dingohook" not in read(folder / "MEMORY.md")


def test_every_index_that_it_was_moved_through_is_scrubbed(home, folder):
    home.indexed("c", project="blog")
    ids = home.ids("quokkaname")
    for scope in ("blog", "user"):
        home.do(move, ids, home.scope(scope).id)
    home.do(forget, ids)
    purge_as_previewed(home, *ids)
    assert traces(home) == []


def test_a_memory_in_the_shared_store_leaves_no_trace(home):
    home.catch_up()
    id = home.do(create, home.scope("user").id, Fields(*WORDS[:2], text=WORDS[2])).memory.id
    home.do(forget, [id])
    purge_as_previewed(home, id)
    assert traces(home) == []


def test_others_keep_their_history_also_in_a_shared_change(home, folder):
    ids = home.ids("a", "quokkaname")
    bulk = home.do(forget, ids).change_id
    assert preview(home, ids[1]).shared_changes == 1
    purge_as_previewed(home, ids[1])
    assert home.operations("a") == ["found", "forget"]
    home.do(revert, bulk)
    home.do(revert, next(change.id for change in home.changes() if change.operation == "pin"))
    assert read(folder / "MEMORY.md") == "- [a](a.md) — About a\n- [b](b.md) — About b\n"
    assert traces(home) == []


def test_a_rename_still_reverts_after_a_memory_that_links_to_it_was_purged(home):
    append(home.remember("a", "b") / "b.md", "[[a]]\n")
    home.catch_up()
    before, change = home.files(), home.edit("a", name="c").change_id
    purge_as_previewed(home, *home.ids("b"))
    home.do(revert, change)
    assert home.files() == before


def test_a_later_memory_at_the_same_path_keeps_its_pointer(home, folder):
    [id] = home.ids("quokkaname")
    home.do(forget, [id])
    home.indexed("quokkaname")
    before = home.files()
    purge_as_previewed(home, id)
    assert (home.files(), traces(home)) == (before, ["quokkaname"])
    assert home.do(forget, home.ids("quokkaname")).change_id


def test_the_preview_says_where_else_the_secret_lies(home, folder):
    append(folder / "a.md", TOKEN)
    home.catch_up()
    [copy] = preview(home, *home.ids("quokkaname")).copies
    assert (copy.memory.name, copy.is_current) == ("a", True)


def test_a_wrong_name_purges_nothing(home, folder):
    before = home.operations()
    with pytest.raises(Invalid):
        home.do(purge, *home.ids("quokkaname"), "quokka")
    assert home.operations() == before


def test_a_copy_of_its_secret_that_is_saved_during_the_search_stays_masked(
    home, folder, monkeypatch
):
    value = "Zk8vQ2mXr7Lp4TnW9c"
    write(folder / "db.md", note("db", body=f"DB_PASSWORD={value}\n"))
    home.catch_up()
    home.do(forget, [id := home.memory("db").id])

    def and_then_a_save(*arguments):
        holders = find_holders(*arguments)
        write(folder / "bare.md", note("bare", body=f"Sign in with {value} there.\n"))
        return holders

    monkeypatch.setattr("recollate.curate.purging.purge.find_holders", and_then_a_save)
    home.do(purge, id, "db")
    assert home.memory("bare").withheld
