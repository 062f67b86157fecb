import re

from playwright.sync_api import expect

from recollate.curate.pin import pin
from tests.home import append, note, write

MANY = [f"note-{number:03}" for number in range(120)]


def test_scope_chips_filters_and_sorting_narrow_the_list_and_have_addresses(home, tab):
    home.remember("apple", "cherry")
    write(home.remember("mango", project="blog") / "tone.md", note("tone", type="feedback"))
    write(home.project("blog") / "memory-bank" / "brief.md", note("brief"))
    home.catch_up()
    home.do(pin, home.ids("cherry"))
    tab.visit()
    expect(tab.names.first).to_have_text("cherry")
    expect(tab.row("mango")).to_contain_text("blog")

    tab.find("#sort").select_option("name")
    expect(tab.names).to_have_text(["apple", "brief", "cherry", "mango", "tone"])
    tab.chip("Pinned")
    expect(tab.names).to_have_text(["cherry"])
    tab.chip("All")
    tab.find("#scope").select_option(label="blog (3)")
    expect(tab.names).to_have_text(["brief", "mango", "tone"])
    tab.find("#type").select_option("feedback")
    expect(tab.names).to_have_text(["tone"])
    tab.page.reload()
    expect(tab.names).to_have_text(["tone"])

    tab.page.go_back()
    expect(tab.names).to_have_text(["brief", "mango", "tone"])
    expect(tab.find("#type")).to_have_value("")
    tab.find("#source").select_option("Memory bank")
    expect(tab.names).to_have_text(["brief"])
    tab.find("#type").select_option("feedback")
    tab.link("Clear the filters").click()
    expect(tab.names).to_have_count(5)


def test_search_follows_the_typing_then_looks_in_the_text(home, tab):
    folder = home.remember("deploy", "deploy-window", "tabs")
    write(folder / "cache.md", note("cache", body="Flush the cache after a deploy on Friday.\n"))
    tab.visit()
    with tab.holding(re.compile(r"q=depl(?!.*quick)"), times=9):  # a live update may ask too
        tab.search.fill("depl")
        expect(tab.names).to_have_text([re.compile("deploy")] * 2)
    expect(tab.row("cache").locator(".snippet mark")).to_contain_text("depl")
    tab.search.press_sequentially("oy")
    expect(tab.find("#rows mark").first).to_have_text("deploy")
    expect(tab.names).to_have_text(["deploy", "deploy-window", "cache"])
    expect(tab.search).to_be_focused()

    tab.search.fill("friday tabs")
    expect(tab.find("#results")).to_contain_text("No memory holds all of these words")
    expect(tab.names).to_have_count(2)
    tab.search.fill('"zebra*')
    expect(tab.find("#results")).to_contain_text("No memory matches")
    tab.press("Escape")
    expect(tab.names).to_have_count(4)


def test_the_list_pages_as_it_scrolls_and_every_way_back_keeps_its_place(home, tab):
    home.remember(*MANY)
    tab.visit("/memories?sort=name")
    expect(tab.names).to_have_count(50)
    for count in (100, 120):
        tab.find("#results").evaluate("list => list.scrollTop = list.scrollHeight")
        expect(tab.names).to_have_text(MANY[:count])

    tab.row("note-080").scroll_into_view_if_needed()
    position = tab.scroll_position()
    ways_back = [lambda: tab.press("Escape"), tab.page.go_back]
    for go_back in ways_back + [tab.to_list] * tab.is_phone:
        tab.open("note-080")
        expect(tab.search).to_be_visible(visible=not tab.is_phone)
        go_back()
        expect(tab.heading).to_have_count(0)
        expect(tab.row("note-080").get_by_role("link")).to_be_focused()
        assert tab.scroll_position() == position > 0


def test_rows_that_arrive_late_do_not_join_another_list(home, tab):
    home.remember(*MANY)
    tab.visit("/memories?sort=oldest")
    with tab.holding("**/memories/rows*") as until_handled:
        tab.find("#results").evaluate("list => list.scrollTop = list.scrollHeight")
        until_handled()
        tab.search.fill("note")
        expect(tab.find(".snippet")).to_have_count(50)
    expect(tab.find(".more")).not_to_contain_class("htmx-request")
    expect(tab.names).to_have_count(50)


def test_outside_edits_arrive_and_keep_scroll_focus_and_selection(home, tab):
    folder = home.remember(*MANY[:70])
    tab.visit("/memories?sort=name")
    tab.find("#results").evaluate("list => list.scrollTop = list.scrollHeight")
    tab.select("note-060", "note-061")
    link = tab.row("note-060").get_by_role("link")
    link.focus()
    place = link.bounding_box()["y"]

    write(folder / "note-061.md", note("note-061", "Rewritten by the agent"))
    write(folder / "a-first.md", note("a-first"))
    expect(tab.row("note-061")).to_contain_text("Rewritten by the agent")
    expect(tab.names.first).to_have_text("a-first")
    expect(link).to_be_focused()
    expect(tab.find(".pick :checked")).to_have_count(2)
    expect(tab.find("#selected")).to_have_text("2 selected")
    assert abs(link.bounding_box()["y"] - place) < 2

    tab.open("note-060")
    append(folder / "note-060.md", "One more fact.\n")
    expect(tab.find(".prose")).to_contain_text("One more fact.")
    (folder / "note-060.md").unlink()
    expect(tab.detail).to_contain_text("Missing")
