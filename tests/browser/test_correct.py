import re

from playwright.sync_api import expect

from tests.browser.test_access import faults_on_screen
from tests.correcting import RIGHT, WRONG, plant
from tests.home import append, read, write


def preview(tab):
    tab.page.get_by_label("What is right").fill(RIGHT)
    tab.page.get_by_label("Source").fill("the <b>config</b>")
    tab.press("Enter")
    expect(tab.find("#preview")).to_contain_text("Rewrite the description")


def test_a_selection_is_corrected_with_edited_words_and_then_checked(home, tab):
    folder, other = plant(home), plant(home, "blog")
    rules = write(home.project() / "CLAUDE.md", f"- {WRONG}\n")
    tab.visit_memory(folder / "api.md")
    tab.find(".prose p").first.select_text()
    expect(tab.find("[data-corrects]")).to_have_attribute("href", re.compile("wrong="))
    tab.link("Correct").click() if tab.is_phone else tab.press("c")
    expect(tab.page.get_by_label("The wrong claim")).to_have_value(f"{WRONG}.")
    preview(tab)
    assert faults_on_screen(tab) == []
    tab.page.get_by_label("New text: Rewrite the line").fill(f"- {RIGHT}, always")
    tab.find(".edit", has_text="hook").first.get_by_role("checkbox").uncheck()
    tab.button("Make the ticked edits").click()

    expect(tab.find("#arrival-claude")).to_contain_text("It was left out")
    assert read(rules) == f"- {RIGHT}, always\n" and RIGHT not in read(other / "api.md")
    assert faults_on_screen(tab) == []
    tab.find("#arrival-gemini").get_by_role("button").click()
    expect(tab.find("#arrival-gemini .tag")).to_have_text("arrived")
    tab.visit("/changes")
    tab.link("check each agent").last.click()
    tab.button("Revert").click()
    expect(tab.find("main")).to_contain_text("has been reverted")


def test_a_search_leads_to_a_preview_that_is_refused_once_a_file_has_moved_on(home, tab):
    path = plant(home) / "api.md"
    tab.visit("/memories?q=listens+on+port+8080")
    tab.find(".correct-search").click()
    preview(tab)
    append(path, "More.\n")
    tab.button("Make the ticked edits").click()
    tab.says("has changed since the preview")
    assert RIGHT not in read(path)
