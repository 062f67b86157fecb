import time

import pytest
from sqlmodel import select

from recollate.curate.move import move
from recollate.curate.pin import pin
from recollate.curate.rate import rate
from recollate.standing import Verdict
from recollate.store.ranking import explanation, weight, weight_now
from recollate.store.tables import Memory
from tests.agent import Agent, listed


def weight_of(home, name):
    """Checked against the sentence that explains it."""
    now, memory = time.time(), home.memory(name)
    with home.workspace.reading() as session:
        value = session.exec(select(weight(now)).where(Memory.key == memory.key)).one()
        assert session.exec(
            select(weight_now()).select_from(Memory).where(Memory.key == memory.key)
        ).one() == pytest.approx(value, 1e-4)
    assert f"ranks at {value:.0%} of" in explanation(memory, now)
    return value


@pytest.fixture
def agent(home):
    agent = Agent(home)
    agent.save("new", "The cache lives on port 81.", valid_from="2021-01-01")
    agent.save("old", "The cache lives on port 80.", valid_from="2020-01-01")
    return agent


def test_the_newer_fact_wins_however_recent_the_last_write_of_the_older(home, agent):
    agent.patch("old", ("on port", "at port"))
    assert listed(agent.search("cache")) == ["new", "old"]
    home.do(rate, home.memory("old").id, Verdict.CONFIRMED)
    assert listed(agent.search("cache")) == ["old", "new"]
    assert weight_of(home, "old") > 1 > weight_of(home, "new")


@pytest.mark.parametrize(
    ("name", "verdict"), [("old", "useful"), ("new", "not_useful"), ("new", "wrong")]
)
def test_a_rating_moves_the_rank_once_however_often_it_is_sent(home, agent, name, verdict):
    agent.feedback(name, verdict)
    once = weight_of(home, name)
    agent.feedback(name, verdict)
    assert weight_of(home, name) == pytest.approx(once)
    assert listed(agent.search("cache")) == ["old", "new"]


def test_use_renews_a_faded_memory_and_a_pin_never_fades(home, agent):
    faded = weight_of(home, "old")
    agent.read("old")
    assert 0.6 < faded < weight_of(home, "old") < 1
    home.do(pin, home.ids("old"))
    assert weight_of(home, "old") == 1


def test_where_reads_are_not_measured_a_memory_does_not_count_as_unused(home, agent):
    unused = weight_of(home, "old")
    home.indexed("neighbour")
    home.do(move, home.ids("old"), home.scope().id, home.memory("neighbour").source_id)
    assert weight_of(home, "old") > unused
    assert "not measured" in explanation(home.memory("old"), time.time())


def test_a_date_that_is_yet_to_come_buys_no_freshness(home, agent):
    agent.save("soon", "The cache lives on port 82.", valid_from="2999-01-01")
    agent.save("next", "The cache lives on port 83.")
    assert listed(agent.index())[:2] == ["next", "soon"]
    assert weight_of(home, "soon") <= 1


def test_a_word_of_length_does_not_put_an_old_fact_above_a_newer_one(home):
    agent = Agent(home)
    agent.save("first", "Jobs go to the worker queue alpha.", "A", valid_from="2019-01-01")
    agent.save("second", "Jobs now all go to the worker queue beta.", "B", valid_from="2020-01-01")
    assert listed(agent.search("queue")) == ["second", "first"]
    assert listed(agent.search("queue", limit=1)) == ["second"]
    agent.read("first")
    assert listed(agent.search("queue")) == ["first", "second"]
