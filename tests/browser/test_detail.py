import os
import re

import pytest
from playwright.sync_api import expect

from tests.home import append, note, read, write


def test_the_detail_leads_to_links_backlinks_raw_text_and_the_index(home, tab):
    folder = home.remember("a", "b")
    write(folder / "a.md", note("a", "About a", "Be **bold**, see [[b]] and [[nowhere]].\n"))
    tab.visit()
    tab.open("a")
    expect(tab.find(".prose strong")).to_have_text("bold")
    expect(tab.find(".broken-link")).to_contain_text("nowhere")
    expect(tab.find(".facts")).to_contain_text(re.compile("shop.*project.*not measured", re.S))
    expect(tab.find(".pointer")).to_contain_text("line 1 of 2")
    expect(tab.page).to_have_title("a · Recollate")

    tab.link("b", tab.find(".prose")).click()
    expect(tab.heading).to_have_text("b")
    tab.link("a", tab.find(".backlinks")).click()
    expect(tab.heading).to_have_text("a")
    tab.link("Raw").click()
    expect(tab.find(".raw")).to_have_text(read(folder / "a.md"))
    tab.page.reload()
    expect(tab.find(".raw")).to_contain_text("**bold**")

    tab.link("MEMORY.md").click()
    expect(tab.heading).to_have_text("MEMORY.md")
    tab.link("Edit").click()
    tab.field("Text").fill("- [b](b.md) — Only b\n")
    tab.button("Save").click()
    tab.link("b", tab.find(".prose")).click()
    expect(tab.find(".pointer")).to_contain_text("Only b")
    assert read(folder / "MEMORY.md") == "- [b](b.md) — Only b\n"

    tab.more("Forget this memory")
    tab.says("Forgot")
    tab.visit_memory(folder / "MEMORY.md")
    expect(tab.changes.first).to_contain_text("Forgot b")
    expect(tab.changes.first.locator(".diff")).to_contain_text(["Only b"])
    expect(tab.changes.first).not_to_contain_text("The text of b")


def test_history_loads_older_changes_and_compares_any_two_versions(home, tab):
    home.indexed("a")
    for number in range(12):
        home.edit("a", text=f"Retry {number} times.\n")
    tab.visit_memory("a")
    expect(tab.changes).to_have_count(10)
    expect(tab.changes.first.locator("ins")).to_have_text("11")
    tab.button("Load older changes").click()
    expect(tab.changes).to_have_count(13)

    tab.link("Compare versions").click()
    expect(tab.find("#pane-compare del")).to_have_text("10")
    tab.find("#version-old").select_option(index=5)
    expect(tab.find("#pane-compare del")).to_have_text("6")
    tab.link("Back to the memory").click()
    tab.changes.first.locator("a:has(time)").click()
    expect(tab.find("h1")).to_contain_text("Change ")
    tab.page.go_back()
    expect(tab.heading).to_have_text("a")


def test_markup_in_a_memory_runs_and_fetches_nothing(home, console, tab):
    tag = "<img src=bait onerror=alert(1)>"
    elsewhere = "http://localhost:" + console.url.rpartition(":")[2] + "/bait"
    body = (
        f"{tag}<script>alert(1)</script>\n\n![x]({elsewhere}) ![y](/bait) [z](javascript:alert(1))"
        '\n\n<div hx-get="/bait" hx-trigger="load" style="color:red">x</div>\n\n'
        '<hx-partial hx-target="#page">gone</hx-partial></template></textarea>\n'
    )
    stem = "a&amp;'b" if os.name == "nt" else f"\"'>{tag}"
    folder = home.remember("plain")
    write(folder / f"{stem}.md", note(f"n {tag}", f"d {tag}", body, type=f"t {tag}"))
    home.catch_up()
    append(folder / f"{stem}.md", f"More {tag}\n")
    happened = []
    tab.page.on("request", lambda request: "/bait" in request.url and happened.append(request.url))
    tab.page.on("dialog", lambda dialog: (happened.append(dialog.message), dialog.dismiss()))

    def is_inert(words):
        expect(tab.find("body")).to_contain_text(words)
        expect(
            tab.find("body :is(img, script, [hx-trigger=load], [href^=javascript])")
        ).to_have_count(0)

    tab.visit("/memories?q=onerror")
    is_inert(f"d {tag}")
    tab.open(f"n {tag}")
    is_inert(f"{stem}.md")
    tab.button("Pin", tab.detail).click()
    is_inert(f"Pinned “n {tag}”")
    tab.more("Purge history…")
    is_inert(f"Purge the history of n {tag}")
    tab.answer("Cancel")
    tab.link("Edit").click()
    expect(tab.field("Text")).to_have_value(f"{body}More {tag}\n")
    for path in ("/changes", "/suggestions"):
        tab.visit(path)
        expect(tab.find("main")).to_be_visible()
        is_inert(tag if path == "/changes" else "Suggestions")
    assert happened == []


@pytest.mark.parametrize("tab", ["phone"], indirect=True)
def test_the_actions_leave_room_for_the_way_back(home, tab):
    home.indexed("a")
    tab.visit_memory("a")
    tab.button("Pin", tab.detail).click()
    for width in (352, 360, 390, 480):
        tab.page.set_viewport_size({"width": width, "height": 740})
        back, first = tab.link("Back to the list").bounding_box(), tab.button("Unpin", tab.detail)
        assert back["x"] + back["width"] <= first.bounding_box()["x"]
