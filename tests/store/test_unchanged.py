import pytest
from sqlalchemy.exc import IntegrityError, PendingRollbackError

from recollate.store.database import plain_rows
from recollate.store.settings import SALT, get_setting, put_setting
from recollate.store.sight import Sight, give_sight, seeing_everything
from recollate.store.tables import Setting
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


def test_a_direct_query_after_a_commit_or_a_failed_flush_keeps_to_the_session(home):
    with home.workspace.reading() as session:
        assert colour(session) is None
        session.commit()
        plain_rows(session, "INSERT INTO setting VALUES ('colour', '1')")
        session.rollback()
        assert colour(session) is None
        session.add(Setting(name=SALT, value="twice"))
        with pytest.raises(IntegrityError):
            session.flush()
        with pytest.raises(PendingRollbackError):
            plain_rows(session, "SELECT 1")
