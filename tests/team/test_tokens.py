from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from recollate.curate.notes import checked_note
from recollate.errors import Refusal
from recollate.store.tables import Role
from recollate.store.team_tables import TokenKind
from recollate.team import people, tokens
from recollate.team.throttle import Throttle
from recollate.web.access import with_token
from recollate.web.app import create_app
from tests.member import Member


def last_use(home):
    with home.workspace.reading() as session:
        return tokens.live_tokens(session)[0][0].last_used


def test_last_use_is_written_once_a_minute_and_never_waits_for_a_writer(home):
    secret = Member(home, "Ada").token()
    with ThreadPoolExecutor() as pool, home.workspace.locked():
        assert pool.submit(with_token, home.workspace, secret).result(30)
    assert last_use(home) is None
    with_token(home.workspace, secret)
    first = last_use(home)
    with_token(home.workspace, secret)
    assert first and last_use(home) == first


def test_a_token_has_its_persons_present_role(home):
    _, bo = Member(home, "Ada"), Member(home, "Bo")
    secret = bo.token()
    assert not with_token(home.workspace, secret).view_of(home.workspace).read_only
    people.set_role(home.workspace, bo.person.id, Role.VIEWER)
    assert with_token(home.workspace, secret).view_of(home.workspace).read_only


def test_one_limit_holds_for_a_token_at_every_door_and_spares_the_others(home, monkeypatch):
    monkeypatch.setattr(tokens, "_REQUESTS", Throttle(2, 30, "Too many.", clock=lambda: 0))
    ada = Member(home, "Ada")
    busy, other = ({"Authorization": f"Bearer {ada.token(kind=TokenKind.SCRIPT)}"} for _ in "ab")
    with TestClient(create_app(home.workspace), "http://localhost") as client:
        assert all(client.get("/api/v1/scopes", headers=busy).is_success for _ in range(2))
        for method, path in [("GET", "/api/v1/scopes"), ("POST", "/mcp")]:
            response = client.request(method, path, headers=busy)
            assert (response.status_code, response.headers["retry-after"]) == (429, "30")
            assert response.json()["error"]["code"] == "rate_limited"
        assert client.get("/api/v1/scopes", headers=other).is_success


def test_fifty_agents_on_one_token_can_each_make_a_hundred_calls_at_once(home):
    with_token(home.workspace, secret := Member(home, "Ada").token())
    token = with_token(home.workspace, secret).token
    for _ in range(50 * 100):
        tokens.count_request(home.workspace, token)
    assert with_token(home.workspace, secret).person.name == "Ada"


def test_the_secret_scan_knows_our_tokens(home):
    secret = Member(home, "Ada").token()
    with home.workspace.reading() as session, pytest.raises(Refusal, match="Recollate token"):
        checked_note(home.workspace.guard(session), f"Connect with {secret} today")
