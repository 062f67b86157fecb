from playwright.sync_api import expect

from tests.home import write


def test_a_line_is_marked_still_true_and_unmarked_by_keyboard(home, tab):
    facts = home.project() / "docs/project_notes/key_facts.md"
    write(facts, "---\nupdated: 2023-01-01\n---\n# Facts\n\n- Port 80\n")
    home.catch_up()
    tab.visit(f"/memories/{home.memory(facts).id}")
    tab.page.get_by_role("link", name="Line ages").click()
    row = tab.page.locator("#line-6")
    expect(row).to_contain_text("or earlier")
    row.get_by_role("button", name="Still true").press("Enter")
    expect(row).to_contain_text("still true just now")
    expect(row.get_by_role("button", name="Unmark")).to_be_focused()
    tab.page.keyboard.press("Enter")
    expect(row.get_by_role("img", name="Long unconfirmed")).to_be_visible()


def test_a_fault_in_the_health_view_leads_to_its_suggestions(home, tab):
    write(home.remember("a") / "stray.md", "No pointer.\n")
    home.catch_up()
    tab.visit("/suggestions/health")
    tab.page.get_by_role("link", name="Memory with no pointer").click()
    expect(tab.page.locator("main")).to_contain_text("“stray” has no pointer")
