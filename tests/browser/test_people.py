import re

from playwright.sync_api import expect

from recollate.store.tables import Role
from recollate.team import people, tokens
from tests.browser.test_access import faults_on_screen
from tests.member import PASSWORD, Member

LONG_NAME = "Bo Featherstonehaugh-Cholmondeley"


def shows(tab, words):
    expect(tab.page.get_by_text(words).filter(visible=True).first).to_be_visible()
    assert faults_on_screen(tab) == [], words


def fill(tab, button, **fields):
    for label, value in fields.items():
        tab.page.get_by_label(label.replace("_", " "), exact=True).fill(value)
    tab.button(button).click()


def take_what_is_shown_once(tab):
    secret = tab.find("#shown-once").input_value()
    tab.answer("Copy")
    expect(tab.button("Copied")).to_be_visible()
    tab.answer("Done")
    expect(tab.find("#shown-once")).to_have_count(0)
    return secret


def test_an_owner_invites_a_viewer_who_makes_a_token_and_is_then_removed(home, tab):
    Member(home, "Ada").with_password()
    tab.page.goto(f"{tab.console.url}/settings/people")
    fill(tab, "Sign in", Name="ada", Password="a wrong guess")
    shows(tab, "The name or the password is wrong")
    fill(tab, "Sign in", Password=PASSWORD)
    tab.button("Invite…").click()
    shows(tab, "Invite someone")
    tab.page.get_by_role("radio", name="Viewer").check()
    fill(tab, "Create link", Whom_it_is_for="Bo")
    shows(tab, "Send this link")
    link = take_what_is_shown_once(tab)
    shows(tab, "From Ada. Expires")
    tab.link("Signed in as Ada").click()
    tab.button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()

    tab.page.goto(link)
    shows(tab, "Ada invites you as a viewer")
    fill(tab, "Join", Name=LONG_NAME, Password=PASSWORD)
    tab.link(f"Signed in as {LONG_NAME}").click()
    tab.button("Change password…").click()
    shows(tab, "Change your password")
    fill(tab, "Change password", Current_password=PASSWORD, New_password="another long phrase")
    shows(tab, "Your password is changed")
    tab.link("Tokens").click()
    tab.button("New token…").click()
    shows(tab, "It is for")
    fill(tab, "Create token", Label="Work laptop")
    shows(tab, "It is shown only now")
    bo = tokens.visitor_for_token(home.workspace, take_what_is_shown_once(tab)).person
    shows(tab, "never used")

    people.remove_person(home.workspace, bo.id)
    expect(tab.button("Sign in")).to_be_visible()


def test_an_owner_changes_a_role_resets_a_password_and_removes(home, tab):
    Member(home, "Ada"), Member(home, "Bo"), Member(home, "Cy", Role.VIEWER)
    tab.visit("/settings/people")
    ada, bo, cy = (tab.find(".cards > li").filter(has_text=name) for name in ("Ada", "Bo", "Cy"))
    tab.button("Role…", ada).click()
    tab.page.get_by_role("radio", name="Editor").check()
    tab.answer("Set role")
    shows(tab, "Ada is the last owner")
    tab.answer("Cancel")
    tab.button("Remove…", cy).click()
    shows(tab, "They have no user-wide memory")
    tab.answer("Remove")
    expect(cy).to_contain_text("removed")
    tab.button("Reset password…", bo).click()
    tab.answer("Reset password")
    link = take_what_is_shown_once(tab)
    shows(tab, "has yet to set a password")
    tab.page.goto(link)
    shows(tab, "Set your password")
    fill(tab, "Set it and sign in", Password=PASSWORD)
    expect(tab.link("Signed in as Bo")).to_be_visible()


def test_a_page_that_reconnects_after_its_sign_in_has_ended_asks_for_the_password(home, tab):
    Member(home, "Ada").with_password()
    tab.visit("/changes?scope=")
    tab.page.context.clear_cookies()
    tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    fill(tab, "Sign in", Name="Ada", Password=PASSWORD)
    expect(tab.link("Signed in as Ada")).to_be_visible()
    expect(tab.page).to_have_url(re.compile(r"/changes\?scope=$"))
