"""Cleaning up one project among several, without choosing it again on every page."""

from playwright.sync_api import expect

from recollate.suggest import fixes
from tests.browser.test_access import faults_on_screen
from tests.browser.test_suggestions import drafted, strays
from tests.home import read


def test_the_chosen_project_follows_from_tab_to_tab(home, tab):
    strays(home.remember("post", project="blog"), "loose")
    home.indexed("a")
    shop, tabs = home.scope().id, tab.find(".top nav")
    tab.visit()
    tab.find("#scope").select_option(shop)
    expect(tab.names).to_have_text(["a"])
    tabs.get_by_role("link", name="Next session").click()
    expect(tab.find("#project")).to_have_value(str(home.project()))
    tabs.get_by_role("link", name="Suggestions").click()
    expect(tab.find("#groups")).to_contain_text("Nothing to mend in shop")
    tab.link("Health").click()
    tabs.get_by_role("link", name="Changes").click()
    expect(tab.find("#scope")).to_have_value(shop)
    tab.find("#scope").select_option("")
    expect(tabs.get_by_role("link", name="Memories")).to_have_js_property(
        "href", f"{tab.console.url}/memories"
    )


def test_an_edit_from_a_suggestion_comes_back_to_the_same_list(home, tab):
    folder = home.indexed("a", "b")
    drafted(home, lambda a, _: [fixes.open_editor(a, 8)])
    tab.visit("/suggestions")
    tab.find("#group").select_option("topic")
    expect(tab.find("#groups section[id]")).to_have_count(0)
    for way_out in (tab.link("Cancel"), tab.button("Save")):
        tab.link("Open it").click()
        tab.field("Text").fill("Mended.")
        way_out.click()
        expect(tab.find("#group")).to_have_value("topic")
    tab.says("Saved")
    assert read(folder / "a.md").rstrip().endswith("Mended.")


def test_the_first_screen_leads_to_the_project_with_the_most_to_mend(home, tab):
    home.remember("a", "b", "c", "d")
    strays(home.remember("post", project="blog"), "loose", "stray")
    home.catch_up()
    home.suggestions()
    tab.visit()
    lines = tab.find("#overview li")
    expect(lines).to_have_text(["blog 3 memories 2 suggestions", "shop 4 memories no suggestions"])
    if not tab.is_phone:  # where the list has the whole screen
        assert faults_on_screen(tab) == []
        tab.link("2 suggestions").click()
        expect(tab.find("#scope")).to_have_value(home.scope("blog").id)
