from fastapi.testclient import TestClient

from recollate.store.tables import Role
from recollate.store.team_tables import TokenKind
from recollate.team.sign_in import new_link_code
from recollate.web.app import create_app
from recollate.web.pages import review
from tests.agent import Agent
from tests.member import Member

REVIEW = "/api/v1/review"


def test_a_script_goes_through_the_queue(home, console):
    agent, api = Agent(home), console.api
    for name, text in (("a", "Lunch is at two."), ("b", "Parking is free."), ("c", "Use tabs.")):
        agent.save(name, text)
    a, b, c = api.get(REVIEW).json()["items"]
    assert "+Lunch is at two." in api.get(f"{REVIEW}/memories/a").json()["waiting"]["diff"]
    [accepted] = api.post(f"{REVIEW}/memories/a/accept", json={"seen": a["seen"]}).json()["reviews"]
    late = api.post(f"{REVIEW}/memories/a/revert", json={"seen": a["seen"]})
    assert (late.status_code, late.json()["error"]["decision"]) == (409, "accepted")
    api.post(f"{REVIEW}/memories/b/revert", json={"seen": b["seen"]})
    api.post(f"{REVIEW}/accept-low-risk", json={"seen": {c["id"]: c["seen"]}})
    assert (home.names(), api.get(REVIEW).json()["count"]) == (["a", "c"], 0)
    undone = api.post(f"{REVIEW}/undo", json={"reviews": [accepted["id"]]})
    assert undone.json() == {"reopened": [a["id"]]}


def test_a_token_decides_and_comments_only_within_its_limits(home, console):
    agent = Agent(home)
    agent.save("a", "Lunch is at two.")
    agent.save("wide", "Parking is free.", scope="user")
    ada, vic = Member(home, "Ada"), Member(home, "Vic", Role.VIEWER)
    seen = {item["name"]: item["seen"] for item in console.api.get(REVIEW).json()["items"]}

    def statuses(member, name, **limits):
        token = member.token(kind=TokenKind.SCRIPT, **limits)
        client = console.client(headers={"Authorization": f"Bearer {token}"})
        return [
            client.post(f"{REVIEW}/memories/{name}/{action}", json=body).status_code
            for action, body in (("comments", {"text": "So?"}), ("accept", {"seen": seen[name]}))
        ]

    project = [home.memory("a").scope_id]
    assert statuses(vic, "a") == [200, 403]
    assert statuses(ada, "a", read_only=True) == [403, 403]
    assert statuses(ada, "wide", project_ids=project) == [403, 403]
    assert statuses(ada, "a", project_ids=project) == [200, 200]


def test_the_low_risk_page_tells_of_what_is_not_weighed_yet(home, monkeypatch):
    Agent(home).save("a", "Lunch is at two.")
    with TestClient(create_app(home.workspace), base_url="http://127.0.0.1") as browser:
        browser.get(f"/sign-in?code={new_link_code(home.workspace)}")
        with monkeypatch.context() as patch:
            patch.setattr(review, "weigh", lambda *_: None)
            assert "so not listed: 1 item." in browser.get("/review/low-risk").text
        page = browser.get("/review/low-risk").text
    assert "1 low-risk item" in page and "not listed" not in page
