"""One server, several workspaces, and nothing that crosses between them."""

import re
import shutil
from contextlib import closing

import pytest

from recollate.curate.preferences import RETIRED_TERMS, set_preference
from recollate.curate.workspace import Workspace
from recollate.curate.workspaces import remove_workspace
from recollate.store.settings import generation
from recollate.team.sign_in import new_link_code
from recollate.web.access import cookie_name
from tests.console import Console, eventually
from tests.home import write
from tests.member import PASSWORD, Member
from tests.spaces import save, space
from tests.web.routes import filled, routes
from tests.web.test_server import recollate


@pytest.fixture
def acme(home):
    home.indexed("deploys")
    with space(home, "acme") as acme:
        save(acme, "invoices", "See [[nowhere]].\n")
        yield acme


def names(console, root, **query):
    answer = console.api.get(f"{root}/api/v1/memories", params=query).json()
    return [memory["name"] for memory in answer["memories"]]


def offered(page):
    return re.findall(r"Go to the workspace (\w+)", page.text)


def test_memories_search_counts_and_live_updates_stay_in_their_workspace(home, acme, console):
    assert (names(console, ""), names(console, "/w/acme")) == (["deploys"], ["invoices"])
    assert names(console, "", q="invoices") == names(console, "/w/acme", q="deploys") == []
    browser, invoices = console.browser, acme.memory("invoices")
    assert browser.get(f"/memories/{invoices.id}").status_code == 404
    assert browser.get(f"/w/acme/memories/{invoices.id}").status_code == 200
    assert "invoices" not in browser.get("/palette?q=invoices").text
    counted = re.compile(r'Suggestions</span> <span class="count">1<')
    eventually(lambda: counted.search(browser.get("/w/acme/memories").text))  # by its own checker
    assert not counted.search(browser.get("/memories").text)

    def mark(of):
        with of.workspace.reading() as session:
            return generation(session)

    with browser.stream("GET", "/events") as ours, browser.stream("GET", "/w/acme/events") as its:
        heard, told = (
            (int(re.search(r"\d+", line)[0]) for line in each.iter_lines() if "data:" in line)
            for each in (ours, its)
        )
        for number in range(mark(home) + 10):
            set_preference(acme.workspace, RETIRED_TERMS, f"term{number}")
        before, far = mark(acme), mark(home) + 10
        write(acme.workspace.folder / invoices.path, "Changed by hand.\n")  # for its own watcher
        assert before >= far
        assert any(number > before for number in told)
        save(home, "tabs")
        last = mark(home)
        assert next(number for number in heard if number >= last) < far


def test_a_workspace_is_served_from_when_it_is_added_until_it_is_removed(home, console):
    browser = console.browser
    assert "Workspace:" not in browser.get("/memories").text
    assert browser.get("/w/acme/memories").status_code == 404
    assert recollate("workspace", "add", "acme")[1]["url"] == f"{console.url}/w/acme"
    assert browser.get("/w/Acme").headers["location"] == "/w/acme/memories"
    assert offered(browser.get("/memories")) == ["acme"]
    assert recollate("link", "--workspace", "acme")[1]["url"] == f"{console.url}/w/acme"
    with closing(Workspace(home.data, name="acme")) as first:
        Member(home, "Ada", workspace=first)

    with console.client() as ada:
        with closing(Workspace(home.data, name="acme")) as first:
            ada.get(f"/w/acme/sign-in?code={new_link_code(first)}")
        with ada.stream("GET", "/w/acme/events") as events:
            remove_workspace(home.data, "acme")
            assert events.read().startswith(b"retry")  # it ends
        assert console.api.get("/w/acme/api/v1/memories").status_code == 404
        with space(home, "acme") as second:
            save(second, "fresh")
            assert names(console, "/w/acme") == ["fresh"]
            assert ada.get("/w/acme/memories").status_code == 401


