import json

import pytest

from recollate.curate.forget import forget
from recollate.curate.guard import SecretFound
from recollate.curate.new import create
from recollate.curate.reading import open_document
from recollate.curate.revert import revert
from recollate.curate.secrecy import mark_false_alarm, redact, withdraw_false_alarm
from recollate.curate.shown_pointer import pointer_to
from recollate.curate.unforget import SecretInOldText, unforget
from recollate.files.document import Fields
from recollate.store.tallies import count_withheld
from tests.home import TOKEN, append, note, read, write


@pytest.mark.parametrize("field", ["name", "description", "text", "hook"])
def test_a_save_with_a_secret_is_refused_with_the_value_masked(home, field):
    home.indexed("a")
    before = home.files()
    with pytest.raises(SecretFound, match=r"GitHub.*line \d") as refused:
        home.edit("a", **{field: f"Use {TOKEN}"})
    assert TOKEN[4:].lower() not in json.dumps(refused.value.as_json()).lower()
    assert home.files() == before


def test_a_new_memory_with_a_secret_is_refused(home):
    home.catch_up()
    with pytest.raises(SecretFound):
        home.do(create, home.scope("user").id, Fields("a", text=TOKEN))
    assert not list(home.data.rglob("*.md"))


def test_a_secret_on_disk_is_withheld_and_only_counted(home):
    folder = home.remember("a", "b")
    write(folder / "a.md", note(TOKEN, TOKEN, f"Zebra {TOKEN}"))
    write(folder / "MEMORY.md", f"- [a](a.md) — {TOKEN}\n")
    home.catch_up()
    memory = home.memory(folder / "a.md")
    assert (home.names(), home.search("zebra"), home.search(TOKEN)) == (["b"], [], [])
    with home.workspace.reading() as session:
        guard = home.workspace.guard(session)
        assert count_withheld(session) == 1
        assert TOKEN not in repr((memory, pointer_to(session, guard, memory), home.suggestions()))
        with pytest.raises(SecretFound):
            open_document(session, guard, memory)


def test_a_secret_in_the_index_stops_no_change_and_is_never_written_masked(home):
    index = home.remember("a", "b") / "MEMORY.md"
    append(index, f"- {TOKEN}\n")
    home.catch_up()
    home.do(forget, home.ids("a"))
    assert read(index) == f"- [b](b.md) — About b\n- {TOKEN}\n"


def test_a_false_alarm_frees_one_value_until_it_is_withdrawn(home):
    home.indexed("a")
    with pytest.raises(SecretFound) as refused:
        home.edit("a", text=TOKEN)
    [found] = refused.value.sightings
    home.do(mark_false_alarm, found.fingerprint, found.kind)
    assert not home.edit("a", text=TOKEN).memory.withheld
    with pytest.raises(SecretFound):
        home.edit("a", text=TOKEN[:-1] + "Z")
    withdraw_false_alarm(home.workspace, found.fingerprint)
    assert home.names() == []


def test_redact_cleans_file_and_pointer_and_its_revert_asks(home):
    folder = home.auto_memory()
    write(folder / "a.md", note("a", f"{TOKEN} deploys", f"Use {TOKEN}.\n"))
    write(folder / "MEMORY.md", f"- [a](a.md) — Use {TOKEN}\n")
    home.catch_up()
    before = home.files()
    change = home.do(redact, *home.ids("a")).change_id
    assert not any(TOKEN.encode() in data for data in home.files().values())
    assert (home.names(), home.suggestions()) == (["a"], [])
    with pytest.raises(SecretFound):
        home.do(revert, change)
    home.do(revert, change, accept_secrets=True)
    assert home.files() == before


def test_a_password_is_hidden_where_it_stands_bare_also_after_it_left_its_file(home):
    folder, password = home.remember("a", "b"), "tr0ub4dor" + "Xq93zk"
    append(folder / "b.md", f"Try {password}\n")
    home.catch_up()
    append(folder / "a.md", f"DB_PASSWORD={password}\n")
    home.catch_up()
    assert home.names() == []
    home.do(redact, *home.ids("a"))
    home.close()
    with home.workspace.reading() as session:
        assert password not in home.workspace.guard(session).masked(f"Once {password}")
    assert home.names() == ["a"]


def test_unforget_of_a_secret_points_to_the_revert(home):
    append(home.remember("a") / "a.md", TOKEN)
    home.catch_up()
    before = home.files()
    home.do(forget, home.ids("a"))
    with pytest.raises(SecretInOldText) as refused:
        home.do(unforget, home.ids("a"))
    home.do(revert, refused.value.change_id, accept_secrets=True)
    assert home.files() == before
