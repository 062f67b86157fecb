from playwright.sync_api import expect

from recollate.team.sign_in import new_link_code
from tests.console import eventually
from tests.member import Member
from tests.spaces import save, space


def switch(tab, here, there):
    tab.button(f"Workspace: {here}").click()
    tab.link(there).click()
    expect(tab.button(f"Workspace: {there}")).to_be_visible()


def test_the_switcher_leads_between_workspaces_whose_drafts_stay_apart(home, tab):
    home.remember("deploys")
    with space(home, "acme") as acme, space(home, "crew") as crew:
        save(acme, "invoices")
        Member(crew, "Ada")
        assert tab.console.api.get("/w/acme/healthz").is_success
        tab.visit("/memories/new")
        tab.field("Text").fill("Only for default")
        eventually(lambda: "Only for default" in tab.storage())
        tab.visit()
        switch(tab, "default", "acme")
        expect(tab.names).to_have_text(["invoices"])
        tab.link("New memory").click()
        expect(tab.field("Text")).to_have_value("")
        assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert "crew" not in tab.page.content()

        tab.visit(f"/w/crew/sign-in?code={new_link_code(crew.workspace)}")
        tab.link("New memory").click()
        tab.field("Text").fill("Only for crew")
        eventually(lambda: "Only for crew" in tab.storage())
        tab.visit("/w/crew/memories")
        tab.button("Workspace: crew").click()
        tab.page.get_by_label("Another workspace").fill("Acme")
        tab.press("Enter")
        switch(tab, "acme", "crew")
        tab.link("Signed in as Ada").click()
        tab.button("Sign out").click()
        expect(tab.button("Sign in")).to_be_visible()
        expect(tab.find(".brand")).to_contain_text("crew")
        assert "Only for crew" not in tab.storage()
        assert "Only for default" in tab.storage()
