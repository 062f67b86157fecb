from pathlib import Path

import pytest
from playwright.sync_api import expect

from recollate.review.decisions import accept
from recollate.store.tables import Role
from tests.agent import Agent
from tests.home import read
from tests.member import Member
from tests.reviewing import queue, seen


@pytest.fixture
def agent(home):
    home.indexed("old")
    agent = Agent(home)
    agent.save("tabs", "Indent with tabs in the makefile.")
    agent.save("mirror", "Packages come from https://mirror.example.com/simple now.")
    agent.save("lunch", "The canteen closes at two.")
    return agent


def title(tab):
    return tab.find("#card-title")


def use(tab, key, label):
    """A tap on a phone, else the key."""
    expect(tab.button(label)).to_be_enabled()
    tab.button(label).tap() if tab.is_phone else tab.press(key)


def test_one_key_or_tap_decides_and_goes_on(home, agent, tab):
    tab.visit()
    tab.link("Changes 3").click()
    expect(title(tab)).to_have_text("mirror")
    expect(tab.find(".risks")).to_contain_text("Adds the URL")
    use(tab, "r", "Revert")
    expect(title(tab)).to_have_text("tabs")
    assert "mirror" not in home.names()
    tab.button("Undo").click()
    expect(title(tab)).to_have_text("mirror")
    use(tab, "a", "Accept")
    expect(title(tab)).to_have_text("tabs")
    use(tab, "c", "Comment")
    tab.page.keyboard.type("Is that so?\n")
    expect(title(tab)).to_have_text("lunch")
    use(tab, "e", "Edit")
    tab.field("Text").fill("The canteen closes at three.\n")
    tab.button("Save").click()
    expect(title(tab)).to_have_text("tabs")
    assert "at three" in read(Path(home.memory("lunch").path))
    expect(tab.find(".comments")).to_contain_text("Is that so?")
    use(tab, "a", "Accept")
    expect(tab.find("#review")).to_contain_text("Nothing to review")
    tab.visit_memory("tabs")
    expect(tab.find(".facts")).to_contain_text("accepted by You (Console)")
    expect(tab.find(".comments")).to_contain_text("Is that so?")


def test_cancelling_an_edit_returns_to_the_same_entry(agent, tab):
    tab.visit("/review")
    use(tab, "j", "Skip")
    expect(title(tab)).to_have_text("tabs")
    use(tab, "e", "Edit")
    tab.link("Cancel").click()
    expect(title(tab)).to_have_text("tabs")


def test_a_double_tap_decides_once(home, agent, tab):
    tab.visit("/review")
    tab.button("Accept").hover()
    for count in (1, 2):
        tab.page.mouse.down(click_count=count)
        tab.page.mouse.up(click_count=count)
        expect(title(tab)).to_have_text("tabs")
    use(tab, "j", "Skip")
    expect(title(tab)).to_have_text("lunch")
    assert queue(home) == ["tabs", "lunch"]


def test_all_low_risk_are_accepted_as_they_were_shown(home, agent, tab):
    tab.visit("/review")
    tab.link("All 2 low-risk…").click()
    expect(tab.changes).to_have_count(2)
    agent.update("tabs", "Indent with spaces.")
    agent.save("late", "Parking is free on Sundays.")
    expect(tab.link("To review 4")).to_be_visible()
    use(tab, "A", "Accept all 2")
    tab.says("Left out 1")
    assert queue(home) == ["mirror", "tabs", "late"]


def test_what_changes_meanwhile_never_takes_the_open_entrys_place(home, agent, tab):
    Member(home, "Ada")
    bob = Member(home, "Bob")
    tab.visit("/review")
    place = tab.button("Accept").bounding_box()
    tab.page.get_by_label("Your comment").fill("Half a thou")
    agent.update("mirror", "Packages come from https://other.example.com/simple now.")
    expect(tab.find("#review-state")).to_contain_text("changed again")
    expect(tab.button("Accept")).to_be_disabled()
    expect(tab.page.get_by_label("Your comment")).to_have_value("Half a thou")
    tab.button("Review the new text").click()
    expect(tab.button("Accept")).to_be_enabled()
    bob.do(accept, *seen(home, "mirror"))
    expect(tab.find("#review-state")).to_contain_text("Bob accepted this")
    expect(title(tab)).to_have_text("mirror")
    expect(tab.button("Accept")).to_be_disabled()
    assert tab.button("Accept").bounding_box() == place
    tab.button("Next").click()
    expect(title(tab)).to_have_text("tabs")


def test_a_viewer_reads_and_comments(home, agent, tab):
    Member(home, "Ada")
    tab.page.goto(Member(home, "Vic", Role.VIEWER).link(tab.console))
    tab.page.goto(tab.console.url + "/review")
    expect(title(tab)).to_have_text("mirror")
    expect(tab.find(".review-buttons button")).to_have_text(["Commentc", "Nextj"])
    tab.page.get_by_label("Your comment").fill("Wrong host")
    tab.button("Send").click()
    tab.says("Comment added")
    assert len(queue(home)) == 3


def test_a_conflict_shows_what_the_other_memory_says(home, tab):
    agent = Agent(home)
    agent.save("fridays", "Ask in the channel first.\n\nDeploys are allowed on Fridays.")
    agent.save("freeze", "Deploys are not allowed on Fridays.")
    tab.visit(f"/review?item={home.memory('freeze').id}")
    expect(tab.find(".risks")).to_contain_text("which says “Deploys are allowed on Fridays.”")
    tab.link("May conflict with “fridays”").click()
    expect(tab.heading).to_have_text("fridays")


def test_every_row_of_tabs_is_whole_and_on_one_line(home, agent, tab):
    Member(home, "Ada")
    tab.page.goto(Member(home, "Vic", Role.VIEWER).link(tab.console))
    for path in ("/review", "/changes"):
        tab.page.goto(tab.console.url + path)
        for row in (".top", ".top nav", ".sections"):
            assert tab.find(row).evaluate("row => row.scrollWidth <= row.clientWidth"), row
            assert tab.find(row).bounding_box()["height"] < 60, row
