import pytest

from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.errors import Conflict
from recollate.store.memories import find_memory
from recollate.store.reasons import status_of
from recollate.suggest.decide import reject
from recollate.suggest.undo import undo
from tests.agent import Agent


@pytest.fixture
def agent(home):
    home.indexed("old")
    agent = Agent(home)
    agent.save("new", supersedes="old")
    return agent


def test_the_older_memory_is_only_marked_until_a_person_applies_the_fix(home, agent):
    assert "possibly out of date" in agent.read("old")
    outcome = home.approve(*home.suggestions())
    assert "successor: new" in agent.read("old") and not home.suggestions()
    home.do(revert, outcome.change_id)
    assert status_of(home.memory("old")) == "suspect" and len(home.suggestions()) == 1


@pytest.mark.parametrize(
    ("action", "name", "has_fix"), [(pin, "new", True), (pin, "old", False), (forget, "new", False)]
)
def test_rejecting_clears_the_mark_also_where_there_is_no_fix(home, agent, action, name, has_fix):
    home.do(action, home.ids(name))
    [suggestion] = home.suggestions()
    assert bool(suggestion.fixes) == has_fix
    home.do(reject, [suggestion.id])
    assert status_of(home.memory("old")) == "normal" and not home.suggestions()


def test_reverting_the_save_takes_the_mark_along(home, agent):
    home.do(revert, home.changes()[0].id)
    assert status_of(home.memory("old")) == "normal"


def test_applying_many_fixes_makes_a_checkpoint_first(home, agent):
    agent.save("older")
    agent.save("newer", supersedes="older")
    home.approve(*home.suggestions())
    assert "Before applying 2 suggestions" in agent.checkpoints()


def test_a_memory_pinned_after_the_finding_stays(home, agent):
    [suggestion] = home.suggestions()
    home.do(pin, home.ids("old"))
    with pytest.raises(Conflict, match="pinned"):
        home.approve(suggestion)


def test_of_two_that_replace_each_other_one_survives(home, agent):
    with home.workspace.writing() as session:
        old, new = (find_memory(session, name) for name in ("old", "new"))
        new.reasons = [old.reasons[0] | {"newer": old.id}]
    one, other = home.suggestions()
    home.approve(one, other)
    assert {home.memory(name).status for name in ("old", "new")} == {"normal", "superseded"}


def test_undoing_a_rejection_brings_the_mark_back(home, agent):
    [suggestion] = home.suggestions()
    home.do(reject, [suggestion.id])
    home.do(undo, [suggestion.id])
    assert status_of(home.memory("old")) == "suspect" and len(home.suggestions()) == 1
