import re

from recollate import limits
from recollate.store.tables import Role
from recollate.team import accounts, invitations, people, tokens
from tests.console import Console
from tests.member import PASSWORD, Member

ADA = {"name": "Ada", "password": PASSWORD}


def test_signing_in_leads_back_to_our_page_and_never_elsewhere(home):
    Member(home, "Ada").with_password()
    with Console(home, "--read-only") as console:
        client = console.client()
        page = client.get("/changes?scope=a%20b&x=1")
        assert page.status_code == 401 and 'value="/changes?scope=a%20b&amp;x=1"' in page.text
        assert client.get("/changes", headers={"HX-Request": "true"}).headers["hx-refresh"]
        behind_tls = {"Origin": console.url.replace("http:", "https:")}
        cookies = console.client().post("/sign-in", data=ADA, headers=behind_tls).headers
        assert ["Secure" in each for each in cookies.get_list("set-cookie")] == [True, True]
        response = client.post("/sign-in", data={**ADA, "next": "/changes?scope=a%20b"})
        assert response.headers["location"] == "/changes?scope=a%20b"
        for cookie in response.headers.get_list("set-cookie"):
            assert "HttpOnly" in cookie and "SameSite=lax" in cookie
        for onward in ("//example.com", "/\\example.com", "https://example.com", "/\t/example.com"):
            assert (
                client.get("/sign-in", params={"next": onward}).headers["location"] == "/memories"
            )


def test_too_many_wrong_passwords_are_told_when_to_try_again(home, console):
    Member(home, "Ada").with_password()
    own, other = console.client(), console.client()
    own.post("/sign-in", data=ADA)
    own.post("/sign-out")
    for _ in range(limits.GUESSES_A_NAME):
        response = other.post("/sign-in", data={**ADA, "password": "a wrong guess"})
        assert response.status_code == 401 and "a wrong guess" not in response.text
    response = other.post("/sign-in", data=ADA)
    assert response.status_code == 429 and 0 < int(response.headers["retry-after"]) <= 60
    assert own.post("/sign-in", data=ADA).status_code == 303


def test_a_link_outlives_being_opened_and_a_mistake(home, console):
    ada = Member(home, "Ada").person
    for path, code in [
        ("/password", accounts.reset_password(home.workspace, ada.id)),
        ("/join", invitations.invite(home.workspace, ada.id, Role.EDITOR)),
    ]:
        client, form = console.client(), {"code": code, "name": "Bo", "password": PASSWORD}
        assert all(client.get(path, params={"code": code}).is_success for _ in range(2))
        assert not client.cookies
        assert "at least 10" in client.post(path, data={**form, "password": "short"}).text
        assert client.post(path, data=form).status_code == 303
        assert client.get("/settings/account").is_success
        assert console.client().post(path, data=form).status_code == 404


def test_an_event_stream_ends_with_its_sign_in(home, console):
    _, bo = Member(home, "Ada"), Member(home, "Bo")
    with bo.browser(console).stream("GET", "/events") as stream:
        events = (line for line in stream.iter_lines() if line.startswith("data:"))
        next(events)
        people.remove_person(home.workspace, bo.person.id)
        assert list(events)[-1] == "data: signed out"


def test_a_viewer_manages_their_own_tokens_and_an_owner_everybodys(home, console):
    ada, bo = Member(home, "Ada"), Member(home, "Bo", Role.VIEWER)
    adas = tokens.visitor_for_token(home.workspace, ada.token()).token.id
    owner, viewer = ada.browser(console), bo.browser(console)
    made = viewer.post("/settings/tokens/new", data={"label": "<b>pad", "kind": "agent"}).text
    secret = re.search(r"rcl_[\w-]+", made)[0]
    bos = tokens.visitor_for_token(home.workspace, secret).token.id
    own_page, whole_page = (each.get("/settings/tokens").text for each in (viewer, owner))
    assert bos in own_page and adas not in own_page and "/settings/people" not in own_page
    assert "&lt;b&gt;pad" in whole_page and adas in whole_page and secret not in whole_page
    for method in ("GET", "POST"):
        assert viewer.request(method, f"/settings/tokens/{adas}/revoke").status_code == 404
    assert owner.post(f"/settings/tokens/{bos}/revoke").is_success
    assert tokens.visitor_for_token(home.workspace, secret) is None


def test_alone_nothing_of_accounts_shows(console):
    assert not re.search("Signed in as|/settings/people", console.browser.get("/settings").text)
    assert console.browser.post("/settings/invitations", data={"role": "owner"}).status_code == 404
    assert "recollate link" in console.client().post("/sign-in", data=ADA).text
