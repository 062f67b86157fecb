from playwright.sync_api import expect

from tests.home import append, note, read, write


def test_a_suggestion_is_fixed_undone_dismissed_and_brought_back(home, tab):
    folder = home.remember("a")
    append(folder / "MEMORY.md", "- [gone](gone.md) — Nothing\n")
    for name in ("stray", "loose"):
        write(folder / f"{name}.md", note(name))
    original, cards = home.files(), tab.find(".cards > li")
    tab.visit("/suggestions")
    expect(cards).to_have_count(3)
    tab.button("Remove the pointer").click()
    expect(cards).to_have_count(2)
    assert "gone.md" not in read(folder / "MEMORY.md")
    tab.undo()
    expect(cards).to_have_count(3)
    assert home.files() == original

    tab.button("Dismiss", cards.filter(has_text="gone.md")).click()
    expect(cards).to_have_count(2)
    tab.button("Fix all 2").click()
    expect(tab.find("main")).to_contain_text("Nothing to mend")
    assert "(stray.md)" in read(folder / "MEMORY.md")
    tab.chip("Dismissed")
    tab.button("Bring back").click()
    expect(tab.find("main")).to_contain_text("Nothing is dismissed")
    tab.chip("Open")
    tab.link("Open MEMORY.md").click()
    expect(tab.button("Remove the pointer")).to_be_visible()