def test_the_machine_s_owner_enters_every_workspace_without_accounts_and_no_team(
    home, acme, console
):
    with space(home, "crew") as crew:
        ada = Member(crew, "Ada")
        owner, member = console.client(), console.client()
        owner.get(f"/w/acme/sign-in?code={new_link_code(acme.workspace)}")
        member.get(f"/w/crew/sign-in?code={new_link_code(crew.workspace)}")
        token = {"Authorization": f"Bearer {ada.token()}"}

    def statuses(client):
        paths = ("/memories", "/api/v1/memories", "/w/acme/memories", "/w/crew/memories")
        return [client.get(path).status_code for path in paths]

    assert statuses(owner) == [200, 200, 200, 401]
    assert statuses(member) == [401, 401, 401, 200]
    assert offered(page := owner.get("/memories")) == ["acme"]
    assert "crew" not in page.text
    assert offered(page := member.get("/w/crew/memories")) == []
    assert "acme" not in page.text
    assert member.get("/w/crew/switch?to=Acme").headers["location"] == "/w/acme/memories"
    assert member.get("/w/crew/switch?to=//example.com").status_code == 422
    assert console.client().post("/w/acme/mcp", headers=token).status_code == 401

    [value] = member.cookies.values()
    renamed = console.client(cookies={cookie_name(acme.workspace): value})
    assert statuses(renamed) == [401] * 4
    owner.post("/sign-out")
    assert statuses(owner) == [401] * 4


def test_a_stranger_cannot_tell_a_team_s_workspace_from_none(home, console):
    with space(home, "crew") as crew:
        Member(crew, "Ada").with_password()
    stranger = console.client()

    def answer(name, method, path, **sent):
        given = stranger.request(method, f"/w/{name}{path}", **sent)
        headers = {key: value for key, value in given.headers.items() if key != "date"}
        said = f"{given.status_code} {headers} {given.text}"
        return re.sub(r"sign_in_\w+|expires=[^;]+", "", said).replace(f"/w/{name}", "/w/…")

    asked = [(method, filled(path, "abc")) for method, path in routes(home)]
    asked += [("GET", path) for path in ("/sign-in", "/healthz", "/static/icon.svg", "/nothing")]
    for method, path in [*asked, ("POST", "/mcp"), ("GET", "/join?code=x")]:
        assert answer("crew", method, path) == answer("crow", method, path), path
    wrong = {"data": {"name": "Ada", "password": "not " + PASSWORD}}
    while "Too many" not in answer("none", "POST", "/sign-in", **wrong):
        pass
    assert answer("crew", "POST", "/sign-in", **wrong) == answer(
        "crow", "POST", "/sign-in", **wrong
    )
    assert console.api.get("/w/crow/api/v1/memories").status_code == 404


@pytest.mark.parametrize(("damaged", "sound"), [("acme", ""), ("default", "/w/acme")])
def test_an_unusable_database_leaves_the_others_working(home, acme, console, damaged, sound):
    code = new_link_code((acme if sound else home).workspace)
    home.close()
    acme.close()
    (database := home.data / "workspaces" / damaged / "recollate.db").unlink()
    database.mkdir()
    server = console.url.removesuffix("/w/acme")
    browser = console.client(follow_redirects=True)
    page = browser.get(f"{server}{sound}/sign-in?code={code}")
    assert (page.status_code, offered(page)) == (200, [])
    assert 'banner warning">' not in page.text
    refused = browser.get(f"{server}/w/{damaged}/memories")
    assert refused.status_code == 503
    assert str(home.data) not in refused.text


def test_a_server_for_teams_makes_each_workspace_a_team_s(home, acme):
    with Console(home, "--team") as console, space(home, "later") as later:
        assert names(console, "/w/acme") == ["invoices"]
        assert names(console, "/w/later") == []
        assert acme.workspace.is_team and later.workspace.is_team


def test_a_copy_of_a_workspace_has_cookies_and_drafts_of_its_own(home, acme):
    acme.close()
    shutil.copytree(home.data / "workspaces" / "acme", home.data / "workspaces" / "twin")
    with (
        closing(Workspace(home.data, name="acme")) as first,
        closing(Workspace(home.data, name="twin")) as twin,
    ):
        assert first.owner_id == twin.owner_id
        assert cookie_name(first, "draft") != cookie_name(twin, "draft")


def test_the_rules_caches_carry_no_verdict_on_the_same_text_across(home, acme):
    for each in (home, acme):
        save(each, "builds", "Builds run on Jenkins every night.\n")
    set_preference(acme.workspace, RETIRED_TERMS, "Jenkins")
    found = [
        [s.rule for s in each.suggestions()].count("retired-term") for each in (acme, home, acme)
    ]
    assert found == [1, 0, 1]
