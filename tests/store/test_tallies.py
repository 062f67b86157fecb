from collections import Counter
from itertools import product

from sqlmodel import select

from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.pin import pin
from recollate.curate.purging.purge import purge
from recollate.standing import Standing
from recollate.store import tallies
from recollate.store.memories import MemoryFilter, Shelf, list_memories
from recollate.store.tables import Memory, Tally
from tests.home import TOKEN, note, write


def assert_true_to_the_lists(home):
    with home.workspace.reading() as session:
        scopes = None, home.scope().id
        for shelf, scope, type_, status in product(
            Shelf, scopes, (None, "user"), (None, *Standing)
        ):
            wanted = MemoryFilter(shelf, scope, type_, status=status)
            assert tallies.count_listed(session, wanted) == len(list_memories(session, wanted))
        listed = list_memories(session, MemoryFilter())
        assert tallies.counts_by_scope(session) == Counter(each.scope_id for each in listed)


def test_the_counts_follow_every_kind_of_change(home):
    home.remember("x", project="blog")
    folder = home.indexed(*"abcdefg")
    assert_true_to_the_lists(home)
    home.do(pin, home.ids("a"))
    home.do(forget, home.ids("b"))
    home.do(move, home.ids("c"), home.scope("blog").id)
    home.edit("d", type="user")
    write(folder / "e.md", note("e", body=TOKEN))
    home.catch_up()
    with home.workspace.writing() as session:
        session.get_one(Memory, home.memory("f").key).reasons = [{"doubt": "stale"}]
        session.get_one(Memory, home.memory("g").key).quiet = True
        assert tallies.count_withheld(session) == 1
    assert_true_to_the_lists(home)


def test_a_purged_memorys_type_is_not_kept(home):
    write(home.remember("a") / "b.md", note("b", type="quokka"))
    home.catch_up()

    def types():
        with home.workspace.reading() as session:
            return set(session.exec(select(Tally.type)))

    assert types() == {"project", "quokka"}
    [id] = home.ids("b")
    home.do(forget, [id])
    home.do(purge, id, "b")
    assert types() == {"project"}
