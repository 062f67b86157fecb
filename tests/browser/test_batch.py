from playwright.sync_api import expect

from tests.home import append
from tests.reviewing import queue


def edit_outside(home, count):
    names = [f"n{number}" for number in range(count)]
    folder = home.indexed(*names)
    for name in names:
        append(folder / f"{name}.md", "More.\n")
    home.catch_up()


def test_files_that_changed_at_once_are_accepted_together(home, tab):
    edit_outside(home, 55)
    tab.visit("/review")
    tab.button("Accept those files").click()
    tab.says("Accepted 55 items")
    assert queue(home) == []


def test_weighing_goes_on_while_the_page_is_open(home, tab):
    edit_outside(home, 4)
    address = f"/review?item={home.memory('n0').id}"  # for which only one is weighed
    with tab.page.expect_response(f"**{address}") as first:
        tab.visit(address)
    assert "weighing 3 more" in first.value.text()
    expect(tab.page.get_by_text("riskiest first")).to_be_visible()
