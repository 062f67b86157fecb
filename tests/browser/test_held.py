import pytest
from playwright.sync_api import expect

from recollate.review.held_decisions import reject
from tests.agent import Agent
from tests.browser.test_access import faults_on_screen
from tests.browser.test_review import title, use
from tests.holding import held, hold


@pytest.fixture
def agent(home):
    home.indexed("old")
    return Agent(home)


def test_held_saves_are_decided_with_the_same_keys(home, agent, tab):
    tab.visit("/settings/agents")
    tab.find("#hold").select_option("all")
    tab.button("Set the policy").click()
    tab.says("All saves now wait")
    agent.save("tabs", "Indent with tabs in the makefile.")
    agent.save("mirror", "Packages come from https://mirror.example.com/simple now.")
    agent.save("lunch", "The canteen closes at two.")
    agent.patch("old", ("The text", "All the text"))

    tab.visit("/review")
    expect(title(tab)).to_have_text("mirror")
    expect(tab.find(".held-age")).to_contain_text("4 held, the oldest")
    expect(tab.find(".risks")).to_contain_text("Adds the URL")
    assert faults_on_screen(tab) == []
    use(tab, "r", "Reject")
    expect(title(tab)).to_have_text("tabs")
    tab.button("Undo").click()
    expect(title(tab)).to_have_text("mirror")
    use(tab, "e", "Edit")
    tab.find("#held-text").fill("Packages come from the mirror now.\n")
    assert faults_on_screen(tab) == []
    tab.button("Approve this text").click()
    expect(title(tab)).to_have_text("tabs")
    assert "from the mirror" in agent.read("mirror")
    use(tab, "c", "Comment")
    tab.page.keyboard.type("Is that so?\n")
    expect(title(tab)).to_have_text("lunch")
    use(tab, "a", "Approve")
    expect(title(tab)).to_have_text("old")

    tab.link("All 2 low-risk…").click()
    tab.button("Accept all 2").click()
    expect(tab.find(".review")).to_contain_text("Nothing to review")
    assert sorted(home.names()) == ["lunch", "mirror", "old", "tabs"]
    tab.button("Undo").click()
    expect(tab.find(".comments")).to_contain_text("Is that so?")
    assert (len(held(home)), "tabs" in home.names()) == (2, False)


def test_an_open_save_stays_in_place_when_it_is_decided_or_replaced(home, agent, tab):
    hold(home)
    agent.save("one"), agent.save("two")
    tab.visit("/review")
    expect(title(tab)).to_have_text("one")
    home.do(reject, held(home)[0])
    expect(tab.find("#review-state")).to_contain_text("rejected this")
    expect(tab.button("Approve")).to_be_disabled()
    use(tab, "j", "Next")
    expect(title(tab)).to_have_text("two")
    agent.save("two", "Something else altogether.")
    expect(tab.find("#review-state")).to_contain_text("sent a newer one")
    expect(tab.button("Approve")).to_be_disabled()


def test_an_agent_is_reverted_from_the_queue_and_the_trail_downloads(home, agent, tab):
    agent.save("one"), agent.save("two")
    home.edit("two", text="A person's words.\n")
    tab.visit("/review")
    tab.link("Revert all by this agent…").click()
    expect(tab.find(".left-alone")).to_contain_text("two. Later work builds on it.")
    assert faults_on_screen(tab) == []
    tab.button("Revert all of these").click()
    tab.says("Reverted 1 file, and left 1.")
    assert sorted(home.names()) == ["old", "two"]

    tab.visit("/changes?operation=revert")
    with tab.page.expect_download() as download:
        tab.link("Download as CSV").click()
    assert b"All by codex-mcp-client" in download.value.path().read_bytes()
    tab.link("Revert an agent…").click()
    tab.find("#author").select_option("codex-mcp-client")
    expect(tab.find(".sheet .empty")).to_contain_text("Nothing to revert")
