from sqlalchemy import bindparam
from sqlmodel import col, select

from recollate.curate.pin import pin
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.sight import Sight, give_sight, seeing_everything
from recollate.store.tables import Memory, Scope, Status, Touch

NAMED = select(Memory).where(col(Memory.name).in_(listed("names"))).order_by(col(Memory.name))


def test_copies_hold_what_the_models_do(home):
    home.indexed("a", "b", "c")
    home.do(pin, home.ids("a"))
    with home.workspace.reading() as session:
        copies = KeptQuery(NAMED).copies(session, Memory, names=["a", "c", "'; --"])
    assert [each.model_dump() for each in copies] == [home.memory(n).model_dump() for n in "ac"]
    assert copies[0].pinned is True


def test_constants_and_columns_of_any_type_pass_as_through_sqlalchemy(home):
    home.indexed("a")
    is_there = col(Touch.after)["status"].as_string().in_([Status.NORMAL, Status.MISSING])
    query = select(Touch.after, Touch.is_subject).where(is_there, Touch.revision == bindparam("n"))
    with home.workspace.reading() as session:
        expected = list(map(list, session.exec(query, params={"n": 1})))
        assert KeptQuery(query).rows(session, n=1) == expected != []


def test_it_sees_rows_that_the_session_has_not_written_yet(home):
    with home.workspace.writing() as session:
        session.add(Scope(id="new", kind="project", name="new"))
        assert "new" in KeptQuery(select(Scope.id)).values(session)


def test_a_sight_hides_from_it_what_it_hides_from_any_query(home):
    home.indexed("ours")
    home.indexed("theirs", project="blog")
    sight = Sight(home.workspace.owner_id, project_ids=(home.scope().id,))

    def seen(query):
        return [each.name for each in query.copies(session, Memory, names=["ours", "theirs"])]

    with home.workspace.reading() as session:
        give_sight(session, sight)
        assert seen(KeptQuery(NAMED)) == ["ours"]
        assert seen(KeptQuery(NAMED, past_sight=True)) == ["ours", "theirs"]
        with seeing_everything(session):
            assert seen(KeptQuery(NAMED)) == ["ours", "theirs"]
