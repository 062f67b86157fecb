from playwright.sync_api import expect

from tests.browser.test_access import faults_on_screen
from tests.console import eventually
from tests.model import HANG, OLD, Reply, deploy_notes, patch_draft


def test_a_person_sets_up_an_endpoint_sees_what_goes_cancels_and_runs(home, model, tab):
    deploy_notes(home)
    model.replies = [HANG, Reply.of(patch_draft(home), patch_draft(home, old="Mondays"))]
    endpoint, address = tab.find("#tidy-endpoint"), tab.page.get_by_label("Address")
    tab.visit("/suggestions/tidy-up")
    expect(endpoint).to_contain_text("Nothing is sent anywhere")
    address.fill("localhost")
    tab.page.get_by_label("tidy.model").fill("mock-1")
    tab.button("Save the settings").click()
    tab.says("starts with http")
    address.fill(model.url)
    tab.page.get_by_label("Hours between runs").fill("24")
    tab.button("Save the settings").click()
    expect(endpoint).to_contain_text("Next run:")

    tab.button("Run now…").click()
    expect(tab.dialog).to_contain_text(f"mock-1 at {model.url}/v1/chat/completions, on this")
    expect(tab.dialog).to_contain_text("2 memories in")
    faults = faults_on_screen(tab)
    tab.link("Read the exact text").click()
    expect(tab.find(".tidy-text")).to_contain_text(f"> {OLD}")
    faults += faults_on_screen(tab)
    assert model.received == []

    tab.link("Tidy-up").click()
    tab.button("Run now…").click()
    tab.answer("Send and run")
    expect(endpoint.get_by_role("progressbar")).to_be_visible()
    eventually(lambda: model.received)
    tab.button("Cancel the run").click()
    expect(tab.find("#tidy-runs")).to_contain_text("cancelled")
    tab.button("Run now…").click()
    tab.answer("Send and run")
    expect(tab.find("#tidy-runs")).to_contain_text("1 draft · dropped: 1 misquoted")
    assert faults + faults_on_screen(tab) == []
    tab.link("1 draft to decide").click()
    expect(tab.find("#main")).to_contain_text("Drafted by mock-1")
