from recollate.store.settings import get_setting, put_setting
from recollate.store.sight import Sight, give_sight, seeing_everything
from recollate.store.unchanged import kept_until_a_write


def colour(session):
    return kept_until_a_write(session, "colour", lambda: get_setting(session, "colour"))


def test_it_is_read_once_for_each_sight_while_nobody_writes(home):
    reads = []
    for sight in (None, None, Sight("somebody", sees_other_people=True)):
        with home.workspace.reading() as session:
            if sight:
                give_sight(session, sight)
            kept_until_a_write(session, "key", lambda sight=sight: reads.append(sight))
    assert reads == [None, sight]


def test_a_write_on_the_same_connection_shows_and_its_rollback_too(home):
    with home.workspace.reading() as session:
        assert colour(session) is None
        put_setting(session, "colour", "red")
        assert colour(session) == "red"
        session.rollback()
        assert colour(session) is None
        put_setting(session, "colour", "blue")
        session.commit()
        assert colour(session) == "blue"


def test_a_write_on_another_connection_shows_from_the_next_transaction(home):
    with home.workspace.reading() as session:
        assert colour(session) is None
        with home.workspace.writing() as other:
            put_setting(other, "colour", "red")
        assert colour(session) is None
        session.rollback()
        assert colour(session) == "red"


def test_what_was_read_while_seeing_everything_is_not_given_to_a_narrower_sight(home):
    with home.workspace.seen_with(Sight("somebody")).reading() as session:
        with seeing_everything(session):
            assert kept_until_a_write(session, "key", lambda: "all") == "all"
        assert kept_until_a_write(session, "key", lambda: "some") == "some"
