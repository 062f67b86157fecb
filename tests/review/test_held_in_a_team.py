import pytest

from recollate.errors import Forbidden, NotFound
from recollate.review.held_decisions import approve, approve_low_risk, reject
from recollate.review.sweep import preview_sweep
from recollate.review.sweep_span import Span
from recollate.store.tables import Role
from recollate.store.team_tables import TokenKind
from recollate.team.tokens import revoke_token, visitor_for_token
from tests.holding import held, hold, prepared
from tests.member import Member
from tests.remote_agent import SHOP, RemoteAgent
from tests.review.test_audit import parsed, trail


@pytest.fixture
def ada(home):
    return Member(home, "Ada", Role.OWNER)


@pytest.fixture
def bo(home, ada):
    hold(home)
    return Member(home, "Bo")


def bearing(console, token):
    return console.client(headers={"Authorization": f"Bearer {token}"})


def test_an_approved_save_names_the_agent_its_person_and_its_token(home, ada, bo):
    RemoteAgent(home, bo).save("tabs")
    ada.do(approve, *held(home))
    [row] = [row for row in trail(home.workspace, operation="create") if row["event"] == "change"]
    named = row["author"], row["person"], row["token"], row["reason"]
    assert named == ("claude-code (Bo)", "Bo", "laptop", "Approved by Ada")


def test_a_save_from_a_revoked_token_says_so_and_is_not_approved_in_bulk(home, ada, bo):
    agent = RemoteAgent(home, bo)
    agent.save("tabs")
    revoke_token(home.workspace, agent.visitor.token.id)
    assert prepared(home, *held(home), "is_token_revoked")
    assert ada.do(approve_low_risk, held(home)) == []
    assert ada.do(approve, *held(home)).memory.name == "tabs"


def test_of_two_that_disagree_only_the_first_is_approved_in_bulk(home, ada, bo):
    agent = RemoteAgent(home, bo)
    agent.save("fridays", "Deploys are allowed on Fridays.")
    agent.save("freeze", "Deploys are not allowed on Fridays.")
    first, second = held(home)
    assert ada.do(approve_low_risk, [first, second]) == [first]


def test_a_persons_own_scope_stays_hidden_in_the_queue_the_trail_and_a_sweep(home, ada, bo):
    agent = RemoteAgent(home, ada)
    agent.save("quokka", scope="user"), agent.save("quokka-two", scope="user")
    one, two = held(home)
    assert held(home, bo.view) == []
    with pytest.raises(NotFound):
        bo.do(approve, one)
    ada.do(approve, one), ada.do(reject, two)
    assert len([row for row in trail(ada.view) if "quokka" in row["path"]]) == 4
    assert "quokka" not in str(trail(bo.view))
    assert preview_sweep(bo.view, Span("claude-code (Ada)", 0)).undoings == []


def test_a_token_limited_to_a_project_neither_holds_nor_decides_beyond_it(home, ada, bo):
    agent = RemoteAgent(home, bo)
    agent.save("tabs"), agent.save("wide", scope="team")
    projects = {"project_ids": [home.scope().id]}
    with pytest.raises(Forbidden):
        RemoteAgent(home, bo, **projects).save("wider", scope="team")
    script = visitor_for_token(home.workspace, bo.token(kind=TokenKind.SCRIPT, **projects))
    wide, _ = held(home)
    for decide in (approve, reject):
        with pytest.raises(Forbidden):
            decide(script.view_of(home.workspace), script.author, wide)


def test_the_api_decides_and_an_agents_token_gets_round_nothing(home, ada, bo, console):
    agent, script = bearing(console, bo.token()), bearing(console, ada.token(kind=TokenKind.SCRIPT))
    offered = {"name": "tabs", "description": "Tabs", "body": "Indent with tabs everywhere."}
    taken = agent.post("/mcp/import", json=offered, params={"remote": SHOP})
    assert taken.json()["outcome"] == "held"
    queue = script.get("/api/v1/review").json()
    assert (queue["count"], queue["oldest_held"]) == (1, queue["held"][0]["time"])
    address = f"/api/v1/review/held/{queue['held'][0]['id']}"
    assert agent.post(f"{address}/approve").status_code == 403
    assert "+Indent with tabs everywhere." in script.get(address).json()["diff"]
    for verb, state in (("approve", "approved"), ("undo", "waiting"), ("approve", "approved")):
        assert script.post(f"{address}/{verb}").json()["state"] == state
    assert script.post(f"{address}/reject").status_code == 409
    assert home.names() == ["tabs"]

    author = parsed(script.get("/api/v1/changes.csv").content)[0]["author"]
    asked = {"author": author, "since": "1h"}
    assert script.get("/api/v1/revert-agent", params=asked).json()["change"] is None
    assert script.post("/api/v1/revert-agent", json=asked).json()["files"][0]["action"] == "remove"
    assert home.names() == []
