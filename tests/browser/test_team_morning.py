"""Two people and their agents, from the invitation to the review. Agents use the SDK over HTTP."""

from contextlib import ExitStack
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from tests.agent import listed
from tests.browser.test_people import fill, take_what_is_shown_once
from tests.browser.test_review import title, use
from tests.mcp_door.test_clients import over_http, tools_of
from tests.member import PASSWORD, Member


@pytest.fixture
def connect(console):
    """A client stays connected in a thread of its own, since Playwright has this one's loop."""

    def connect(name, token, remote):
        headers = {"Authorization": f"Bearer {token}", "X-Recollate-Remote": remote}
        client = portal.wrap_async_context_manager(over_http(console, headers=headers, name=name))
        call = tools_of(clients.enter_context(client))
        return lambda tool, **arguments: portal.call(partial(call, tool, **arguments))

    with start_blocking_portal() as portal, ExitStack() as clients:
        yield connect


def new_token(tab):
    tab.link("Settings").click()
    tab.link("Tokens").click()
    tab.button("New token…").click()
    fill(tab, "Create token", Label="Laptop")
    return take_what_is_shown_once(tab)


def save(agent, name, body, **more):
    return agent("save", name=name, description=f"About {name}", body=body, **more)


def test_a_team_goes_from_invitation_to_review_and_revert(home, tab, other_tab, connect):
    ada, bo = tab, other_tab
    Member(home, "Ada").with_password()
    ada.page.goto(f"{ada.console.url}/settings/people")
    fill(ada, "Sign in", Name="Ada", Password=PASSWORD)
    ada.button("Invite…").click()
    fill(ada, "Create link", Whom_it_is_for="Bo")
    bo.page.goto(take_what_is_shown_once(ada))
    fill(bo, "Join", Name="Bo", Password=PASSWORD)
    claude = connect("claude-code", new_token(ada), "git@example.com:acme/shop.git")
    codex = connect("codex", new_token(bo), "https://example.com/acme/shop")

    save(claude, "deploys", "Deploys go out on Tuesdays.")
    save(claude, "carts", "An untouched cart is deleted after a fortnight.")
    save(codex, "refunds", "A refund carries its order's number.")
    save(codex, "mirror", "Packages come from https://mirror.example.com/simple now.")
    save(codex, "brevity", "Bo likes short answers.", scope="user")
    assert sorted(listed(claude("index"))) == ["carts", "deploys", "mirror", "refunds"]

    for person in (ada, bo):
        person.page.goto(f"{person.console.url}/review")
        expect(title(person)).to_have_text("brevity")
    use(bo, "a", "Accept")
    expect(ada.find("#review-state")).to_contain_text("Bo accepted this")
    expect(ada.button("Revert")).to_be_disabled()
    use(ada, "j", "Next")
    expect(title(ada)).to_have_text("mirror")
    expect(ada.find(".risks")).to_contain_text("Adds the URL")
    use(ada, "r", "Revert")
    expect(bo.find("#review-state")).to_contain_text("Ada reverted this")
    assert "mirror" not in listed(codex("index"))
    bo.link("All 3 low-risk…").click()
    use(bo, "A", "Accept all 3")
    expect(bo.find("#review")).to_contain_text("Nothing to review")

    ada.link("Settings").click()
    ada.link("Agents").click()
    ada.find("#hold").select_option("risky")
    ada.button("Set the policy").click()
    ada.says("now wait")
    assert "approv" in save(claude, "seeding", "Run `make seed --fresh` after a migration.")
    assert "seeding" not in listed(codex("index"))
    expect(bo.find(".held-age")).to_contain_text("1 held")
    use(bo, "a", "Approve")
    expect(bo.find("#review")).to_contain_text("Nothing to review")
    assert "make seed --fresh" in codex("read", name="seeding")

    codex("patch", name="deploys", revision=1, edits=[{"old": "Tuesdays", "new": "Fridays"}])
    assert "Fridays" in claude("read", name="deploys")
    ada.page.goto(f"{ada.console.url}/review")
    ada.link("Revert all by this agent…").click()
    ada.button("Revert all of these").click()
    ada.says("Reverted 3 files")
    assert "Tuesdays" in claude("read", name="deploys")
    assert sorted(listed(codex("index"))) == ["carts", "deploys", "seeding"]
    authors = {change.author for change in home.changes()}
    assert authors == {"Ada", "claude-code (Ada)", "codex (Bo)"}

    bo.page.goto(f"{bo.console.url}/memories")
    bo.open("carts")
    expect(bo.find(".facts")).to_contain_text("accepted by Bo")
