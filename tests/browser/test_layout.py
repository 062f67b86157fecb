"""What must be in view without scrolling, on a phone too."""

import time

from playwright.sync_api import expect

from recollate.store.safekeeping.recoveries import Recovery, put_recovery
from tests.browser.test_access import faults_on_screen
from tests.member import Member

_LINES = """element => {
  const text = document.createRange();
  text.selectNodeContents(element);
  return text.getClientRects().length;
}"""


def test_a_memorys_text_and_a_long_dialogs_buttons_are_in_view(home, tab):
    home.indexed("a")
    tab.visit_memory("a")
    expect(tab.find(".audience")).to_contain_text("Claude Code")
    assert tab.find(".prose").bounding_box()["y"] < tab.page.viewport_size["height"] / 2
    tab.visit("/settings/agents")
    tab.button("Connect…").first.click()
    expect(tab.button("Connect", tab.dialog)).to_be_in_viewport(ratio=1)


def test_a_teams_settings_and_the_notice_of_a_recovery_fit(home, tab):
    owner = Member(home, "Ada").with_password()
    with home.workspace.writing() as session:
        put_recovery(session, Recovery(time.time(), "it is empty", None, None, is_locked_out=True))
    tab.page.goto(owner.link(tab.console))
    tab.page.goto(f"{tab.console.url}/settings/account")
    expect(tab.link("Account")).to_be_in_viewport(ratio=0.9)
    assert len({link.bounding_box()["y"] for link in tab.find(".sections a").all()}) == 1
    expect(tab.find("#banners code").first).to_have_text("recollate user list")
    assert tab.button("Dismiss").evaluate(_LINES) == 1
    assert faults_on_screen(tab) == []
