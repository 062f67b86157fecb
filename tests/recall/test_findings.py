import pytest

from recollate.curate.forget import forget
from recollate.curate.preferences import FINDINGS_AS_REASONS, set_preference
from recollate.recall.hooks import start_text
from recollate.suggest.decide import reject, snooze
from recollate.suggest.handing_in import hand_in
from recollate.suggest.registry import RULES
from recollate.suggest.rule import Fault, Quote
from recollate.suggest.scope_view import ScopeView
from tests.agent import Agent, listed
from tests.home import note, write

REASON = 'flagged as expired: "“freeze” says “until 2024-03-15”'


@pytest.fixture
def agent(home):
    folder = home.remember("freeze", "calm")
    write(folder / "freeze.md", note("freeze", body="No merges until 2024-03-15.\n"))
    write(folder / "unlisted.md", note("unlisted"))
    home.catch_up()
    set_preference(home.workspace, FINDINGS_AS_REASONS, "true")
    assert len(home.suggestions()) == 2
    return Agent(home)


def test_a_finding_is_seen_through_each_tool_and_the_hook_and_nothing_is_written(home, agent):
    files, changes = home.files(), len(home.changes())
    hook = start_text(home.workspace, "claude", str(home.project()), None)
    for answer in (agent.index(), agent.search("merges"), agent.read("freeze"), hook):
        assert answer.count("flagged") == 1 and REASON in answer and "suspect" in answer
    assert sorted(listed(hook)) == ["freeze", "unlisted"]  # it loads the other by itself
    assert (home.files(), len(home.changes()), home.memory("freeze").reasons) == (
        files,
        changes,
        [],
    )


@pytest.mark.parametrize("decide", [reject, snooze])
def test_it_goes_when_decided(home, agent, decide):
    home.do(decide, [each.id for each in home.suggestions(rules=["expired"])])
    assert REASON not in agent.index()


def test_it_goes_when_switched_off_or_mended(home, agent):
    set_preference(home.workspace, FINDINGS_AS_REASONS, "false")
    assert REASON not in agent.index()
    set_preference(home.workspace, FINDINGS_AS_REASONS, "true")
    home.edit("freeze", text="Merge away.\n")
    assert "flagged" not in agent.index()  # though the rules have not run since


def test_it_counts_against_the_budget_and_a_report_is_not_told_twice(home, agent):
    described = agent.index(150).partition("By name only:")[0].splitlines()[1:]
    assert len("\n".join(described).encode()) <= 150 and REASON not in "".join(described)
    agent.feedback("calm", "stale", "Not so")
    assert home.suggestions(rules=["reported"])
    assert agent.read("calm").count("reason:") == 1


def test_it_names_nothing_that_the_agent_cannot_reach(home, agent):
    write(home.auto_memory() / "plans.md", "---\nkinds: gemini\n---\nFor one kind only.\n")
    home.catch_up()
    calm, plans = home.memory("calm"), home.memory("plans")
    quotes = [Quote(calm, "a"), Quote(plans, "b")]
    fault = Fault(calm, [calm.path, plans.path], "“plans” says otherwise.", quotes=quotes)
    with home.workspace.writing() as session:
        view = ScopeView(session, home.workspace.guard(session), home.scope(), home.workspace)
        hand_in(session, view, RULES["expired"], [fault])
    answer = agent.read("calm")
    assert "reason: flagged as expired\n" in answer
    assert "plans" not in answer and plans.id not in answer
    assert f'beside id {plans.id}: "“plans”' in Agent(home, "gemini-cli").read("calm")
    home.do(forget, [plans.id])
    assert "flagged" not in agent.read("calm")
